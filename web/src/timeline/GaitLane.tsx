import { capitalise } from "../lib/format";
import { clamp } from "../lib/math";
import type { ActionState, Span, State } from "../net/protocol";
import { actionLabel } from "../state/actions";
import { draft } from "../state/draft";
import { activityColour } from "../state/gaits";
import { playing, seek, time } from "../state/playback";
import { spanOf } from "../state/route";
import { isSelected, select, selectSpot } from "../state/selection";
import { MAX_DURATION, recording } from "../state/store";
import { Icon, LEAP } from "../ui/icons";
import { Bar, type Grip } from "./Bar";
import { box, fitsName, isOnShow, pixels, secondsIn, timeAt, width, xOf } from "./scale";

const FINEST = 2; // px: anything narrower is merged into what follows
const JUMP = [6, 20]; // the least width in px of a jump's button, zoomed out and zoomed in
const LIGHT = 135; // the luma, out of 255, above which a colour takes dark text

function isLight(colour: string): boolean {
  const [red, green, blue] = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
  return 0.299 * red + 0.587 * green + 0.114 * blue > LIGHT;
}

function Spans({ spans }: { spans: Span[] }) {
  const drawn = [];
  let reached: number | null = null;
  for (const { start, end, name } of spans) {
    const place = box(reached ?? start, end);
    reached = place && place.width < FINEST ? (reached ?? start) : null;
    if (!place || reached !== null) continue;
    const named = name !== "jump" && fitsName(place, name);
    drawn.push(
      <span
        key={start}
        class={`gait ${isLight(activityColour(name)) ? "light" : ""} ${place.width < 6 ? "thin" : ""}`}
        style={{ ...pixels(place), backgroundColor: activityColour(name) }}
      >
        {named && (
          <span style={{ marginLeft: `${7 - Math.min(place.left, 0)}px` }}>{capitalise(name)}</span>
        )}
      </span>,
    );
  }
  return <>{drawn}</>;
}

function Paths({ take }: { take: State }) {
  return take.paths.map((path, index) => {
    const { id } = path;
    const [start, until] = spanOf(take, index);
    const place = box(start, until);
    if (!place) return null;
    const choose = (event: MouseEvent) => {
      const { left } = (event.currentTarget as HTMLElement).getBoundingClientRect();
      const pointed = event.detail ? timeAt(place.left + event.clientX - left) : time.value;
      selectSpot(clamp(pointed, start, until), path);
      if (!playing.value) seek(clamp(pointed, start, until));
    };
    return (
      <button
        key={id}
        type="button"
        class="path-span"
        aria-label={`Path ${index + 1}`}
        aria-pressed={isSelected(id)}
        style={pixels(place)}
        onClick={choose}
      />
    );
  });
}

function Jumps({ take }: { take: State }) {
  const across = clamp(1 / secondsIn(1), JUMP[0], JUMP[1]);
  const flights = take.gaits.filter(({ name }) => name === "jump");
  let count = 0;
  let last = -Infinity;
  return take.paths.flatMap(({ jumps }) =>
    jumps.map(({ id, time: at }) => {
      const selected = isSelected(id);
      const x = xOf(at);
      count += 1;
      // Jumps that would overlap are left out until the user zooms in.
      if (!isOnShow(at) || (Math.abs(x - last) < across && !selected)) return null;
      last = x;
      const flight = flights.find(({ start, end }) => start <= at && at <= end);
      const whole = flight && box(flight.start, flight.end);
      const place = whole && whole.width > across ? whole : { left: x - across / 2, width: across };
      const choose = () => {
        select({ kind: "jump", id });
        if (!playing.value) seek(at);
      };
      return (
        <button
          key={id}
          type="button"
          class="jump-mark"
          title="Jump"
          aria-label={`Jump ${count}`}
          aria-pressed={selected}
          style={{
            ...pixels(place),
            backgroundColor: activityColour("jump"),
          }}
          onClick={choose}
        >
          {across >= 14 && <Icon path={LEAP} size={14} />}
        </button>
      );
    }),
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

export function GaitLane({ take }: { take: State }) {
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
        <Actions take={take} />
        <Jumps take={take} />
      </fieldset>
      <Footfalls stances={take.stances} />
    </>
  );
}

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
      label={`${actionLabel(shown.name)} action`}
      look={shown.over ? "action over" : "action"}
      ends={["end"]}
      selected={isSelected(id)}
      onSelect={() => select({ kind: "action", id })}
      onShift={shift}
    >
      {fitsName(box(start, end), shown.name) && actionLabel(shown.name)}
    </Bar>
  );
}

function Actions({ take }: { take: State }) {
  return take.actions.map((saved) => <Action key={saved.id} saved={saved} />);
}
