import { playing, seek, time } from "../core/playback";
import { recording, select, selection } from "../core/store";
import type { ActionState, Span, State } from "../protocol";
import { activityColour, capital } from "../ui/colours";
import { Icon } from "../ui/icons";
import { Bar, type Grip } from "./Bar";
import { draft } from "./draft";
import { LEAP } from "./icons";
import { clamp, LONGEST } from "./numbers";
import { box, isOnShow, timeAt, width, xOf } from "./scale";

const FINEST = 2; // px: anything narrower is merged into what follows
const LETTER = 7; // px that a letter of a name needs
const JUMP = 18; // px across a jump's button
const SHORTEST_ACTION = 0.5; // seconds
const DARK_TEXT = ["trot", "stand"];

function pixels(place: { left: number; width: number }) {
  return { left: `${place.left}px`, width: `${place.width}px` };
}

function Spans({ spans }: { spans: Span[] }) {
  const drawn = [];
  let reached: number | null = null;
  for (const { start, end, name } of spans) {
    const place = box(reached ?? start, end);
    reached = place && place.width < FINEST ? (reached ?? start) : null;
    if (!place || reached !== null) continue;
    const named = name !== "jump" && place.width > LETTER * name.length + 12;
    drawn.push(
      <span
        key={start}
        class={`gait ${DARK_TEXT.includes(name) ? "light" : ""} ${place.width < 12 ? "thin" : ""}`}
        style={{ ...pixels(place), backgroundColor: activityColour(name) }}
      >
        {named && (
          <span style={{ marginLeft: `${7 - Math.min(place.left, 0)}px` }}>{capital(name)}</span>
        )}
      </span>,
    );
  }
  return <>{drawn}</>;
}

function Paths({ take }: { take: State }) {
  const chosen = selection.value;
  return take.paths.map(({ start, end }, path) => {
    // It takes in the stop that follows it.
    const until = take.paths[path + 1]?.start ?? take.duration;
    const place = box(start, until);
    if (!place) return null;
    const choose = (event: MouseEvent) => {
      const { left } = (event.currentTarget as HTMLElement).getBoundingClientRect();
      const pointed = event.detail ? timeAt(place.left + event.clientX - left) : time.value;
      select({ kind: "path", path, time: clamp(pointed, start, end) });
      if (!playing.value) seek(clamp(pointed, start, until));
    };
    return (
      <button
        key={path}
        type="button"
        class="path-span"
        aria-label={`Path ${path + 1}`}
        aria-pressed={chosen?.kind === "path" && chosen.path === path}
        style={pixels(place)}
        onClick={choose}
      />
    );
  });
}

function Jumps({ take }: { take: State }) {
  const chosen = selection.value;
  let count = 0;
  let last = -Infinity;
  return take.paths.flatMap(({ jumps }, path) =>
    jumps.map(({ time: at }, jump) => {
      const selected = chosen?.kind === "jump" && chosen.path === path && chosen.jump === jump;
      const x = xOf(at);
      count += 1;
      // Where they crowd, zooming in brings out the rest.
      if (!isOnShow(at) || (Math.abs(x - last) < JUMP && !selected)) return null;
      last = x;
      const choose = () => {
        select({ kind: "jump", path, jump });
        if (!playing.value) seek(at);
      };
      return (
        <button
          key={count}
          type="button"
          class="jump-mark"
          title="Jump"
          aria-label={`Jump ${count}`}
          aria-pressed={selected}
          style={{ left: `${x}px`, backgroundColor: activityColour("jump") }}
          onClick={choose}
        >
          <Icon path={LEAP} size={14} />
        </button>
      );
    }),
  );
}

/** An action, with the seconds that it waits for a stop or for the one before. */
interface Played extends ActionState {
  delay: number;
  /** It has no span of its own, since it plays over a gait or another action. */
  over: boolean;
}

const dragged = draft<Played>();

function asPlayed({ actions, gaits }: State): Played[] {
  const played = actions.map((action) => ({ ...action, delay: 0, over: true }));
  let free = 0;
  for (const action of played.toSorted((a, b) => a.time - b.time)) {
    const earliest = Math.max(action.time, free);
    const span = gaits.find(({ name, end }) => end > earliest + 0.05 && name === action.name);
    // Stopping never takes this long, so such a span belongs to a later action.
    if (!span || span.start > earliest + action.duration + 2) continue;
    const start = Math.max(span.start, free, Math.min(action.time, span.end - action.duration));
    Object.assign(action, { delay: start - action.time, over: false });
    free = Math.min(start + action.duration, span.end);
  }
  return played;
}

function Action({ action, saved }: { action: number; saved: Played }) {
  const shown = dragged.of(`${action}`) ?? saved;
  const start = shown.time + shown.delay;
  const chosen = selection.value;

  function shift(grip: Grip, seconds: number): void {
    const changes =
      grip === "whole"
        ? { time: clamp(shown.time + seconds, 0, LONGEST) }
        : { duration: clamp(shown.duration + seconds, SHORTEST_ACTION, LONGEST) };
    dragged.move(`${action}`, { ...shown, ...changes }, { op: "edit_action", action, ...changes });
  }

  const room = box(start, start + shown.duration)?.width ?? 0;
  return (
    <Bar
      label={`${capital(shown.name)} action`}
      look={shown.over ? "action over" : "action"}
      start={start}
      end={start + shown.duration}
      ends={["end"]}
      selected={chosen?.kind === "action" && chosen.action === action}
      onSelect={() => select({ kind: "action", action })}
      onShift={shift}
      onRelease={dragged.end}
    >
      {room > LETTER * shown.name.length + 12 && capital(shown.name)}
    </Bar>
  );
}

/** A line for each leg, drawn while its paw is down. Steps too fine to see run together. */
function Footfalls({ stances }: { stances: number[][] }) {
  const [first, last] = [timeAt(0), timeAt(width.value)];
  let [clear, blurred] = ["", ""];
  stances.forEach((times, leg) => {
    for (let n = 0; n < times.length && times[n] < last; n += 2) {
      if (times[n + 1] < first) continue;
      const [left, began] = [Math.max(xOf(times[n]), 0), n];
      while (times[n + 2] < last && xOf(times[n + 2]) - xOf(times[n]) < 2 * FINEST) n += 2;
      const right = Math.min(xOf(times[n + 1]), width.value);
      const line = `M${left.toFixed(1)} ${2.5 + 5 * leg}H${right.toFixed(1)}`;
      if (n === began) clear += line;
      else blurred += line;
    }
  });
  return (
    <svg class="footfalls" role="img" aria-label="Footfalls">
      <title>When each paw is down: left hind, left fore, right hind, right fore</title>
      <path d={clear} />
      <path d={blurred} opacity={0.5} />
    </svg>
  );
}

export function Gaits({ take }: { take: State }) {
  return (
    <>
      <fieldset
        class="gaits"
        aria-label="Gaits"
        inert={recording.value !== null}
        style={{ "--action": activityColour("action") }}
      >
        <Spans spans={take.gaits} />
        <Paths take={take} />
        {asPlayed(take).map((saved, action) => (
          <Action key={action} {...{ action, saved }} />
        ))}
        <Jumps take={take} />
      </fieldset>
      <Footfalls stances={take.stances} />
    </>
  );
}
