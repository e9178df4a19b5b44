import { signal } from "@preact/signals";

export interface Toast {
  text: string;
  kind: "news" | "problem";
}

export const toast = signal<Toast | null>(null);
let timer = 0;

/** Show a passing message for long enough to read it. */
export function tell(text: string, kind: Toast["kind"] = "news"): void {
  toast.value = { text, kind };
  clearTimeout(timer);
  timer = setTimeout(dismiss, (kind === "news" ? 2500 : 6000) + 45 * text.length);
}

export function dismiss(): void {
  toast.value = null;
}
