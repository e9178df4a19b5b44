import { useRef } from "preact/hooks";
import { pad } from "./wand";

const RIM = 0.84; // of the radius, at which the push is full and the knob touches the edge

/** A round touch pad. The knob goes to the finger, and springs back when it lifts. */
export function Pad({ hint }: { hint: string }) {
  const finger = useRef<number | null>(null);
  const move = (event: PointerEvent) => {
    if (event.pointerId !== finger.current) return;
    const { left, top, width, height } = (event.currentTarget as Element).getBoundingClientRect();
    const x = (2 * (event.clientX - left)) / width - 1;
    const y = 1 - (2 * (event.clientY - top)) / height;
    const reach = Math.max(RIM, Math.hypot(x, y));
    pad.value = [x / reach, y / reach];
  };
  const press = (event: PointerEvent) => {
    finger.current = event.pointerId;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    move(event);
  };
  const lift = (event: PointerEvent) => {
    if (event.pointerId === finger.current) pad.value = finger.current = null;
  };
  const [x, y] = pad.value ?? [0, 0];
  return (
    <div class="pad-place">
      <div
        class={`pad ${pad.value ? "held" : ""}`}
        role="application"
        aria-label="Touch pad"
        onPointerDown={press}
        onPointerMove={move}
        onPointerUp={lift}
        onPointerCancel={lift}
      >
        <span class="soft">{hint}</span>
        <i style={{ left: `${50 + 50 * RIM * x}%`, top: `${50 - 50 * RIM * y}%` }} />
      </div>
    </div>
  );
}
