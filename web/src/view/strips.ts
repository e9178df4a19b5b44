import { BufferGeometry, type Color, Float32BufferAttribute, Vector3 } from "three";
import { activityColour, gaits, nearestGear } from "../core/gaits";
import type { BlockSpec } from "../protocol";
import { heightAt, UP } from "./ground";
import { screenColour, sharedUniforms } from "./light";

const JUMP_PATTERN = 3; // in ribbon.glsl, after those of the three gears
const SPACING = 0.12; // hip heights between the points of a ribbon, at least
const CORNERS = [
  [-1, -1],
  [1, -1],
  [-1, 1],
  [1, 1],
];

export interface RibbonPoint {
  point: Vector3;
  time: number;
  activity: string;
}

function patternOf(activity: string): number | null {
  return activity === "jump" ? JUMP_PATTERN : nearestGear(activity);
}

export function isMoving(activity: string): boolean {
  return patternOf(activity) !== null;
}

const colours = new Map<string, Color>();

export function colourOf(activity: string): Color {
  const css = activityColour(activity);
  const colour = colours.get(css) ?? screenColour(css);
  colours.set(css, colour);
  return colour;
}

class Quads {
  protected readonly values: Record<string, number[]> = {};
  protected count = 0;
  private readonly indices: number[] = [];

  protected vertex(values: Record<string, Iterable<number>>): void {
    for (const name in values) {
      this.values[name] ??= [];
      this.values[name].push(...values[name]);
    }
    this.count += 1;
  }

  /** Make a quad of the last four vertices. */
  protected close(): void {
    this.indices.push(...[4, 3, 2, 2, 3, 1].map((back) => this.count - back));
  }

  geometry(): BufferGeometry {
    const geometry = new BufferGeometry().setIndex(this.indices);
    for (const [name, values] of Object.entries(this.values)) {
      geometry.setAttribute(name, new Float32BufferAttribute(values, values.length / this.count));
    }
    return geometry;
  }
}

/** Vertices for ribbon.glsl, which gives them their width. */
export class Ribbons extends Quads {
  /** Add one unbroken line. `along` is how far it has come already, so that its pattern stays put. */
  add(line: readonly RibbonPoint[], along = 0): void {
    const unit = sharedUniforms.unit.value;
    const kept: RibbonPoint[] = [];
    for (const station of line) {
      const last = kept.at(-1);
      const least = (station === line.at(-1) ? 0.2 : 1) * SPACING * unit;
      if (!last || last.point.distanceTo(station.point) > least) kept.push(station);
    }
    if (kept.length < 2) return;
    let activity = kept.find((each) => isMoving(each.activity))?.activity ?? gaits.value[0].name;
    let travelled = along;
    kept.forEach(({ point, time, activity: next }, index) => {
      const before = (kept[index - 1] ?? kept[index]).point;
      const way = (kept[index + 1] ?? kept[index]).point.clone().sub(before).normalize();
      travelled += point.distanceTo(before) / unit;
      const rung = () => {
        for (const side of [-1, 1]) {
          const about = [side, time, travelled, patternOf(activity) ?? 0];
          this.vertex({ position: point, way, colour: colourOf(activity), about });
        }
      };
      rung();
      if (index) this.close();
      if (next !== activity && isMoving(next)) {
        activity = next;
        rung();
      }
    });
  }
}

/** Vertices for marks.glsl. */
export class Marks extends Quads {
  constructor(private readonly blocks: readonly BlockSpec[]) {
    super();
  }

  add(shape: "paw" | "dot", at: Vector3, heading: number, time: number, colour: Color): void {
    const radius = (shape === "paw" ? 0.13 : 0.2) * sharedUniforms.unit.value;
    for (const [across, along] of CORNERS) {
      const position = new Vector3(across, 0, along).applyAxisAngle(UP, heading);
      position.multiplyScalar(radius).add(at);
      // It lies on a slope, but does not drape over an edge.
      const ground = heightAt(this.blocks, position.x, position.z);
      if (Math.abs(ground - at.y) < 1.5 * radius) position.y = ground;
      this.vertex({ position, colour, about: [across, along, time, +(shape === "dot")] });
    }
    this.close();
  }
}
