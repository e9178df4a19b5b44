import { useLayoutEffect, useRef } from "preact/hooks";
import { everyFrame } from "../core/frames";
import { clamp } from "../core/numbers";
import { type Point, type View, view } from "../view/view";
import { RadialMenu } from "./Menu";
import { aimOf, tipOf } from "./sight";
import { activeWand, type WandController, wandActivity } from "./wielder";
import "./stage.css";

const LENGTH = 92; // px
const HELD: Point = { x: 0.34, y: 0.5 }; // a wand that points ahead is seen from over the shoulder

addEventListener("pointerdown", ({ target }) => {
  if (target === view.value?.canvas && !wandActivity.value) activeWand.value = null;
});

export function WandPins() {
  const [stage, wand] = [view.value, activeWand.value];
  return (
    <>
      {stage && wand && <LiveWand stage={stage} wand={wand} />}
      <RadialMenu />
    </>
  );
}

function LiveWand({ stage, wand }: { stage: View; wand: WandController }) {
  const [stick, drop] = [useRef<SVGGElement>(null), useRef<SVGPathElement>(null)];
  useLayoutEffect(
    () =>
      everyFrame(() => {
        const sight = tipOf(wand, stage);
        const tip = sight && stage.project(sight.tip);
        const foot = sight?.ground && stage.project(sight.ground);
        const ring = foot ? `M${foot.x - 11} ${foot.y}a11 5 0 1 0 22 0a11 5 0 1 0-22 0` : "";
        drop.current?.setAttribute("d", tip && foot ? `${ring}m11 0L${tip.x} ${tip.y}` : "");
        stick.current?.setAttribute("visibility", tip ? "visible" : "hidden");
        if (!tip) return;
        const [across, up] = aimOf(wand);
        const [x, y] = [HELD.x - across, HELD.y + up];
        const degrees = (Math.atan2(y, x) * 180) / Math.PI;
        stick.current?.setAttribute("transform", `translate(${tip.x} ${tip.y}) rotate(${degrees})`);
        const shown = clamp(Math.hypot(x, y), 0.45, 1);
        stick.current?.firstElementChild?.setAttribute("transform", `scale(${shown} 1)`);
      }),
    [stage, wand, stick, drop],
  );
  return (
    <svg class={`live-wand ${wandActivity.value ?? ""}`} aria-hidden="true">
      <path ref={drop} class="drop" />
      <g ref={stick} visibility="hidden">
        <g>
          <path class="stick" d={`M0-2L${LENGTH}-4.5a5 4.5 0 0 1 0 9L0 2z`} />
          <path
            class="grip"
            d={`M${0.62 * LENGTH}-3.5L${LENGTH}-4.5a5 4.5 0 0 1 0 9L${0.62 * LENGTH} 3.5z`}
          />
        </g>
        <circle class="glow" r={13} />
        <circle class="tip" r={6.5} />
      </g>
    </svg>
  );
}
