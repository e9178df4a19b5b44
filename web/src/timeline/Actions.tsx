import { draft } from "../core/draft";
import { clamp, MAX_DURATION } from "../core/numbers";
import { isSelected, select } from "../core/selection";
import type { ActionState, State } from "../protocol";
import { capitalise } from "../ui/words";
import { Bar, type Grip } from "./Bar";
import { box, fitsName } from "./scale";

const SHORTEST = 0.5; // seconds

const draggedAction = draft<ActionState>();

function Action({ saved }: { saved: ActionState }) {
  const { id } = saved;
  const shown = draggedAction.of(id) ?? saved;
  const start = shown.time;
  const end = start + shown.duration;

  function shift(grip: Grip, seconds: number): void {
    const changes =
      grip === "whole"
        ? { time: clamp(shown.time + seconds, 0, MAX_DURATION) }
        : { duration: clamp(shown.duration + seconds, SHORTEST, MAX_DURATION) };
    draggedAction.move(id, { ...shown, ...changes }, { op: "edit_action", action: id, ...changes });
  }

  return (
    <Bar
      {...{ start, end }}
      label={`${capitalise(shown.name)} action`}
      look={shown.over ? "action over" : "action"}
      ends={["end"]}
      selected={isSelected(id)}
      onSelect={() => select({ kind: "action", id })}
      onShift={shift}
    >
      {fitsName(box(start, end), shown.name) && capitalise(shown.name)}
    </Bar>
  );
}

export function Actions({ take }: { take: State }) {
  return take.actions.map((saved) => <Action key={saved.id} saved={saved} />);
}
