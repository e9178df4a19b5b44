import { clamp } from "../../core/numbers";

// Shares of a stick's travel. Worn sticks rest off centre, and few reach their rim all round.
const DEAD = 0.18;
const RIM = 0.95;
const SLACK = 0.06; // likewise for a trigger

/** In the order of the standard mapping. The names are an Xbox pad's. */
const BUTTONS = [
  ...["a", "b", "x", "y", "leftBumper", "rightBumper", "leftTrigger", "rightTrigger"],
  ...["back", "start", "leftClick", "rightClick", "up", "down", "left", "right"],
] as const;

export type Button = (typeof BUTTONS)[number];
type Stick = [right: number, up: number] | null;

export interface Controls {
  left: Stick;
  right: Stick;
  /** The right trigger less the left, from -1 to 1. */
  triggers: number;
  held: ReadonlySet<Button>;
}

export const LET_GO: Controls = { left: null, right: null, triggers: 0, held: new Set() };

export function controlsOf({ axes, buttons }: Gamepad): Controls {
  const pulled = (name: Button) => {
    const value = buttons[BUTTONS.indexOf(name)]?.value || 0;
    return clamp((value - SLACK) / (1 - SLACK), 0, 1);
  };
  return {
    left: stickOf(axes[0], axes[1]),
    right: stickOf(axes[2], axes[3]),
    triggers: pulled("rightTrigger") - pulled("leftTrigger"),
    held: new Set(BUTTONS.filter((_, index) => buttons[index]?.pressed)),
  };
}

/** The dead zone is round, so it bends no direction, and the push grows from 0 at its edge. */
function stickOf(across: number, down: number): Stick {
  const travel = Math.hypot(across, down);
  if (!Number.isFinite(travel) || travel <= DEAD) return null;
  const gain = Math.min((travel - DEAD) / (RIM - DEAD), 1) / travel;
  return [clamp(across * gain, -1, 1), clamp(-down * gain, -1, 1)];
}
