import { useRef } from "preact/hooks";
import { PUSHES } from "../paths/gears";
import { status } from "./link";
import { pad } from "./wand";

const RIM = 0.84; // of the radius, at which the push is full and the knob touches the edge

const RINGS = [PUSHES.medium * RIM, PUSHES.fast * RIM, 1]; // the outer edge of each gear

/** The knob goes to the finger, and springs back. With no `hint`, the rings name the gaits. */
export function Pad({ hint }: { hint: string | null }) {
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
        {RINGS.map((size, gear) => (
          <span key={size} style={{ inset: `${50 - 50 * size}%` }}>
            {hint === null ? status.value?.gears[gear] : size === 1 && hint}
          </span>
        ))}
        <i style={{ left: `${50 + 50 * RIM * x}%`, top: `${50 - 50 * RIM * y}%` }} />
      </div>
    </div>
  );
}
