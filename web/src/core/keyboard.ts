/** What a key is called, on any layout. */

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
