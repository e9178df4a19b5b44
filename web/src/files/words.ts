import type { Card } from "../protocol";

const STEPS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** `when` is in seconds since 1970. */
function formatAge(when: number): string {
  const seconds = Date.now() / 1000 - when;
  if (seconds > 7 * 86400) {
    return new Date(when * 1000).toLocaleDateString("en-GB", { dateStyle: "medium" });
  }
  const step = STEPS.find(([, size]) => seconds >= size);
  if (!step) return "just now";
  const words = new Intl.RelativeTimeFormat("en-GB", { numeric: "auto" });
  return words.format(-Math.floor(seconds / step[1]), step[0]);
}

export function formatDuration(seconds: number): string {
  const whole = Math.max(Math.round(seconds), 1);
  return whole < 90 ? `${whole} s` : `${Math.round(whole / 60)} min`;
}

/** Such as "12 s · 5 minutes ago". */
export function cardDetails({ duration, when }: Card): string {
  return [duration && formatDuration(duration), when && formatAge(when)]
    .filter(Boolean)
    .join(" · ");
}
