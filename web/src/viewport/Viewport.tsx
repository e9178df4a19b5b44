import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { StageView } from "./stageView";
import { isInXr, view } from "./view";

export function Viewport() {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [trouble, setTrouble] = useState<"absent" | "lost" | null>(null);
  useLayoutEffect(() => {
    const element = canvas.current as HTMLCanvasElement;
    const ending = new AbortController();
    const { signal } = ending;
    element.addEventListener("webglcontextlost", () => setTrouble("lost"), { signal });
    element.addEventListener("webglcontextrestored", () => setTrouble(null), { signal });
    try {
      const stage = new StageView(element, signal);
      // Publish the view only after its first frame, when the camera has been placed.
      const stop = stage.onDrawn(() => {
        stop();
        view.value = stage;
      });
    } catch {
      ending.abort();
      setTrouble("absent");
    }
    return () => {
      view.value = null;
      ending.abort();
    };
  }, []);
  return (
    <>
      {trouble !== "absent" && (
        <canvas
          ref={canvas}
          class="viewport"
          role="img"
          aria-label="Stage"
          aria-busy={!view.value}
        />
      )}
      {trouble === "absent" && (
        <section class="viewport-trouble card" role="alert">
          <h2>This browser cannot draw the stage</h2>
          <p>
            Purrform needs WebGL 2. Turn on graphics acceleration in the browser's settings and
            reload, or open this address in an up-to-date Chrome, Edge, Firefox or Safari.
          </p>
          <p class="soft">
            <code>purrform animate</code> makes animations with no browser at all.
          </p>
        </section>
      )}
      {isInXr.value && (
        <section class="viewport-trouble card">
          <h2>The stage is in the headset</h2>
          <p>It comes back here when you leave, by the headset's own button or from Wands.</p>
        </section>
      )}
      {trouble === "lost" && (
        <section class="viewport-trouble card" role="alert">
          <h2>The picture was interrupted</h2>
          <p>Your take is safe. If the stage is not back in a moment, reload this page.</p>
        </section>
      )}
    </>
  );
}
