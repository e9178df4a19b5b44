import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { connection } from "../../net/socket";
import { animal, state } from "../../state/store";
import { skeletonShown, type View, view } from "../../viewport/view";
import { heldPart } from "./bodyParts";
import { listenForActing, recorder } from "./pointerInput";
import { count, phase } from "./recorder";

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
