import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { capitalise } from "../../lib/format";
import { clamp } from "../../lib/math";
import type { Vec3 } from "../../net/protocol";
import { activityColour } from "../../state/gaits";
import { isSelected, select, selected, selection } from "../../state/selection";
import { animal, state } from "../../state/store";
import { Button } from "../../ui/controls";
import { Icon, JUMP, PAUSED } from "../../ui/icons";
import { uiScale } from "../../ui/size";
import { Pin } from "../../viewport/Pin";
import { view } from "../../viewport/view";
import { PART_NAMES } from "../layers/bodyParts";
import { pen } from "./drawnPath";
import { JumpHandle, PathHandles } from "./handles";
import { addAction, addJump, hovered, listenForDrawing, routeAt } from "./pointerInput";

const MOST = 60; // jumps or actions shown at once

/** Everything that the Draw tool puts on the stage. It is mounted only while that tool is on. */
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
            {capitalise(name)}
          </button>
        </Pin>
      ))}
      {jumps.slice(0, MOST).map((each) => (
        <JumpHandle key={each.id} own={each} />
      ))}
      {chosen?.kind === "path" && (
        <AddMenu
          key={JSON.stringify(selected.value)}
          at={routeAt(take.route, chosen.time)}
          time={chosen.time}
        />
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
          {activity === "stand" ? `Pause ${still.toFixed(1)} s` : capitalise(activity)}
        </p>
      </Pin>
    </>
  );
}

// In px.
const [MARGIN, PANEL, FOOT] = [12, 276, 96]; // at the edges of the stage; toasts come at its foot
const GAP = 20; // from the marked spot
const STEP = 12; // between the places that are tried
const CLEAR = 3; // round whatever it must not cover
const IN_THE_WAY = ".pin > button, .corner > *";

/** The menu that adds a jump or an action at the clicked place. */
function AddMenu({ at, time }: { at: Vec3; time: number }) {
  const element = useRef<HTMLFieldSetElement>(null);
  const drop = useRef<number | null>(null);
  const stage = view.value;
  useLayoutEffect(() => {
    const keepClear = () => {
      const [seen, menu] = [stage?.project(at), element.current];
      if (!stage || !seen || !menu) return;
      const room = stage.canvas.getBoundingClientRect();
      const { offsetWidth: width, offsetHeight: height } = menu;
      const furthest = Math.max(room.width - PANEL * uiScale.value - MARGIN - width, MARGIN);
      const x = clamp(seen.x - width / 2, MARGIN, furthest);
      const others = [...(stage.canvas.parentElement?.querySelectorAll(IN_THE_WAY) ?? [])]
        .map((each) => each.getBoundingClientRect())
        .filter(
          ({ left, right }) => left - CLEAR < room.x + x + width && right + CLEAR > room.x + x,
        );
      const cost = (by: number) => {
        const y = room.y + seen.y + by;
        if (y < room.top + MARGIN || y + height > room.bottom - FOOT) return Infinity;
        return others.filter(({ top, bottom }) => top - CLEAR < y + height && bottom + CLEAR > y)
          .length;
      };
      // It stays where it is while that is clear, or it would shift under the pointer.
      const drops = [drop.current ?? GAP];
      for (let gap = GAP; gap < room.height; gap += STEP) drops.push(gap, -gap - height);
      drop.current = drops.reduce((best, each) => (cost(each) < cost(best) ? each : best));
      menu.style.translate = `${x - seen.x}px ${drop.current}px`;
    };
    keepClear();
    return stage?.onDrawn(keepClear);
  });
  return (
    <Pin at={at}>
      <i class="spot" />
      <fieldset ref={element} class="add-menu card" aria-label="Add here">
        <Button label="Jump" icon={JUMP} look="primary" onClick={() => addJump(time)} />
        {animal.value?.actions.map((name) => (
          <Button key={name} label={capitalise(name)} onClick={() => addAction(name, time)} />
        ))}
      </fieldset>
    </Pin>
  );
}
