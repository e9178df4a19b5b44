import { useLayoutEffect, useRef } from "preact/hooks";
import { clamp } from "../core/numbers";
import { animal } from "../core/store";
import type { Vec3 } from "../protocol";
import { Button } from "../ui/controls";
import { Pin } from "../ui/Pin";
import { uiScale } from "../ui/size";
import { capitalise } from "../ui/words";
import { view } from "../view/view";
import { JUMP } from "./icons";
import { addAction, addJump } from "./pointing";

// In px.
const [MARGIN, PANEL, FOOT] = [12, 276, 96]; // at the edges of the stage; toasts come at its foot
const GAP = 20; // from the marked spot
const STEP = 12; // between the places that are tried
const CLEAR = 3; // round whatever it must not cover
const IN_THE_WAY = ".pin > button, .corner > *";

/** What can be added at the place that was clicked. */
export function AddMenu({ at, time }: { at: Vec3; time: number }) {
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
