import { useLayoutEffect } from "preact/hooks";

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
