import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { PUSHES } from "../tools/path/gears";
import { Icon } from "../ui/icons";
import { status } from "./link";
import { pad } from "./wand";

const TAP = 400; // ms

interface KeyProps {
  label: string;
  icon: string;
  disabled?: boolean;
  pressed?: boolean;
  onClick: () => void;
}

export function Key({ label, icon, pressed, ...rest }: KeyProps) {
  return (
    <button type="button" class="key" aria-pressed={pressed} {...rest}>
      <Icon path={icon} size={26} />
      {label}
    </button>
  );
}

interface HoldKeyProps {
  look: string;
  down: Signal<boolean>;
  /** Whether a tap leaves it down until the next tap, which frees the thumb for the pad. */
  latches?: boolean;
  disabled: boolean;
  children: ComponentChildren;
}

/** One of the wand's buttons. It uses pointer events, since a second finger fires no click. */
export function HoldKey({ look, down, latches, disabled, children }: HoldKeyProps) {
  const since = useRef(-Infinity);
  const press = (event: PointerEvent) => {
    if (disabled) return;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    since.current = down.value ? -Infinity : event.timeStamp;
    down.value = !down.value;
    if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(12);
  };
  const lift = (event: PointerEvent) => {
    if (!latches || event.timeStamp - since.current > TAP) down.value = false;
  };
  // A keyboard or a screen reader clicks with no pointer.
  const click = ({ detail, pointerType }: MouseEvent & { pointerType?: string }) => {
    if (detail || pointerType) return;
    down.value = !down.value;
    if (!latches) down.value = false;
  };
  return (
    <button
      type="button"
      class={look}
      aria-pressed={down.value}
      disabled={disabled}
      onPointerDown={press}
      onPointerUp={lift}
      onPointerCancel={lift}
      onClick={click}
    >
      {children}
    </button>
  );
}

const RIM = 0.84; // share of the radius at which the push is full and the knob touches the edge

const RINGS = [PUSHES.medium * RIM, PUSHES.fast * RIM, 1]; // the outer edge of each gear

/** A virtual stick. With no `hint`, its rings are labelled with the gaits. */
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
