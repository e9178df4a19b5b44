export function capitalise(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

/** Formats seconds as, for example, 1:07.25. */
export function formatTime(seconds: number, decimals: number): string {
  const rounded = Number(seconds.toFixed(decimals));
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${Math.floor(rounded / 60)}:${rest}`;
}

/** As `formatTime`, to the hundredth, with no zero in that place. */
export function formatMoment(seconds: number): string {
  return formatTime(seconds, 2).replace(/0$/, "");
}

/** Reads 4.5, 4,5 s or 1:07.25 as seconds. Null if it is not a time. */
export function parseTime(text: string): number | null {
  const found = /^(?:(\d+):)?(\d+\.?\d*|\.\d+) *s?$/.exec(text.trim().replace(",", "."));
  return found && 60 * Number(found[1] ?? 0) + Number(found[2]);
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

const STEPS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** `when` is in seconds since 1970. */
export function formatAge(when: number): string {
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
