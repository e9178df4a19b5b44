/** Text and the menu, drawn on canvas textures that float in the headset's view. */

import { CanvasTexture, Mesh, MeshBasicMaterial, PlaneGeometry } from "three";
import type { WandCommand } from "../../net/protocol";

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
export class Sign<T> extends Mesh<PlaneGeometry, MeshBasicMaterial> {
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

export function hintSign(): Sign<Hints> {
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

export function newsSign(): Sign<News> {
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

export interface Choices {
  commands: WandCommand[];
  chosen: number | null;
}

/** Metres from the menu's middle to its icons. */
export const MENU_REACH = 0.1;

export function menuSign(): Sign<Choices> {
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
