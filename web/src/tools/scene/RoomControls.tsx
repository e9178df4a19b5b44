import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { isGroundPanelShown, readingGround } from "../../files/groundModel";
import { capitalise } from "../../lib/format";
import { clamp, DEGREE, wrapAngle } from "../../lib/math";
import type { BlockSpec, PostSpec } from "../../net/protocol";
import { draft } from "../../state/draft";
import { removeSelection, select } from "../../state/selection";
import { state } from "../../state/store";
import { Button, Panel, Slider } from "../../ui/controls";
import { Icon, MOVE, PLATFORM, POST, RAISE, RAMP, TURN } from "../../ui/icons";
import { ARROWS, drag, isPrimary, listenToCanvas } from "../../ui/pointer";
import { surface } from "../../viewport/groundSurface";
import { Pin } from "../../viewport/Pin";
import { corners, footOf } from "../../viewport/terrain";
import { stagePoint, type View, view } from "../../viewport/view";
import { AnimalTag, chooseGround } from "./GroundPanel";
import { baseOf, type Gizmo, gizmosOf, moveGizmo } from "./gizmos";
import { addBlock, addPost } from "./placement";
import {
  type Block,
  editOf,
  HALF_STEP,
  heightOf,
  hip,
  LOWEST,
  lifted,
  nameOf,
  neighbours,
  POST_HEIGHTS,
  type Post,
  type Prop,
  propOf,
  pulled,
  SMALLEST,
  selectedProp,
  selectionOf,
  turned,
} from "./props";
import { edgeOf, isRamp, lowSide, withHeight } from "./shapes";
import { snappedHeight } from "./snap";

/** A round number of metres that is a small step for this animal. */
const grain = () => 10 ** Math.floor(Math.log10(hip() / 8));

interface SizeProps {
  label: string;
  value: number;
  range: readonly [least: number, most: number];
  make: (metres: number) => Prop;
}

function Size({ label, value, range: [least, most], make }: SizeProps) {
  const step = grain();
  const decimals = Math.max(Math.round(-Math.log10(step)), 0);
  return (
    <Slider
      {...{ label, value, step }}
      min={Number((Math.ceil(least / step) * step).toFixed(decimals))}
      max={most}
      show={(metres) => `${metres.toFixed(decimals)} m`}
      edit={(metres) => editOf(make(metres))}
    />
  );
}

const hips = (least: number, most: number) => [least * hip(), most * hip()] as const;

function BlockSizes({ block }: { block: Block }) {
  const { id, spec } = block;
  const reach = HALF_STEP * grain();
  const low = lowSide(spec);
  // Heights are shown from the floor under it, as that was when it was last moved.
  const foot = useMemo(() => footOf(spec), [spec.x, spec.z, surface.value]);
  const lowered = (metres: number) => {
    const most = Math.max(heightOf(block) - LOWEST * hip(), 0);
    const height = clamp(snappedHeight(foot + metres, neighbours(block), reach), 0, most);
    return { id, spec: withHeight(spec, low, height) };
  };
  return (
    <>
      {/* A ramp grows at its low end, so that its top stays joined. */}
      <Size
        label="Length"
        value={spec.length}
        range={hips(SMALLEST, 20)}
        make={(length) =>
          isRamp(spec) ? pulled(block, low, length, 0) : { id, spec: { ...spec, length } }
        }
      />
      <Size
        label="Width"
        value={spec.width}
        range={hips(SMALLEST, 20)}
        make={(width) => ({ id, spec: { ...spec, width } })}
      />
      <Size
        label={isRamp(spec) ? "High end" : "Height"}
        value={heightOf(block) - foot}
        range={hips(LOWEST, 5)}
        make={(metres) => lifted(block, foot + metres, reach)}
      />
      {isRamp(spec) && (
        <Size
          label="Low end"
          value={Math.max(edgeOf(spec, low).height - foot, 0)}
          range={hips(0, 5)}
          make={lowered}
        />
      )}
    </>
  );
}

function PostSizes({ post }: { post: Post }) {
  const { height, arm, string } = post.spec;
  const changed = (changes: Partial<PostSpec>) => ({ ...post, spec: { ...post.spec, ...changes } });
  return (
    <>
      <Size
        label="Height"
        value={height}
        range={hips(...POST_HEIGHTS)}
        make={(metres) => lifted(post, metres, 0)}
      />
      <Size
        label="Arm"
        value={arm}
        range={[0.25 * height, 1.5 * height]}
        make={(metres) => changed({ arm: metres })}
      />
      <Size
        label="String"
        value={string}
        range={[0.16 * height, 0.89 * height]}
        make={(metres) => changed({ string: metres })}
      />
    </>
  );
}

export function RoomPanel() {
  const prop = selectedProp();
  if (!prop) return null;
  return (
    <Panel
      key={prop.id}
      title={capitalise(nameOf(prop))}
      onClose={() => select(null)}
      onDelete={removeSelection}
    >
      {prop.id === "post" ? <PostSizes post={prop} /> : <BlockSizes block={prop} />}
      <Slider
        label="Turn"
        value={Math.round(wrapAngle(prop.spec.heading) / DEGREE)}
        min={-180}
        max={180}
        step={5}
        show={(degrees) => `${degrees}°`}
        edit={(degrees) => editOf(turned(prop, degrees * DEGREE, 0))}
      />
    </Panel>
  );
}

export function RoomBar() {
  const take = state.value;
  const ids: Prop["id"][] = take ? [...take.block_ids] : [];
  if (take?.post) ids.push("post");
  // Selecting the next prop lets a keyboard select, and reaches props that are hidden.
  const next = () => {
    const now = ids.indexOf(selectedProp()?.id ?? -1);
    select(selectionOf(ids[(now + 1) % ids.length]));
  };
  const showGround = () => {
    select(null);
    isGroundPanelShown.value = true;
  };
  let hint = ids.length ? "Drag anything to move it" : "The room is empty";
  if (take?.ground && !ids.length) hint = "Set the ground’s size, then choose Draw";
  if (readingGround.value) hint = `Reading ${readingGround.value}…`;
  return (
    <section class="bar card room-bar" aria-label="Room">
      <span class="soft">{hint}</span>
      <div class="row">
        <Button label="Add ramp" icon={RAMP} look="plain" onClick={() => addBlock("ramp")} />
        <Button
          label="Add platform"
          icon={PLATFORM}
          look="plain"
          onClick={() => addBlock("platform")}
        />
        {take?.ground ? (
          <Button label="Ground settings" look="plain" onClick={showGround} />
        ) : (
          !take?.post && <Button label="Add post" icon={POST} look="plain" onClick={addPost} />
        )}
        <Button
          label="Choose ground…"
          look="plain"
          tip="Walk on a model or a heightmap of your own"
          onClick={chooseGround}
        />
        {ids.length > 0 && (
          <Button
            label="Select next"
            tip="Select each piece of furniture in turn, even one that is out of sight"
            onClick={next}
          />
        )}
      </div>
    </section>
  );
}

const LOOKS = {
  move: ["Move", MOVE],
  turn: ["Turn", TURN],
  raise: ["Height", RAISE],
  side: ["Resize", null],
} as const;

const dragged = draft<Prop>();

function show(prop: Prop): void {
  dragged.move(prop.id, prop, editOf(prop));
}

/** Follow a press until it is let go, or until a second finger claims the camera. */
function follow(stage: View, press: PointerEvent, gizmo: Gizmo): void {
  const following = new AbortController();
  const end = () => {
    if (following.signal.aborted) return;
    following.abort();
    stage.holdCamera(false);
  };
  stage.holdCamera(true);
  addEventListener("pointerdown", end, { capture: true, signal: following.signal });
  drag(press, {
    move(event) {
      if (!following.signal.aborted) show(gizmo.dragged(stagePoint(press), stagePoint(event)));
    },
    end,
  });
}

/** Focuses the move handle, so that the arrow keys move what was just selected. */
function focusMove(): void {
  document.querySelector<HTMLElement>(".room-handle.move")?.focus({ preventScroll: true });
}

/** Selects and drags props by their bodies. Returns a function to stop. */
function listen(stage: View): () => void {
  const pick = (press: PointerEvent) => {
    if (!isPrimary(press)) return;
    const point = stagePoint(press);
    const prop = propOf(stage.propAt(point));
    if (!prop) {
      // Deselect only on release, since this may be the first of two fingers.
      drag(press, { move() {}, end: (wandered) => wandered || select(null) });
      return;
    }
    select(selectionOf(prop.id));
    // Moving in the plane of the point that was pressed keeps that point under the pointer.
    const held =
      prop.id === "post" ? stage.inViewPlane(point, baseOf(prop)) : stage.groundAt(point);
    follow(stage, press, moveGizmo(stage, prop, held));
    drag(press, { move() {}, end: focusMove });
  };
  return listenToCanvas(stage.canvas, pick, (event) => {
    stage.canvas.style.cursor = event && stage.propAt(stagePoint(event)) !== null ? "move" : "";
  });
}

/** A dragged block's outline, which follows the pointer before the server has moved the block. */
function Outline({ stage, block }: { stage: View; block: BlockSpec }) {
  const element = useRef<SVGPolygonElement>(null);
  useLayoutEffect(() => {
    const trace = () => {
      const seen = corners(block).map((corner) => stage.project(corner));
      const points = seen.every((at) => at !== null) ? seen.map(({ x, y }) => `${x},${y}`) : [];
      element.current?.setAttribute("points", points.join(" "));
    };
    trace();
    return stage.onDrawn(trace);
  });
  return (
    <svg class="room-outline" aria-hidden="true">
      <polygon ref={element} />
    </svg>
  );
}

function Handle({ stage, gizmo }: { stage: View; gizmo: Gizmo }) {
  const [word, icon] = LOOKS[gizmo.kind];
  function nudge(event: KeyboardEvent): void {
    const way = ARROWS[event.key];
    if (!way || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    show(gizmo.nudged({ x: way[0], y: way[1] }, event.shiftKey ? 6 : 1));
  }
  return (
    <Pin at={gizmo.at}>
      <button
        type="button"
        class={`room-handle ${gizmo.kind}`}
        aria-label={gizmo.label}
        aria-description="Drag it, or use the arrow keys"
        data-word={word}
        onPointerDown={(press) => isPrimary(press) && follow(stage, press, gizmo)}
        onKeyDown={nudge}
      >
        {icon && <Icon path={icon} size={18} />}
      </button>
    </Pin>
  );
}

export function RoomHandles() {
  const stage = view.value;
  useLayoutEffect(() => (stage ? listen(stage) : undefined), [stage]);
  useLayoutEffect(
    () => () => {
      if (selectedProp()) select(null);
    },
    [],
  );
  const saved = selectedProp();
  if (!stage || !saved) return <AnimalTag />;
  const prop = dragged.of(saved.id) ?? saved;
  return (
    <>
      {prop !== saved && prop.id !== "post" && <Outline stage={stage} block={prop.spec} />}
      {gizmosOf(stage, prop).map((gizmo) => (
        <Handle key={gizmo.label} {...{ stage, gizmo }} />
      ))}
    </>
  );
}
