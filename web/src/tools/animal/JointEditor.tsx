/** Adjusting a bare mesh's joints. The stage shrinks to a corner, where the animal walks. */

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { distance } from "../../lib/math";
import { showToast } from "../../lib/toasts";
import type { FittedJoints, Vec3 } from "../../net/protocol";
import { isAtEnd, onLaps, play } from "../../state/playback";
import { animal, frame, state } from "../../state/store";
import { useResize } from "../../ui/size";
import { cameraMode, view } from "../../viewport/view";
import { JointHandles } from "./JointHandles";
import { isAdjusting } from "./jointEdits";
import { MeshView, meshView } from "./meshView";

const STANDING = 0.05; // hip heights a second, under which the animal has ended its laps

export function JointEditor() {
  const fitted = animal.value?.fitted;
  return isAdjusting.value && fitted ? <Editor key={fitted.mesh} fitted={fitted} /> : null;
}

function Editor({ fitted }: { fitted: FittedJoints }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [isLoaded, setLoaded] = useState(false);
  useLayoutEffect(() => {
    let own: MeshView | null = null;
    const open = async () => {
      meshView.value = own = new MeshView(canvas.current as HTMLCanvasElement);
      await own.load(fitted.mesh);
      setLoaded(true);
    };
    open().catch(() => {
      isAdjusting.value = false;
      showToast("The mesh could not be shown. Reload this page.", "problem");
    });
    return () => {
      own?.dispose();
      if (meshView.peek() === own) meshView.value = null;
    };
  }, []);
  useResize(canvas, (size) => meshView.value?.resize(size));
  useEffect(keepWalking, []);
  return (
    <>
      <section class="joint-editor" aria-label="Fitted joints" aria-busy={!isLoaded}>
        <canvas ref={canvas} role="img" aria-label="The mesh, as it was modelled" />
        {isLoaded && meshView.value && canvas.current && (
          <JointHandles fitted={fitted} view={meshView.value} canvas={canvas.current} />
        )}
      </section>
      <p class="hint joint-preview">How it moves</p>
    </>
  );
}

/** Plays the take over and over, or laps if it has no path. Returns a function to stop. */
function keepWalking(): () => void {
  [onLaps.value, cameraMode.value] = [true, "side"];
  view.value?.showSide(1);
  play(0);
  let last: Vec3 | undefined;
  const timer = setInterval(() => {
    const here = frame.peek()?.centre;
    const stands =
      here && last && distance(here, last) < STANDING * (animal.peek()?.hip_height ?? 0);
    const isOver = state.peek()?.paths.length ? isAtEnd() : stands;
    last = isOver ? undefined : here;
    if (isOver) play(0);
  }, 1000);
  return () => clearInterval(timer);
}
