/** The names of keys, on any keyboard layout. */

const PLACES: Record<string, string | undefined> = { Period: ".", Minus: "-", Equal: "=" };

/**
 * The names that a key goes by, the likeliest first. One is what it types. Unless that is a Latin
 * letter, the next is what a US keyboard has in its place: so Я is Z, and AZERTY's & is 1.
 */
export function keyNamesOf({ key = "", code = "", shiftKey }: KeyboardEvent): string[] {
  const typed = key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
  const letter = /^Key(.)$/.exec(code)?.[1];
  const symbol = shiftKey ? undefined : (/^Digit(.)$/.exec(code)?.[1] ?? PLACES[code]);
  const placed = letter ?? symbol;
  return placed && !/^[A-Z]$/.test(typed) ? [typed, placed] : [typed];
}

const MAC = /Mac|iPhone|iPad/.test(navigator.platform);

export const ALT = MAC ? "Option" : "Alt";

const LABELS: Record<string, string> = {
  Mod: MAC ? "Cmd" : "Ctrl",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  PageUp: "Page Up",
  PageDown: "Page Down",
  "-": "−",
};

/** The keys of a shortcut such as "Mod+Z", as a keyboard has them. The last may itself be "+". */
export function keyLabels(keys: string): string[] {
  return keys.split(/\+(?!$)/).map((key) => LABELS[key] ?? key);
}
