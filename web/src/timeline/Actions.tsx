import { useMemo } from "preact/hooks";
import { select, selection } from "../core/store";
import type { Span, State } from "../protocol";
import { capital } from "../ui/colours";
import { Bar, type Grip } from "./Bar";
import { draft } from "./draft";
import { clamp, LONGEST } from "./numbers";
import { box, fitsName } from "./scale";

const SHORTEST = 0.5; // seconds
const SETTLING = 1; // seconds: a shorter stand before an action is only the animal arriving
const OVER = ["pant"]; // these need no stop, and play over whatever else is going on

/** An action as it plays. It is placed at `time`, and begins `delay` seconds later. */
interface Played {
  name: string;
  time: number;
  delay: number;
  duration: number;
}

const dragged = draft<Played>();

/** A place can be passed before or after its own stop, so each is matched to the nearest span. */
function asPlayed({ actions, gaits }: State): Played[] {
  const played = actions.map(({ name, time, duration }) => ({ name, time, duration, delay: 0 }));
  const spans = gaits.map((span, n) => ({ ...span, free: span.start, before: gaits[n - 1] }));
  for (const action of played.toSorted((a, b) => a.time - b.time)) {
    if (OVER.includes(action.name)) continue;
    const away = ({ start, end }: Span) => Math.max(start - action.time, action.time - end);
    const [span] = spans
      .filter(({ name, free, end }) => name === action.name && end - free > action.duration / 2)
      .sort((a, b) => away(a) - away(b));
    if (!span) continue;
    const wait = span.before?.name === "stand" ? span.free - span.before.start : 0;
    action.delay = wait < SETTLING ? wait : 0;
    action.time = span.free - action.delay;
    span.free += action.duration;
  }
  return played;
}

function Action({ action, saved }: { action: number; saved: Played }) {
  const shown = dragged.of(`${action}`) ?? saved;
  const start = shown.time + shown.delay;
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
      look={OVER.includes(shown.name) ? "action over" : "action"}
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
  const played = useMemo(() => asPlayed(take), [take]);
  return played.map((saved, action) => <Action key={action} {...{ action, saved }} />);
}
