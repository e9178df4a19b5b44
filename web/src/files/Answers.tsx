import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** A dialog's last row of buttons. The primary one has the focus, so Enter means it. */
export function DialogButtons({ children }: { children: ComponentChildren }) {
  const row = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const primary = row.current?.querySelector<HTMLElement>(".primary");
    primary?.setAttribute("autofocus", ""); // for a dialog that is not shown yet
    primary?.focus();
  }, []);
  return (
    <div ref={row} class="dialog-buttons">
      {children}
    </div>
  );
}
