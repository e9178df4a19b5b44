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
