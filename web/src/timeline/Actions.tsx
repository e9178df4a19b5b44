import { draft } from "../core/draft";
import { clamp, LONGEST } from "../core/numbers";
import { select, selection } from "../core/store";
import type { ActionState, State } from "../protocol";
import { capital } from "../ui/words";
import { Bar, type Grip } from "./Bar";
import { box, fitsName } from "./scale";

const SHORTEST = 0.5; // seconds

const dragged = draft<ActionState>();

function Action({ action, saved }: { action: number; saved: ActionState }) {
  const shown = dragged.of(`${action}`) ?? saved;
  const start = shown.time;
  const end = start + shown.duration;
  const chosen = selection.value;

  function shift(grip: Grip, seconds: number): void {
    const changes =
      grip === "whole"
        ? { time: clamp(shown.time + seconds, 0, LONGEST) }
        : { duration: clamp(shown.duration + seconds, SHORTEST, LONGEST) };
    dragged.move(`${action}`, { ...shown, ...changes }, { op: "edit_action", action, ...changes });
  }

  return (
    <Bar
      {...{ start, end }}
      label={`${capital(shown.name)} action`}
      look={shown.over ? "action over" : "action"}
      ends={["end"]}
      selected={chosen?.kind === "action" && chosen.action === action}
      onSelect={() => select({ kind: "action", action })}
      onShift={shift}
      onRelease={dragged.end}
    >
      {fitsName(box(start, end), shown.name) && capital(shown.name)}
    </Bar>
  );
}

export function Actions({ take }: { take: State }) {
  return take.actions.map((saved, action) => <Action key={action} {...{ action, saved }} />);
}
