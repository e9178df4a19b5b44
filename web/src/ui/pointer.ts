const SLOP = 4; // px that a click may wander

/** The way that each arrow key points on the screen. */
export const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export interface DragHandlers {
  /** Called only once the pointer has really moved. */
  move(event: PointerEvent): void;
  end?(dragged: boolean, release: PointerEvent): void;
}

/** Follow a pointer from its press until it is let go, wherever it goes. */
export function drag(press: PointerEvent, { move, end }: DragHandlers): void {
  const listening = new AbortController();
  let dragged = false;
  const follow = (event: PointerEvent) => {
    if (event.pointerId !== press.pointerId) return;
    if (event.type !== "pointermove") {
      listening.abort();
      end?.(dragged, event);
      return;
    }
    dragged ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > SLOP;
    if (dragged) move(event);
  };
  for (const type of ["pointermove", "pointerup", "pointercancel"] as const) {
    addEventListener(type, follow, { signal: listening.signal });
  }
}

/** Whether a press belongs to the tool. Every other kind moves the camera. */
export function isPrimary(press: PointerEvent): boolean {
  return press.isPrimary && press.button === 0 && !press.altKey;
}

/** Passes the canvas's presses and hovers to a tool. Returns a function to stop. */
export function listenToCanvas(
  canvas: HTMLElement,
  press: (down: PointerEvent) => void,
  hover: (event: PointerEvent | null) => void,
): () => void {
  const listening = new AbortController();
  const options = { signal: listening.signal };
  canvas.addEventListener("pointerdown", press, options);
  canvas.addEventListener("pointermove", (event) => event.buttons || hover(event), options);
  canvas.addEventListener("pointerleave", () => hover(null), options);
  hover(null);
  return () => {
    listening.abort();
    hover(null);
  };
}

/** Every position that the pointer has had since its last event, each with its own timestamp. */
export function coalesced(event: PointerEvent): PointerEvent[] {
  const all = event.getCoalescedEvents?.() ?? [];
  return all.length ? all : [event];
}
