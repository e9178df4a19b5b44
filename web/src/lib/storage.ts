// A browser may refuse storage. What would have been stored then lasts only as long as the page.

export function allStored(): Record<string, string | undefined> {
  try {
    return { ...localStorage };
  } catch {
    return {};
  }
}

export const stored = (key: string): string | null => allStored()[key] ?? null;

/** The stored value, or null if it is missing or is not JSON. */
export function storedJson(key: string): unknown {
  try {
    return JSON.parse(stored(key) ?? "null");
  } catch {
    return null;
  }
}

/** Stores text under a key. Null removes the key. */
export function store(key: string, text: string | null): void {
  try {
    if (text === null) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
  } catch {}
}
