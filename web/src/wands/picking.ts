import { signal } from "@preact/signals";
import { commands } from "./commands";
import { entryAt, menuPlace } from "./mapping";
import { headingOf, motionSince } from "./motion";
import type { Pose } from "./tracking";

const MENU_TAP = 500; // ms

/** The open radial menu: whose it is, the place in `commands` that is pointed at, and the hand. */
export const menu = signal<{ wand: string; chosen: number | null; at: [number, number] } | null>(
  null,
);

/** The menu button, held. */
export class MenuPick {
  private chosen: number | null = null;
  private hasStrayed = false;
  private byPad = false;

  /** A wand that is `onStage` has the menu about its tip, and gives its place on it as the pad. */
  constructor(
    private readonly wand: string,
    readonly opened: Pose,
    private readonly onStage = false,
  ) {
    this.follow(opened);
  }

  follow(pose: Pose): void {
    const { opened } = this;
    const pad = pose.pad && Math.hypot(...pose.pad) > 0.2 ? pose.pad : null;
    this.byPad ||= !!pad || this.onStage;
    const heading = opened.orientation ? headingOf(opened.orientation) : 0;
    const at = menuPlace(motionSince(opened, pose, heading), this.byPad ? (pad ?? [0, 0]) : null);
    const entry = entryAt(at, commands.value.length, this.chosen);
    // A stick springs back as it is let go, often just before the button is.
    this.chosen = this.byPad && !this.onStage ? (entry ?? this.chosen) : entry;
    this.hasStrayed ||= entry !== null;
    menu.value = { wand: this.wand, chosen: this.chosen, at };
  }

  /** The command that letting go now asks for. A tap recentres. */
  command({ stamp }: Pose): string | null {
    if (this.chosen !== null) return commands.value[this.chosen].id;
    const isTap = !this.hasStrayed && stamp - this.opened.stamp < MENU_TAP;
    return isTap && !this.onStage ? "recentre" : null;
  }

  close(): void {
    menu.value = null;
  }
}
