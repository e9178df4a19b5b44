import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { clamp, type Point } from "../../lib/math";
import type { FittedJoints } from "../../net/protocol";
import { offerCommit } from "../../state/edits";
import { ARROWS, drag, isPrimary } from "../../ui/pointer";
import { LIMBS } from "../../viewport/objects/animal";
import { held, isMirrored, type Move, positions, release, shifted } from "./jointEdits";
import type { MeshView } from "./meshView";

const REACH = { mouse: 14, touch: 26 }; // px by which a pointer may miss a joint
const BEHIND = 10; // px that count against a joint on the far side
const END_ON = 0.95; // the cosine of the view's angle to the spine, when its ends overlap
const NUDGE = { plain: 2, shift: 10 }; // px
const TYPING = 700; // ms after an arrow key, within which another is part of the same move

interface HandlesProps {
  fitted: FittedJoints;
  view: MeshView;
  canvas: HTMLCanvasElement;
}

/** The bones and joints, over the mesh. */
export function JointHandles({ fitted: { joints }, view, canvas }: HandlesProps) {
  const [hovered, setHovered] = useState<number | null>(null);
  const [focused, setFocused] = useState<number | null>(null);
  const buttons = useRef<Array<HTMLButtonElement | null>>([]);
  const presses = useRef(0);
  const typing = useRef(0);
  view.changes.value;
  const seen = positions.value.map((each) => view.project(each));
  const [across, along] = [view.project([1, 0, 0]).near, view.project([0, 0, 1]).near];
  /** Whether it is on the far side of the body, or at its far end. */
  const isFar = (n: number) =>
    Math.abs(along) > END_ON
      ? seen[n].near < 0
      : Math.abs(across) > 0.5 && seen[n].near < seen[joints[n].twin].near;

  const jointAt = (event: PointerEvent) => {
    const { left, top } = canvas.getBoundingClientRect();
    const gap = ({ x, y }: Point) => Math.hypot(left + x - event.clientX, top + y - event.clientY);
    const reach = event.pointerType === "touch" ? REACH.touch : REACH.mouse;
    // Of joints that lie over one another, the nearest to the camera wins.
    const cost = (n: number) => gap(seen[n]) + BEHIND * (+isFar(n) / 2 - seen[n].near);
    const within = [...seen.keys()].filter((n) => gap(seen[n]) < reach);
    return within.sort((a, b) => cost(a) - cost(b))[0] ?? null;
  };

  /** Keeps each joint that was moved in the middle of its limb, or else on the midline. */
  const centred = (move: Move): Move => {
    const places = positions.peek();
    const entries = Object.keys(move).map((name) => {
      const n = joints.findIndex((joint) => joint.name === name);
      const { twin } = joints[n];
      const isFixed = twin === n && isMirrored.value;
      return [name, isFixed ? places[n] : view.centred(places[n], places[twin])];
    });
    return Object.fromEntries(entries);
  };

  const finish = () => {
    clearTimeout(typing.current);
    if (held.value) held.value = centred(held.value);
    release();
  };

  const press = (down: PointerEvent) => {
    presses.current += 1;
    if (!down.isPrimary) held.value = null; // a second finger makes it a pinch
    finish();
    const [own, index] = [
      presses.current,
      isPrimary(down) && !down.shiftKey ? jointAt(down) : null,
    ];
    view.allowTurning(index === null);
    if (index === null) return;
    down.preventDefault();
    buttons.current[index]?.focus();
    const from = positions.peek();
    let hasMoved = false;
    drag(down, {
      move({ clientX, clientY }) {
        if (presses.current !== own || (hasMoved && !held.value)) return; // it was taken back
        hasMoved = true;
        // It stays in view, where it can be picked up again.
        const { left, right, top, bottom } = canvas.getBoundingClientRect();
        const x = clamp(clientX, left + REACH.mouse, right - REACH.mouse);
        const y = clamp(clientY, top + REACH.mouse, bottom - REACH.mouse);
        const shift = view.shiftFor(x - down.clientX, y - down.clientY);
        held.value = shifted(from, index, shift);
      },
      end(_, { type }) {
        if (type === "pointercancel") held.value = null;
        else latest.current.finish();
      },
    });
  };

  const nudge = (event: KeyboardEvent, index: number) => {
    const way = ARROWS[event.key];
    if (event.key === "Escape" && held.value) held.value = null;
    else if (way && !event.altKey && !event.ctrlKey && !event.metaKey) {
      const step = event.shiftKey ? NUDGE.shift : NUDGE.plain;
      const shift = view.shiftFor(step * way[0], step * way[1]);
      held.value = { ...held.value, ...shifted(positions.peek(), index, shift) };
      clearTimeout(typing.current);
      typing.current = setTimeout(() => latest.current.finish(), TYPING);
    } else return;
    event.preventDefault();
  };

  const latest = useRef({ press, jointAt, finish });
  latest.current = { press, jointAt, finish };
  useLayoutEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true };
    const hover = (event: PointerEvent) => {
      const index =
        event.buttons || event.type !== "pointermove" ? null : latest.current.jointAt(event);
      canvas.style.cursor = index !== null || held.peek() ? "move" : "grab";
      setHovered(index);
    };
    canvas.addEventListener("pointerdown", (down) => latest.current.press(down), options);
    canvas.addEventListener("pointermove", hover, options);
    canvas.addEventListener("pointerleave", hover, options);
    const withdraw = offerCommit(() => latest.current.finish());
    return () => {
      listening.abort();
      withdraw();
      latest.current.finish();
    };
  }, []);

  const named = hovered ?? focused;
  const isLit = (n: number) => n === named || (isMirrored.value && joints[n].twin === named);
  const farFirst = [...seen.keys()].sort((a, b) => seen[a].near - seen[b].near);
  return (
    <>
      <svg aria-hidden="true">
        {farFirst.map((n) => {
          const [from, to] = [seen[joints[n].parent], seen[n]];
          const line = from && `M${from.x} ${from.y}L${to.x} ${to.y}`;
          return (
            from && (
              <g key={n} class={isFar(n) ? "far" : ""}>
                <path d={line} />
                <path d={line} stroke={LIMBS[joints[n].limb].colour} />
              </g>
            )
          );
        })}
      </svg>
      {joints.map(({ name, label, limb, is_tip }, n) => (
        <button
          key={name}
          ref={(element) => {
            buttons.current[n] = element;
          }}
          type="button"
          class={`joint ${is_tip ? "tip" : ""} ${isFar(n) ? "far" : ""} ${isLit(n) ? "lit" : ""}`}
          style={{ ...placed(seen[n]), "--limb": LIMBS[limb].colour, zIndex: farFirst.indexOf(n) }}
          aria-label={label}
          onKeyDown={(event) => nudge(event, n)}
          onFocus={() => setFocused(n)}
          onBlur={() => setFocused(null)}
        />
      ))}
      {named !== null && (
        <p class="hint joint-name" style={placed(seen[named])} aria-hidden="true">
          {joints[named].label}
        </p>
      )}
      <p class="hint joint-help">
        {focused === null
          ? "Drag each joint to where the animal bends · Scroll to zoom"
          : "Drag it, or nudge it with the arrow keys · Check it from the front too"}
      </p>
    </>
  );
}

const placed = ({ x, y }: Point) => ({ left: `${x}px`, top: `${y}px` });
