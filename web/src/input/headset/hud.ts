import {
  CapsuleGeometry,
  Color,
  Group,
  LinearSRGBColorSpace,
  Mesh,
  MeshBasicMaterial,
  SphereGeometry,
  Vector3,
} from "three";
import type { Controller } from "./controllers";
import type { XrFrame } from "./session";
import {
  type Choices,
  COLOURS,
  type Hints,
  hintSign,
  MENU_REACH,
  menuSign,
  type News,
  newsSign,
} from "./signs";

const LENGTH = 0.12; // metres from the palm to the wand's tip
const NEWS_AT = new Vector3(0, 0.32, -0.8); // metres from the head
const NO_CONTROLLER: News = {
  text: "Hold a controller where the headset can see it, and pull its trigger.",
  look: "plain",
};

export function tipOf({ position, orientation }: Controller): Vector3 {
  return new Vector3(0, 0, -LENGTH).applyQuaternion(orientation).add(position);
}

/** An unlit material in a display (sRGB) colour. */
export function unlitMaterial(colour: string, opacity = 1): MeshBasicMaterial {
  const color = new Color().setStyle(colour, LinearSRGBColorSpace);
  return new MeshBasicMaterial({ color, opacity, transparent: true });
}

/** The headset's interface, in the real room's axes: the wand, its menu and the signs. */
export class Hud extends Group {
  private readonly inks = {
    idle: unlitMaterial("#f2801f"),
    recording: unlitMaterial(COLOURS.record),
  };
  private readonly tip = new Mesh(new SphereGeometry(0.011, 20, 12), this.inks.idle);
  private readonly wand = new Group();
  private readonly hints = hintSign();
  private readonly news = newsSign();
  private readonly menu = menuSign();

  constructor() {
    super();
    const rod = (radius: number, length: number, z: number, colour: string) => {
      const shape = new CapsuleGeometry(radius, length, 4, 14).rotateX(Math.PI / 2);
      return new Mesh(shape.translate(0, 0, z), unlitMaterial(colour));
    };
    this.tip.position.z = -LENGTH;
    this.wand.add(rod(0.004, LENGTH, -LENGTH / 2, COLOURS.ink), rod(0.011, 0.06, 0, COLOURS.soft));
    this.add(this.wand.add(this.tip), this.hints, this.menu, this.news);
    this.news.renderOrder = 1;
    this.hints.renderOrder = this.menu.renderOrder = 2;
    // The wand is the menu's pointer, so it shows over it.
    for (const part of this.wand.children) part.renderOrder = 3;
  }

  /** Where the wand's tip is on the open menu, as a pad would give it. */
  onMenu(wand: Controller): [number, number] | null {
    if (!this.menu.visible) return null;
    const away = tipOf(wand).sub(this.menu.position).divideScalar(MENU_REACH);
    const { x, y } = away.applyQuaternion(this.menu.quaternion.clone().invert());
    const length = Math.max(Math.hypot(x, y), 1);
    return [x / length, y / length];
  }

  show(
    { head, controllers }: XrFrame,
    hints: Hints | null,
    news: News | null,
    menu: Choices | null,
  ) {
    const { wand, isLost } = controllers;
    const wasOpen = this.menu.visible;
    this.news.say(isLost ? NO_CONTROLLER : menu ? null : news);
    this.news.position.copy(NEWS_AT).applyQuaternion(head.orientation).add(head.position);
    this.news.quaternion.copy(head.orientation);
    this.menu.say(menu);
    this.hints.say(wand && !menu ? hints : null);
    this.wand.visible = !isLost;
    if (!wand) return;
    this.wand.position.copy(wand.position);
    this.wand.quaternion.copy(wand.orientation);
    this.tip.material = news && news.look !== "plain" ? this.inks.recording : this.inks.idle;
    // Hints go on the outer side of the hand, so that they hide nothing that it reaches for.
    const side = wand.source.handedness === "left" ? -1 : 1;
    const beside = new Vector3(0.15 * side, 0, 0).applyQuaternion(head.orientation);
    this.hints.position.addVectors(wand.position, beside);
    this.hints.quaternion.copy(head.orientation);
    if (wasOpen) return;
    // The menu stays where it was opened, so that the wand can move over it.
    this.menu.position.copy(tipOf(wand));
    this.menu.quaternion.copy(head.orientation);
  }
}

/** Frees the GPU resources of unlit meshes and signs. */
export function dispose(root: Group): void {
  root.traverse((each) => {
    if (!(each instanceof Mesh)) return;
    each.geometry.dispose();
    each.material.map?.dispose();
    each.material.dispose();
  });
}
