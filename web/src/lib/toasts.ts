import { signal } from "@preact/signals";

export interface ToastMessage {
  text: string;
  kind: "news" | "problem";
}

export const toast = signal<ToastMessage | null>(null);
let timer = 0;

/** Shows a toast for long enough to read it. */
export function showToast(text: string, kind: ToastMessage["kind"] = "news"): void {
  toast.value = { text, kind };
  clearTimeout(timer);
  timer = setTimeout(hideToast, (kind === "news" ? 2500 : 6000) + 45 * text.length);
}

export function hideToast(): void {
  toast.value = null;
}
