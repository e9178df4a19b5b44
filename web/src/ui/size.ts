import { signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";

const large = matchMedia("(min-width: 2200px) and (min-height: 1150px)");

/** The scale factor of the controls on large screens. Style sheets have it as `--ui`. */
export const uiScale = signal(1);

function measure(): void {
  uiScale.value = large.matches ? 1.25 : 1;
  document.documentElement.style.setProperty("--ui", `${uiScale.value}`);
}

large.addEventListener("change", measure);
measure();

/** Tell `listener` an element's size in CSS pixels, at first and whenever it changes. */
export function useResize(
  element: { readonly current: Element | null },
  listener: (size: { width: number; height: number }) => void,
): void {
  useLayoutEffect(() => {
    const watcher = new ResizeObserver(([{ contentRect }]) => listener(contentRect));
    if (element.current) watcher.observe(element.current);
    return () => watcher.disconnect();
  }, []);
}
