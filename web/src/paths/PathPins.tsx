import { useEffect } from "preact/hooks";
import { PART_NAMES } from "../acting/tools";
import { activityColour } from "../core/gaits";
import { isSelected, select, selected, selection } from "../core/selection";
import { state } from "../core/store";
import { Icon } from "../ui/icons";
import { Pin } from "../ui/Pin";
import { capitalise } from "../ui/words";
import { view } from "../view/view";
import { AddMenu } from "./AddMenu";
import { pen } from "./drawing";
import { JumpHandle, PathHandles } from "./handles";
import { JUMP, PAUSED } from "./icons";
import { hovered, listenForDrawing } from "./pointing";
import { routeAt } from "./route";

const MOST = 60; // jumps or actions shown at once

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
