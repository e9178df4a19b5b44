import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Vec3 } from "../net/protocol";
import { view } from "./view";

/** Keeps the middle of its content over a point of the stage. */
export function Pin({ at, children }: { at: Vec3; children: ComponentChildren }) {
  const element = useRef<HTMLDivElement>(null);
  const stage = view.value;
  useLayoutEffect(() => {
    const place = () => {
      const seen = stage?.project(at);
      const style = element.current?.style;
      if (!style) return;
      style.visibility = seen ? "" : "hidden";
      if (seen) style.transform = `translate(${seen.x}px, ${seen.y}px) translate(-50%, -50%)`;
    };
    place();
    return stage?.onDrawn(place);
  });
  return (
    <div ref={element} class="pin">
      {children}
    </div>
  );
}
