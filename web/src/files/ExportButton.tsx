import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { capitalise, formatDuration } from "../lib/format";
import { clamp } from "../lib/math";
import type { ExportOrder, ExportStatus, State } from "../net/protocol";
import { connection } from "../net/socket";
import { activityColour } from "../state/gaits";
import { time } from "../state/playback";
import { selection } from "../state/selection";
import { state } from "../state/store";
import { Button, Checkbox, ChoiceField, ProgressBar } from "../ui/controls";
import { Dialog, DialogButtons } from "../ui/Dialog";
import { EXPORT, Icon, TICK, WARNING } from "../ui/icons";
import { Note, type Option } from "../ui/messages";
import { followAdvice } from "./animalModel";
import { ClipPicker, pickedClips } from "./ClipPicker";
import { isOpenDialogShown } from "./document";
import {
  cancelExport,
  download,
  FORMATS,
  isExportDialogShown,
  latestExport,
  runningExport,
  shown,
  sizeOf,
  startAgain,
  startExport,
} from "./exports";

type Model = NonNullable<ExportOrder["model"]>;
type ModelOption = [model: Model, label: string, tip: string];

const MODELS: ModelOption[] = [
  ["glb", "GLB", "For Godot, Blender and the web"],
  ["fbx", "FBX", "For Unity, Unreal and Maya"],
];
const PAGE: ModelOption = ["html", "Playable page", "Drive the animal by keyboard, in any browser"];

const chosen = signal(FORMATS[0]);
const settings = signal<Record<string, { height?: number; fps?: number }>>({}); // by format
const inPlace = signal(false);
const clipsModel = signal<Model>("glb");
const withFootfalls = signal(false);
/** Game clips are the only export that works on an empty take. */
const CLIPS = FORMATS.filter(({ format }) => format === "clips")[0];

function percent({ progress }: ExportStatus): string {
  return `${Math.floor(100 * (progress ?? 0))}%`;
}

function close(): void {
  isExportDialogShown.value = false;
  shown.value = null;
}

export function ExportButton() {
  const work = runningExport();
  return (
    <div class="export" style={{ "--done": work ? percent(work) : "0%" }}>
      <Button
        label={work ? `Exporting ${percent(work)}` : "Export"}
        icon={EXPORT}
        look="primary"
        disabled={connection.value !== "ready"}
        onClick={() => (isExportDialogShown.value = true)}
      />
      {isExportDialogShown.value && (
        <Dialog title="Export" onClose={close}>
          <Contents />
        </Dialog>
      )}
    </div>
  );
}

function Contents() {
  const [work, last] = [runningExport(), latestExport.value];
  const [wantsClips, setWantsClips] = useState(false);
  const take = state.value;
  if (work) return <Progress work={work} />;
  if (last && last.ticket === shown.value) return <Outcome last={last} />;
  if (take && (take.duration || wantsClips)) return <Chooser take={take} />;
  const browse = () => {
    close();
    isOpenDialogShown.value = true;
  };
  return (
    <>
      <p class="dialog-text">There is nothing to export yet. Draw a path first.</p>
      <DialogButtons>
        <Button
          label="Game clips"
          look="plain"
          tip="These need no path"
          onClick={() => setWantsClips(true)}
        />
        <span class="spacer" />
        <Button label="Open a sample" look="plain" onClick={browse} />
        <Button label="Let me draw" look="primary" onClick={close} />
      </DialogButtons>
    </>
  );
}

function Chooser({ take }: { take: State }) {
  const [span, setSpan] = useState(() => likelySpan(take));
  const [wantsPart, setWantsPart] = useState(false);
  const current = take.duration ? chosen.value : CLIPS;
  const [problem, setProblem] = useState("");
  const [busy, setBusy] = useState(false);
  const { format, ...usual } = current;
  const { height = usual.height?.usual, fps = usual.fps?.usual } = settings.value[format] ?? {};
  const canBePart = !usual.travels && format !== "purr";
  const hasSpan = format === "loop" || (canBePart && wantsPart);
  const models = format === "clips" ? [...MODELS, PAGE] : MODELS;
  const model = models.find(([each]) => each === clipsModel.value)?.[0] ?? "glb";
  const isPage = model === "html";
  const set = (change: { height?: number; fps?: number }) => {
    settings.value = { ...settings.value, [format]: { height, fps, ...change } };
  };
  const begin = async () => {
    if (busy) return;
    setBusy(true);
    const size = height ? sizeOf(height) : null;
    const only = format === "clips" ? pickedClips.value : null;
    const [in_place, footfalls] = [inPlace.value, withFootfalls.value];
    const order = { format, fps, size, in_place, span: hasSpan ? span : null, only, footfalls };
    const refusal = await startExport({ ...order, model });
    setProblem(refusal?.text ?? "");
    setBusy(false);
  };
  const last = latestExport.value;
  return (
    <>
      <fieldset class="export-formats" aria-label="Format">
        {FORMATS.map((each) => (
          <button
            key={each.format}
            type="button"
            class="button"
            aria-pressed={each === current}
            disabled={!take.duration && each !== CLIPS}
            onClick={() => (chosen.value = each)}
          >
            <Icon path={each.icon} size={26} />
            <strong>{each.name}</strong>
            <span class="soft">{each.purpose}</span>
          </button>
        ))}
      </fieldset>
      {canBePart && (
        <Checkbox
          label="Only part of the take"
          look="export-tick"
          value={wantsPart}
          onChange={setWantsPart}
        />
      )}
      {hasSpan && <SpanField take={take} span={span} onChange={setSpan} />}
      {format === "clips" && <ClipPicker />}
      <div class="export-settings">
        {usual.travels && (
          <ChoiceField
            label="File"
            value={model}
            options={models}
            onChange={(value) => (clipsModel.value = value)}
          />
        )}
        {usual.travels && !isPage && (
          <ChoiceField
            label="Travel"
            value={inPlace.value}
            options={[
              [false, "Root motion", "The clips carry the animal along"],
              [true, "In place", "Your game moves it, at the speeds in the JSON file"],
            ]}
            onChange={(value) => (inPlace.value = value)}
          />
        )}
        {usual.height && (
          <ChoiceField
            label="Size"
            value={height ?? null}
            options={usual.height.options.map((n) => [n, `${n}p`, sizeOf(n).join(" × ")])}
            onChange={(height) => set({ height })}
          />
        )}
        {usual.fps && (
          <ChoiceField
            label="Frames a second"
            value={fps ?? null}
            options={usual.fps.options.map((n) => [n, `${n}`])}
            onChange={(fps) => set({ fps })}
          />
        )}
        {(format === "glb" || format === "fbx") && (
          <Checkbox
            label="With footfalls"
            look="export-tick"
            tip="Adds a JSON file of when and where each paw lands, for sounds and dust"
            value={withFootfalls.value}
            onChange={(value) => (withFootfalls.value = value)}
          />
        )}
        <span class="spacer" />
        <Button
          label={`Export ${isPage ? "page" : usual.travels ? format : format.toUpperCase()}`}
          disabled={format === "clips" && pickedClips.value?.length === 0}
          look="primary"
          onClick={begin}
        />
      </div>
      {problem && (
        <p class="files-problem" role="alert">
          {problem}
        </p>
      )}
      {last?.phase === "done" && (
        <p class="export-last soft">
          Last export: <bdi>{last.file}</bdi>
          <Button label="Download again" onClick={() => download(last)} />
        </p>
      )}
    </>
  );
}

function Progress({ work }: { work: ExportStatus }) {
  const { progress, left } = work;
  const going = typeof progress === "number";
  return (
    <>
      <div class="dialog-text export-progress">
        <strong>{work.file}</strong>
        <ProgressBar label="Export progress" share={progress} />
        <p class="soft">
          {going ? percent(work) : "Getting ready…"}
          {left
            ? ` · about ${formatDuration(left > 20 ? 5 * Math.round(left / 5) : left)} left`
            : ""}
        </p>
      </div>
      <DialogButtons>
        <span class="spacer" />
        <Button label="Cancel export" look="plain" onClick={() => cancelExport(work)} />
        <Button label="Keep working" look="primary" onClick={close} />
      </DialogButtons>
    </>
  );
}

const OFFERS: readonly Option[] = ["in-place", "height", "parts"];

function remedy(option: Option, value: string): void {
  if (option === "in-place") {
    inPlace.value = true;
    shown.value = null;
    startAgain({ in_place: true });
  } else {
    close();
    followAdvice(option, value);
  }
}

function Outcome({ last }: { last: ExportStatus }) {
  const done = last.phase === "done";
  return (
    <>
      <div class="dialog-text export-outcome" role={done ? "status" : "alert"}>
        <Icon path={done ? TICK : WARNING} size={26} />
        <div>
          <strong>{last.file}</strong> {done ? "is in your downloads." : "could not be made."}
          {last.notes?.map((text) => (
            <div key={text} class="soft">
              <Note text={text} remedies={last.remedies} offers={OFFERS} apply={remedy} />
            </div>
          ))}
        </div>
      </div>
      <DialogButtons>
        <span class="spacer" />
        <Button label="Export another" look="plain" onClick={() => (shown.value = null)} />
        <Button label="Done" look="primary" onClick={close} />
      </DialogButtons>
    </>
  );
}

export type Span = [start: number, end: number];

const FINEST = 0.015; // share of the take: a shorter stretch is too thin to click

const inward = (start: number, end: number): Span => [
  Math.ceil(100 * start) / 100,
  Math.floor(100 * end) / 100,
];

/** The selected clip, or else the gait at the playhead, or else the longest one. */
function likelySpan(take: State): Span {
  const chosen = selection.peek();
  if (chosen?.kind === "clip") {
    const { start, duration } = chosen.clip;
    return inward(start, Math.min(start + duration, take.duration));
  }
  const gaits = take.gaits.filter(({ name }) => name !== "stand" && name !== "jump");
  const here = gaits.find(({ start, end }) => start <= time.peek() && time.peek() < end);
  const [longest] = gaits.sort((a, b) => b.end - b.start - (a.end - a.start));
  const { start, end } = here ?? longest ?? { start: 0, end: take.duration };
  return inward(start, end);
}

interface Props {
  take: State;
  span: Span;
  onChange: (span: Span) => void;
}

/** A stretch of the take: click one of its gaits, or type the times. */
function SpanField({ take, span, onChange }: Props) {
  const place = (start: number, end: number) => ({
    left: `${(100 * start) / take.duration}%`,
    width: `${(100 * Math.max(end - start, 0)) / take.duration}%`,
  });
  const field = (label: string, index: 0 | 1) => (
    <label class="field">
      {label}
      <input
        type="number"
        min={0}
        max={take.duration}
        step="any"
        value={span[index]}
        onChange={({ currentTarget: { valueAsNumber } }) => {
          const seconds = clamp(valueAsNumber || 0, 0, take.duration);
          onChange(index ? [span[0], seconds] : [seconds, span[1]]);
        }}
      />
    </label>
  );
  return (
    <div class="export-span">
      {field("From (s)", 0)}
      {field("To (s)", 1)}
      <fieldset aria-label="Parts of the take">
        {take.gaits
          .filter(({ start, end }) => end - start > FINEST * take.duration)
          .map(({ name, start, end }) => {
            const words = `${capitalise(name)}, ${start.toFixed(1)} to ${end.toFixed(1)} s`;
            return (
              <button
                key={start}
                type="button"
                title={words}
                aria-label={words}
                style={{ ...place(start, end), background: activityColour(name) }}
                onClick={() => onChange(inward(start, end))}
              />
            );
          })}
        <i style={place(...span)} />
      </fieldset>
    </div>
  );
}
