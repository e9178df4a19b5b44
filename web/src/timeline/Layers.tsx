import { computed, useSignal, useSignalEffect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { percent } from "../lib/format";
import { clamp } from "../lib/math";
import type { ClipState, EditClip, LayerState } from "../net/protocol";
import { draft } from "../state/draft";
import { change } from "../state/edits";
import { time } from "../state/playback";
import { isSelected, select, selection } from "../state/selection";
import { MAX_DURATION, recording, state } from "../state/store";
import { Button, Slider } from "../ui/controls";
import { BIN, EYE_OPEN, EYE_SHUT, STAR } from "../ui/icons";
import { uiScale, useResize } from "../ui/size";
import { Bar, type Grip } from "./Bar";
import { box, pixels, reveal, secondsIn, timeAt, xOf } from "./scale";
import { duration } from "./Transport";

/** A row's height in px. The list is virtualised, so every row must have this height. */
export const rowHeight = computed(
  () => uiScale.value * (matchMedia("(pointer: coarse)").matches ? 36 : 28),
);
const FOOT = 10; // px of the next row that show, as a sign that there are more
const SPARE = 2; // rows out of sight at each end, for Tab to reach

const HUES: Record<string, number> = {
  "tail-wag": 55,
  "head-aim": 195,
  "leg-ik-global": 135,
  "leg-ik-local": 135,
  spine: 335,
  "path-translation": 265,
};
const OTHER_HUE = 90;

export function Weight({ label, layer, value }: { label: string; layer: number; value: number }) {
  return (
    <Slider
      {...{ label, value }}
      min={0}
      max={2}
      step={0.05}
      show={percent}
      edit={(weight) => ({ op: "edit_layer", layer, weight })}
    />
  );
}

function Row({ row, saved, silent }: { row: number; saved: LayerState; silent: boolean }) {
  const { id: layer, name, mute, solo } = saved;
  const choose = () => {
    select({ kind: "layer", id: layer });
    const hidden = saved.clips.every(({ start, duration }) => !box(start, start + duration));
    if (hidden && saved.clips.length) reveal(saved.clips[0].start);
  };
  return (
    <li
      class={`layer ${silent ? "silent" : ""}`}
      aria-label={name}
      inert={recording.value !== null}
      style={{ top: `${row * rowHeight.value}px`, "--hue": HUES[saved.tool] ?? OTHER_HUE }}
    >
      <div class="layer-head">
        <button
          type="button"
          class="layer-name"
          title={saved.dormant ? `${name}: silent, since this animal lacks that part` : name}
          aria-pressed={isSelected(layer)}
          onClick={choose}
          onKeyDown={({ key }) => (key === "Delete" || key === "Backspace") && choose()}
        >
          {name}
        </button>
        <Button
          label={`Mute ${name}`}
          tip={mute ? "Muted: play it again" : "Mute: leave this layer out"}
          icon={mute ? EYE_SHUT : EYE_OPEN}
          bare
          pressed={mute}
          onClick={() => change({ op: "edit_layer", layer, mute: !mute })}
        />
        <Button
          label={`Solo ${name}`}
          tip="Solo: play only the starred layers"
          icon={STAR}
          bare
          pressed={solo}
          onClick={() => change({ op: "edit_layer", layer, solo: !solo })}
        />
        <span class="layer-weight" title={`Weight: ${percent(saved.weight)}`}>
          <Weight label={`Weight of ${name}`} layer={layer} value={saved.weight} />
        </span>
        <Button
          label={`Delete ${name}`}
          tip="Delete this layer"
          icon={BIN}
          bare
          onClick={() => change({ op: "remove_layer", layer })}
        />
      </div>
      <div class="lane">
        {saved.clips.map((clip, index) => (
          <Clip key={clip.id} label={`${name} clip ${index + 1}`} saved={clip} />
        ))}
      </div>
    </li>
  );
}

function RecordingRow({ row, name }: { row: number; name: string }) {
  const element = useRef<HTMLDivElement>(null);
  useSignalEffect(() => {
    const start = recording.value?.start ?? 0;
    const place = box(start, Math.max(time.value, start)) ?? { left: 0, width: 0 };
    element.current?.style.setProperty("left", `${place.left}px`);
    element.current?.style.setProperty("width", `${place.width}px`);
  });
  return (
    <li
      class="layer live"
      aria-label={`Recording ${name}`}
      style={{ top: `${row * rowHeight.value}px` }}
    >
      <div class="layer-head">
        <span class="layer-name">{name}</span>
        <span>Recording</span>
      </div>
      <div class="lane">
        <div ref={element} class="live-clip" role="img" aria-label="The clip so far" />
      </div>
    </li>
  );
}

export function Layers() {
  const element = useRef<HTMLDivElement>(null);
  const firstRow = useSignal(0);
  const rowsInSight = useSignal(3);
  const layers = state.value?.layers ?? [];
  const opened = state.value?.opened;
  const live = recording.value;
  const chosen = selection.value;
  const chosenRow = chosen && "layer" in chosen ? layers.indexOf(chosen.layer) : -1;

  function bringIntoSight(row: number): void {
    const list = element.current;
    if (!list || row < 0) return;
    list.scrollTop = clamp(
      list.scrollTop,
      (row + 1) * rowHeight.value + FOOT - list.clientHeight,
      row * rowHeight.value,
    );
  }

  useResize(element, ({ height }) => (rowsInSight.value = Math.ceil(height / rowHeight.value)));

  const before = useRef({ opened, layers });
  useLayoutEffect(() => {
    const known = before.current.layers;
    const count = (some: LayerState[]) => some.reduce((sum, each) => sum + each.clips.length, 0);
    const grew = (each: LayerState) =>
      each.clips.length > (known.find(({ id }) => id === each.id)?.clips.length ?? -1);
    if (opened !== before.current.opened) bringIntoSight(0);
    else if (count(layers) > count(known)) bringIntoSight(layers.findLastIndex(grew));
    before.current = { opened, layers };
  }, [layers]);
  useLayoutEffect(() => bringIntoSight(chosenRow), [chosenRow]);
  useLayoutEffect(() => bringIntoSight(live ? layers.length : -1), [live]);

  const soloing = layers.some((layer) => layer.solo);
  const inSight = (row: number) =>
    row >= firstRow.value - SPARE && row <= firstRow.value + rowsInSight.value + SPARE;
  const fitting = rowsInSight.value - 1; // the last is only partly shown
  const below = layers.length - firstRow.value - fitting;
  const turnPage = () => bringIntoSight(below > 0 ? firstRow.value + 2 * fitting - 1 : 0);
  return (
    <>
      <div
        ref={element}
        class="layers"
        onScroll={({ currentTarget }) =>
          (firstRow.value = Math.round(currentTarget.scrollTop / rowHeight.value))
        }
      >
        <ul
          aria-label="Layers"
          style={{ height: `${(layers.length + (live ? 1 : 0)) * rowHeight.value + FOOT}px` }}
        >
          {layers.flatMap((saved, row) => {
            if (!inSight(row) && row !== chosenRow) return [];
            const silent =
              saved.dormant || saved.mute || saved.weight === 0 || (soloing && !saved.solo);
            return <Row key={saved.id} {...{ row, saved, silent }} />;
          })}
          {live && <RecordingRow row={layers.length} name={live.name} />}
        </ul>
      </div>
      {!live && fitting > 0 && layers.length > fitting && (
        <button type="button" class="layers-more" onClick={turnPage}>
          {below > 0 ? `${below} more below` : `${layers.length - fitting} more above`}
        </button>
      )}
    </>
  );
}

const SHORTEST = 0.1; // seconds of the take
const GRAIN = 2; // px between the sketch's points
const dragged = draft<ClipState>();

/** The changes to a clip when a grip moves. A trim is shared equally among the repeats. */
function shifted(clip: ClipState, grip: Grip, seconds: number): Partial<ClipState> {
  const { start, duration, length, trim } = clip;
  const pace = clip.speed / clip.loops; // seconds of trim for each second of the take
  const slack = Math.max(duration - SHORTEST, 0);
  const room = Math.max(MAX_DURATION - start - duration, 0);
  if (grip === "whole") return { start: start + clamp(seconds, -start, room) };
  if (grip === "end") {
    const end = trim[1] + clamp(seconds, -slack, room) * pace;
    return { trim: [trim[0], Math.min(end, length)] };
  }
  const by = clamp(seconds, -Math.min(trim[0] / pace, start), slack);
  return { start: start + by, trim: [Math.max(trim[0] + by * pace, 0), trim[1]] };
}

/** The wand's movement as it plays, and a mark where each repeat begins. */
function Sketch({ clip }: { clip: ClipState }) {
  const place = box(clip.start, clip.start + clip.duration);
  if (!place || place.width < 8 * GRAIN || clip.sketch.length < 2) return null;
  const { sketch, trim } = clip;
  const lap = clip.duration / clip.loops;
  const tall = Math.min(clip.gain, 1.15);
  // Repeats that are too short to see are drawn wider, rather than as noise.
  const drawnLap = clip.loops > 1 ? Math.max(lap, secondsIn(6 * GRAIN)) : lap;
  const points = [];
  for (let x = 0; x <= place.width; x += GRAIN) {
    const share = (Math.max(timeAt(place.left + x) - clip.start, 0) / drawnLap) % 1;
    const at = ((trim[0] + share * (trim[1] - trim[0])) / clip.length) * (sketch.length - 1);
    const n = Math.min(Math.floor(at), sketch.length - 2);
    const value = sketch[n] + (sketch[n + 1] - sketch[n]) * (at - n);
    points.push(`${x},${(-7 * tall * value).toFixed(1)}`);
  }
  let marks = "";
  const first = Math.max(Math.ceil((timeAt(0) - clip.start) / lap), 1);
  for (let n = first; lap > secondsIn(16) && n < clip.loops; n++) {
    const x = xOf(clip.start + n * lap) - place.left;
    if (x > place.width) break;
    marks += `M${x} -20v40`;
  }
  return (
    <svg class="sketch" aria-hidden="true">
      <path d={marks} />
      <polyline points={points.join(" ")} />
    </svg>
  );
}

interface ClipProps {
  label: string;
  saved: ClipState;
}

function Clip({ label, saved }: ClipProps) {
  const { id } = saved;
  const shown = dragged.of(id) ?? saved;
  const end = shown.start + shown.duration;
  const holding = shown.hold ? box(end, duration.value) : null;

  function shift(grip: Grip, seconds: number): void {
    const changes = shifted(shown, grip, seconds);
    const next = { ...shown, ...changes };
    next.duration = ((next.trim[1] - next.trim[0]) / next.speed) * next.loops;
    const edit: EditClip = { op: "edit_clip", clip: id, ...changes };
    dragged.move(id, next, edit);
  }

  return (
    <>
      {holding && <div class="holding" style={pixels(holding)} />}
      <Bar
        label={label}
        look="clip"
        start={shown.start}
        end={end}
        ends={["start", "end"]}
        selected={isSelected(id)}
        onSelect={() => select({ kind: "clip", id })}
        onShift={shift}
      >
        <Sketch clip={shown} />
      </Bar>
    </>
  );
}
