import { useLayoutEffect, useRef } from "preact/hooks";
import { capitalise, formatMoment } from "../../lib/format";
import type { LookState, MarkState, State, Vec3 } from "../../net/protocol";
import { isOutOfReach, targetName } from "../../state/cues";
import { draft } from "../../state/draft";
import { routeAt } from "../../state/route";
import { isSelected, select, selection } from "../../state/selection";
import { mode, recording, state } from "../../state/store";
import { EYE_OPEN, FLAG, Icon, WARNING } from "../../ui/icons";
import { drag, isPrimary } from "../../ui/pointer";
import { Pin } from "../../viewport/Pin";
import { heightAt } from "../../viewport/terrain";
import { stagePoint, view } from "../../viewport/view";
import { dragAlongRoute, MOST_PINS } from "../path/pointerInput";

/** The marks on the floor, and the target of the selected look. */
export function CuePins() {
  const [take, chosen] = [state.value, selection.value];
  if (!take || recording.value) return null;
  const marks = take.marks.filter(({ id }) => mode.value === "draw" || isSelected(id));
  return (
    <>
      {marks.slice(0, MOST_PINS).map((own) => (
        <MarkPin key={own.id} own={own} />
      ))}
      {chosen?.kind === "look" && <LookTarget own={chosen.look} take={take} />}
    </>
  );
}

function MarkPin({ own }: { own: MarkState }) {
  const { id } = own;
  const missed = isOutOfReach(own);
  const choose = () => select({ kind: "mark", id });
  return (
    <Pin at={own.position}>
      <button
        type="button"
        class={`mark-pin ${missed ? "missed" : ""}`}
        aria-label={`Be here at ${formatMoment(own.due)}`}
        aria-pressed={isSelected(id)}
        title={`${missed ? "Out of reach. " : ""}Drag to move the mark along the path`}
        onClick={choose}
        onPointerDown={(down) =>
          dragAlongRoute(down, own, choose, (spot) => ({ op: "edit_mark", mark: id, spot }))
        }
      >
        <Icon path={missed ? WARNING : FLAG} size={14} />
        {formatMoment(own.due)}
      </button>
    </Pin>
  );
}

const draggedPoint = draft<Vec3>();

function LookTarget({ own, take }: { own: LookState; take: State }) {
  const [stage, at] = [view.value, draggedPoint.of(own.id) ?? own.position];
  if (!stage || !at) return null;
  const isPoint = own.target?.kind === "point";
  const ground: Vec3 = [
    at[0],
    Math.min(heightAt(take.blocks, at[0], at[2], at[1] + 1e-3), at[1]),
    at[2],
  ];

  // The point keeps its height above the ground, so it is its foot that follows the pointer.
  const press = (down: PointerEvent) => {
    const [from, foot] = [stagePoint(down), stage.project(ground)];
    if (!isPrimary(down) || !foot) return;
    stage.holdCamera(true);
    drag(down, {
      move(event) {
        const { x: across, y: below } = stagePoint(event);
        const [x, y, z] = stage.groundAt({
          x: foot.x + across - from.x,
          y: foot.y + below - from.y,
        });
        const position: Vec3 = [x, y + at[1] - ground[1], z];
        draggedPoint.move(own.id, position, {
          op: "edit_look",
          look: own.id,
          target: { kind: "point", position },
        });
      },
      end: () => stage.holdCamera(false),
    });
  };

  const ends = [own.start, own.end].map((seconds) => routeAt(take.route, seconds));
  return (
    <>
      <SightLines to={at} from={ends} foot={isPoint ? ground : at} />
      <Pin at={at}>
        {isPoint ? (
          <button
            type="button"
            class="look-target"
            aria-label="The look's point"
            title="Drag to move the point"
            onPointerDown={press}
          >
            <Icon path={EYE_OPEN} size={18} />
          </button>
        ) : (
          <span class="look-ring" role="img" aria-label="The look's target">
            <span>{capitalise(targetName(take, own))}</span>
          </span>
        )}
      </Pin>
    </>
  );
}

/** Lines to a target from where its look starts and ends, and from the ground under it. */
function SightLines({ to, from, foot }: { to: Vec3; from: Vec3[]; foot: Vec3 }) {
  const element = useRef<SVGSVGElement>(null);
  const stage = view.value;
  useLayoutEffect(() => {
    const line = (start: Vec3) => {
      const [a, b] = [stage?.project(start), stage?.project(to)];
      return a && b ? `M${a.x} ${a.y}L${b.x} ${b.y}` : "";
    };
    const draw = () => {
      const [sights, stem] = element.current?.children ?? [];
      sights?.setAttribute("d", from.map(line).join(""));
      stem?.setAttribute("d", line(foot));
    };
    draw();
    return stage?.onDrawn(draw);
  });
  return (
    <svg ref={element} class="sight-lines" aria-hidden="true">
      <path stroke-dasharray="2 6" />
      <path />
    </svg>
  );
}
