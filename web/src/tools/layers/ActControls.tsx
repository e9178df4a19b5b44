import { type Signal, useComputed } from "@preact/signals";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Animal, Leg } from "../../net/protocol";
import { connection } from "../../net/socket";
import { isAtEnd } from "../../state/playback";
import { animal, state } from "../../state/store";
import { Button, Checkbox, Choice } from "../../ui/controls";
import { cameraMode, skeletonShown, type View, view } from "../../viewport/view";
import { type HeldPart, heldPart, holdPart, jointOf, PART_NAMES, TOOLS } from "./bodyParts";
import { depth, twist } from "./manipulator";
import { byTouch, listenForActing, recorder, toggleRecording } from "./pointerInput";
import { count, countsIn, fromStart, lastAttempt, phase, replaces, startsOver } from "./recorder";

const STOPWATCH = "M12 7a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M12 10.5v3.2l2 1.3M10 4h4";

export function ActBar() {
  const [held, rig, now] = [heldPart.value, animal.value, phase.value];
  const ended = useComputed(() => isAtEnd() && !!state.value?.duration).value;
  const again = useComputed(() => {
    const [own, each] = [recorder.value, animal.value];
    return !!own && !!each && !!lastAttempt(heldPart.value, each, own.start);
  }).value;
  if (!rig) return null;
  const busy = now === "counting" || now === "recording";
  return (
    <>
      <p class={`hint ${now}`} role="status">
        <Hint held={held} again={again && replaces.value} />
      </p>
      <div class="bar card">
        <button type="button" class={`button record ${busy ? "on" : ""}`} onClick={toggleRecording}>
          <i />
          {busy ? "Stop" : "Record"}
        </button>
        {!busy && ended && (
          <Choice
            label="Record from"
            value={startsOver(held)}
            options={[
              [true, "From the start", "Act while the take plays again"],
              [false, "From here", "Act where the animal now stands, making the take longer"],
            ]}
            onChange={(value) => (fromStart.value = value)}
          />
        )}
        {!busy && again && (
          <Choice
            label="The last attempt"
            value={replaces.value}
            options={[
              [true, "Replace", "Recording again replaces the last attempt"],
              [false, "Add", "Recording again adds a layer on top of it"],
            ]}
            onChange={(value) => (replaces.value = value)}
          />
        )}
        {!busy && held.kind === "paw" && <PawOptions held={held} />}
        {!busy && held.kind === "joint" && <JointOptions held={held} rig={rig} />}
        {byTouch.value && <Dial label="Depth" value={depth} most={1.5} />}
        {byTouch.value && <Dial label="Twist" value={twist} most={1.2} />}
        {!busy && (
          <Button
            label="Count-in"
            icon={STOPWATCH}
            tip="Count 3, 2, 1 before recording"
            pressed={countsIn.value}
            onClick={() => (countsIn.value = !countsIn.value)}
          />
        )}
      </div>
    </>
  );
}

function Hint({ held, again }: { held: HeldPart; again: boolean }) {
  if (phase.value === "counting") return <>Get ready…</>;
  if (phase.value === "recording") return <>Recording</>;
  if (phase.value === "reviewing") return <>Here is what you recorded</>;
  const isFlat = held.kind === "back" && cameraMode.value === "top";
  const how = byTouch.value ? "Tap Record" : "Press and hold";
  return (
    <>
      {isFlat ? "The back bends after you" : TOOLS[held.kind].hint} ·{" "}
      <b>{`${how} to ${again ? "try again" : byTouch.value ? "begin" : "record"}`}</b>
      {!byTouch.value && <span class="aside"> · Wheel for depth, Shift to twist</span>}
    </>
  );
}

function PawOptions({ held }: { held: HeldPart }) {
  return (
    <>
      <Choice<Leg>
        label="Paw"
        value={held.leg}
        options={[
          ["LF", "Left front"],
          ["RF", "Right front"],
          ["LH", "Left hind"],
          ["RH", "Right hind"],
        ]}
        onChange={(leg) => holdPart({ leg })}
      />
      <Checkbox
        label="Pin to the room"
        look="row"
        tip="The paw keeps to a place on the stage as the body moves"
        value={held.pinned}
        onChange={(pinned) => holdPart({ pinned })}
      />
    </>
  );
}

function JointOptions({ held, rig }: { held: HeldPart; rig: Animal }) {
  return (
    <select
      aria-label="Joint"
      value={jointOf(held, rig)}
      onChange={({ currentTarget }) =>
        holdPart({ joint: rig.joints[Number(currentTarget.value)].name })
      }
    >
      {Object.entries(PART_NAMES).map(([own, name]) => (
        <optgroup key={own} label={name}>
          {rig.joints.map(
            ({ label, part }, joint) =>
              part === own && (
                <option key={joint} value={joint}>
                  {label}
                </option>
              ),
          )}
        </optgroup>
      ))}
    </select>
  );
}

/** A slider for depth or twist, for touch screens, which have no wheel or Shift. */
function Dial({ label, value, most }: { label: string; value: Signal<number>; most: number }) {
  return (
    <label class="row">
      {label}
      <input
        type="range"
        min={-most}
        max={most}
        step={0.05}
        value={value.value}
        onInput={({ currentTarget }) => (value.value = currentTarget.valueAsNumber)}
      />
    </label>
  );
}

/** The acting tools' overlay on the stage. It is mounted only while a body part is held. */
export function ActPins() {
  const [stage, rig, held] = [view.value, animal.value, heldPart.value];
  const [ready, opened] = [connection.value === "ready", state.value?.opened];
  useEffect(() => {
    stage?.closeUp(true);
    return () => stage?.closeUp(false);
  }, [stage]);
  const side = held.kind === "paw" && (held.leg.startsWith("L") ? 1 : -1);
  useEffect(() => {
    if (side) stage?.showSide(side);
  }, [stage, side]);
  useLayoutEffect(
    () => (stage && rig && ready ? listenForActing(stage, held, rig) : undefined),
    [stage, rig, held, ready, opened],
  );
  useEffect(() => {
    if (held.kind !== "joint" || skeletonShown.value) return undefined;
    skeletonShown.value = true;
    return () => (skeletonShown.value = false);
  }, [held.kind]);

  return (
    <div class={`act-overlay ${phase.value}`}>
      {stage && <Tether stage={stage} />}
      {phase.value === "counting" && count.value > 0 && (
        <p key={count.value} class="count" aria-hidden="true">
          {count.value}
        </p>
      )}
    </div>
  );
}

/** A line from where the part would be to where it is pulled. */
function Tether({ stage }: { stage: View }) {
  const element = useRef<SVGPathElement>(null);
  useEffect(
    () =>
      stage.onDrawn(() => {
        const manipulator = recorder.value?.manipulator;
        const [from, to] = manipulator?.isReady
          ? [manipulator.anchor(), manipulator.target()].map(stage.project, stage)
          : [];
        const ring = from ? `M${from.x - 6} ${from.y}a6 6 0 1 0 12 0a6 6 0 1 0-12 0` : "";
        element.current?.setAttribute(
          "d",
          from && to ? `${ring}M${from.x} ${from.y}L${to.x} ${to.y}` : "",
        );
      }),
    [stage],
  );
  return (
    <svg class="tether" aria-hidden="true">
      <path ref={element} />
    </svg>
  );
}
