import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { PART_NAMES } from "../acting/tools";
import { clamp } from "../core/numbers";
import { isSelected, select, selection } from "../core/selection";
import { animal, state } from "../core/store";
import type { Vec3 } from "../protocol";
import { activityColour } from "../ui/colours";
import { Button } from "../ui/controls";
import { Icon } from "../ui/icons";
import { Pin } from "../ui/Pin";
import { uiScale } from "../ui/size";
import { capital } from "../ui/words";
import { view } from "../view/view";
import { pen } from "./drawing";
import { JumpHandle, PathHandles } from "./handles";
import { JUMP, PAUSED } from "./icons";
import { addAction, addJump, hovered, listenForDrawing } from "./pointing";
import { routeAt } from "./route";

const MOST = 60; // jumps or actions shown at once
const [MARGIN, PANEL, FOOT] = [12, 276, 170]; // px at the edges of the stage that a menu keeps clear of

/** Everything that the Draw tool puts on the stage. It is mounted only while that is in hand. */
export function PathPins() {
  const [stage, take, chosen] = [view.value, state.value, selection.value];
  useEffect(() => (stage ? listenForDrawing(stage) : undefined), [stage]);
  if (!take) return null;
  const jumps = take.paths.flatMap((path) => path.jumps);
  return (
    <>
      <Hover />
      {chosen?.kind === "path" && <PathHandles key={chosen.path.id} path={chosen.path} />}
      {take.actions.slice(0, MOST).map(({ id, name, position }) => (
        <Pin key={id} at={position}>
          <button
            type="button"
            class="chip action"
            aria-pressed={isSelected(id)}
            onClick={() => select({ kind: "action", id })}
          >
            {capital(name)}
          </button>
        </Pin>
      ))}
      {jumps.slice(0, MOST).map((each) => (
        <JumpHandle key={each.id} own={each} />
      ))}
      {chosen?.kind === "path" && (
        <DropIn at={routeAt(take.route, chosen.time)} time={chosen.time} />
      )}
      <Pen />
    </>
  );
}

function Hover() {
  const [found, take] = [hovered.value, state.value];
  if (!found || !take) return null;
  if ("time" in found) {
    return (
      <Pin at={routeAt(take.route, found.time)}>
        <i class="spot" />
      </Pin>
    );
  }
  return (
    <p class="chip tip" style={{ left: found.at.x, top: found.at.y }}>
      Act the {PART_NAMES[found.part].toLowerCase()}
    </p>
  );
}

/** What can be added at the place that was clicked. */
function DropIn({ at, time }: { at: Vec3; time: number }) {
  const element = useRef<HTMLFieldSetElement>(null);
  const stage = view.value;
  useLayoutEffect(() => {
    const keepClear = () => {
      const [seen, menu] = [stage?.project(at), element.current];
      if (!stage || !seen || !menu) return;
      const { clientWidth: width, clientHeight: height } = stage.canvas;
      const half = menu.offsetWidth / 2 + MARGIN;
      const x = clamp(seen.x, half, Math.max(width - PANEL * uiScale.value - half, half)) - seen.x;
      menu.style.translate = `calc(${x}px - 50%) ${seen.y > height - FOOT ? "calc(-100% - 38px)" : "0"}`;
    };
    keepClear();
    return stage?.onDrawn(keepClear);
  });
  return (
    <Pin at={at}>
      <i class="spot" />
      <fieldset ref={element} class="drop-in card" aria-label="Add here">
        <Button label="Jump" icon={JUMP} look="primary" onClick={() => addJump(time)} />
        {animal.value?.actions.map((name) => (
          <Button key={name} label={capital(name)} onClick={() => addAction(name, time)} />
        ))}
      </fieldset>
    </Pin>
  );
}

function Pen() {
  if (!pen.value) return null;
  const { at, activity, still, marks } = pen.value;
  return (
    <>
      {marks.map((mark) => (
        <Pin key={mark.seconds + mark.activity} at={mark.ground}>
          <span class="mark" style={{ background: activityColour(mark.activity) }}>
            <Icon path={mark.activity === "jump" ? JUMP : PAUSED} size={15} />
          </span>
        </Pin>
      ))}
      <Pin at={at}>
        <p class="chip tip pen">
          <i style={{ background: activityColour(activity) }} />
          {activity === "stand" ? `Pause ${still.toFixed(1)} s` : capital(activity)}
        </p>
      </Pin>
    </>
  );
}
