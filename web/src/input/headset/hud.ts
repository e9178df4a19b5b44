/** Text and the menu, drawn on canvas textures that float in the headset's view. */

import {
  CanvasTexture,
  CapsuleGeometry,
  Color,
  Group,
  LinearSRGBColorSpace,
  Mesh,
  MeshBasicMaterial,
  PlaneGeometry,
  SphereGeometry,
  Vector3,
} from "three";
import type { WandCommand } from "../../net/protocol";
import type { Controller } from "./controllers";
import type { XrFrame } from "./session";

export const COLOURS = {
  paper: "#fffaf2",
  ink: "#3d2f27",
  soft: "#756254",
  accent: "#b9500f",
  wash: "#fde6cf",
  record: "#c9273b",
  line: "#cdbb9f",
};
type Context2d = CanvasRenderingContext2D;

/** A textured card with no depth test, redrawn only when its content changes. */
class Sign<T> extends Mesh<PlaneGeometry, MeshBasicMaterial> {
  private readonly pen = document.createElement("canvas").getContext("2d") as Context2d;
  private readonly texture = new CanvasTexture(this.pen.canvas);
  private said = "";

  /** It is `metres` wide. */
  constructor(
    metres: number,
    [width, height]: [number, number],
    private readonly paint: (pen: Context2d, content: T) => void,
  ) {
    super(new PlaneGeometry(metres, (metres * height) / width));
    Object.assign(this.pen.canvas, { width, height });
    this.texture.anisotropy = 4;
    const settings = { transparent: true, depthTest: false, depthWrite: false };
    this.material = new MeshBasicMaterial({ map: this.texture, ...settings });
    this.visible = false;
  }

  say(content: T | null): void {
    this.visible = content !== null;
    const saying = JSON.stringify(content);
    if (content === null || saying === this.said) return;
    this.said = saying;
    const { pen } = this;
    pen.clearRect(0, 0, pen.canvas.width, pen.canvas.height);
    pen.textBaseline = "middle";
    this.paint(pen, content);
    this.texture.needsUpdate = true;
  }
}

export interface Hints {
  title: string;
  /** Each button, and what it does now. */
  rows: Array<[button: string, does: string]>;
}

function hintSign(): Sign<Hints> {
  return new Sign(0.22, [700, 400], (pen, { title, rows }) => {
    const top = 396 - (100 + 58 * rows.length);
    card(pen, [4, top, 692, 396 - top], COLOURS.paper);
    pen.textAlign = "left";
    write(pen, title, [28, top + 48], 50, COLOURS.accent, 644);
    rows.forEach(([button, does], row) => {
      write(pen, button, [28, top + 114 + 58 * row], 40, COLOURS.soft, 200);
      write(pen, does, [252, top + 114 + 58 * row], 40, COLOURS.ink, 420);
    });
  });
}

export interface News {
  text: string;
  look: "plain" | "count" | "recording";
}

function newsSign(): Sign<News> {
  return new Sign(0.55, [1024, 256], (pen, { text, look }) => {
    const size = { plain: 42, count: 170, recording: 56 }[look];
    pen.font = font(size);
    pen.textAlign = "center";
    const lines = wrapText(pen, text, 940).slice(0, 4);
    const height = 1.2 * size * lines.length + 40;
    const width = Math.max(...lines.map((line) => pen.measureText(line).width + 72), height);
    const isPlain = look === "plain";
    const box: Box = [512 - width / 2, 128 - height / 2, width, height];
    card(pen, box, isPlain ? COLOURS.paper : COLOURS.record);
    lines.forEach((line, row) => {
      const y = 132 + 1.2 * size * (row - (lines.length - 1) / 2);
      write(pen, line, [512, y], size, isPlain ? COLOURS.ink : "#fff", 940);
    });
  });
}

interface Choices {
  commands: WandCommand[];
  chosen: number | null;
}

/** Metres from the menu's middle to its icons. */
const MENU_REACH = 0.1;

function menuSign(): Sign<Choices> {
  const [middle, ring, hole] = [384, 262, 110];
  return new Sign((2 * middle * MENU_REACH) / ring, [768, 768], (pen, { commands, chosen }) => {
    const slice = (2 * Math.PI) / commands.length;
    pen.textAlign = "center";
    pen.lineCap = pen.lineJoin = "round";
    commands.forEach(({ label, icon, on, enabled }, index) => {
      const angle = index * slice - Math.PI / 2;
      const isChosen = enabled && index === chosen;
      pen.beginPath();
      pen.arc(middle, middle, middle - 4, angle - slice / 2, angle + slice / 2);
      pen.arc(middle, middle, hole, angle + slice / 2, angle - slice / 2, true);
      pen.closePath();
      fill(pen, isChosen ? COLOURS.accent : on ? COLOURS.wash : COLOURS.paper);
      const colour = isChosen ? "#fff" : enabled ? COLOURS.ink : COLOURS.line;
      const [x, y] = [Math.cos(angle), Math.sin(angle)].map((way) => middle + ring * way);
      write(pen, label, [x, y + 42], 42, colour, 0.85 * slice * ring);
      pen.setTransform(3.2, 0, 0, 3.2, x - 38, y - 62);
      [pen.strokeStyle, pen.lineWidth] = [colour, 1.8];
      pen.stroke(new Path2D(icon));
      pen.resetTransform();
    });
  });
}

type Box = [x: number, y: number, width: number, height: number];

function font(size: number): string {
  return `600 ${size}px ui-rounded, system-ui, sans-serif`;
}

function write(
  pen: Context2d,
  text: string,
  at: number[],
  size: number,
  colour: string,
  most: number,
) {
  [pen.font, pen.fillStyle] = [font(size), colour];
  pen.fillText(text, at[0], at[1], most);
}

function card(pen: Context2d, box: Box, colour: string): void {
  pen.beginPath();
  pen.roundRect(...box, 36);
  fill(pen, colour);
}

function fill(pen: Context2d, colour: string): void {
  [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [colour, COLOURS.line, 4];
  pen.fill();
  pen.stroke();
}

function wrapText(pen: Context2d, text: string, width: number): string[] {
  const [first, ...rest] = text.split(" ");
  const lines = [first];
  for (const word of rest) {
    const longer = `${lines.at(-1)} ${word}`;
    if (pen.measureText(longer).width > width) lines.push(word);
    else lines[lines.length - 1] = longer;
  }
  return lines;
}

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
