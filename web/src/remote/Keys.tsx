import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { Icon } from "../ui/icons";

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
  /** A tap leaves it down until the next, which frees the thumb for the pad. */
  latches?: boolean;
  disabled: boolean;
  children: ComponentChildren;
}

/** One of the wand's buttons. It follows pointers, since a second finger makes no click. */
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
