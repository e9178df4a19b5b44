import {
  Box3,
  BufferGeometry,
  type Color,
  DoubleSide,
  Float32BufferAttribute,
  Group,
  Mesh,
  Vector2,
  Vector3,
} from "three";
import type { BlockSpec, Route, State } from "../../net/protocol";
import { activityColour, gaits, nearestGear } from "../../state/gaits";
import { ALPHA_BLEND, ORDER, screenColour, shader, sharedUniforms } from "../render/materials";
import marks from "../render/shaders/marks.glsl?raw";
import ribbon from "../render/shaders/ribbon.glsl?raw";
import trail from "../render/shaders/trail.glsl?raw";
import { boxCorners, heightAt, UP } from "../terrain";
import type { Sketch } from "../view";

const JUMP_PATTERN = 3; // in ribbon.glsl, after those of the three gears
const SPACING = 0.12; // hip heights between the points of a ribbon, at least
const CORNERS = [
  [-1, -1],
  [1, -1],
  [-1, 1],
  [1, 1],
];

interface RibbonPoint {
  point: Vector3;
  time: number;
  activity: string;
}

const patternOf = (activity: string) =>
  activity === "jump" ? JUMP_PATTERN : nearestGear(activity);
const isMoving = (activity: string) => patternOf(activity) !== null;

const colours = new Map<string, Color>();

function colourOf(activity: string): Color {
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
class Ribbons extends Quads {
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
class Marks extends Quads {
  constructor(private readonly blocks: readonly BlockSpec[]) {
    super();
  }

  add(shape: "paw" | "dot", at: Vector3, heading: number, time: number, colour: Color): void {
    const radius = (shape === "paw" ? 0.13 : 0.2) * sharedUniforms.unit.value;
    for (const [across, along] of CORNERS) {
      const position = new Vector3(across, 0, along).applyAxisAngle(UP, heading);
      position.multiplyScalar(radius).add(at);
      // It lies on a slope, but does not drape over an edge.
      const ground = heightAt(this.blocks, position.x, position.z, at.y + 1.5 * radius);
      if (Math.abs(ground - at.y) < 1.5 * radius) position.y = ground;
      this.vertex({ position, colour, about: [across, along, time, +(shape === "dot")] });
    }
    this.close();
  }
}

const REACH = 90; // seconds either side of the playhead that show, however long the take is
const SPARE = 20; // seconds more that are built, so that it is seldom built again
const PRINT = screenColour("#6b4630");

/** A line on the ground with its marks: the take's route, or one that is being drawn. */
export class Trail extends Group {
  readonly now = { value: 0 };
  readonly strength = { value: 1 };
  /** The start and end of the selected path. */
  readonly picked = { value: new Vector2(-1, -1) };
  private readonly ribbon = this.layer(ribbon, ORDER.path);
  private readonly marks = this.layer(marks, ORDER.path + 0.1);
  private sketched: RibbonPoint[] = [];
  private built: { take: State; about: number } | null = null;

  showRoute(take: State, now: number): void {
    this.now.value = now;
    if (take === this.built?.take && Math.abs(now - this.built.about) < SPARE) return;
    this.built = { take, about: now };
    const [from, to] = [now - REACH - SPARE, now + REACH + SPARE];
    const [ribbons, marks] = [new Ribbons(), new Marks(take.blocks)];
    if (take.paths.length) {
      addRoute(ribbons, take, from, to);
      addMarks(marks, take, from, to);
    }
    this.fill(ribbons, marks);
  }

  /** Has the route built again, as when the ground under it has arrived. */
  forget(): void {
    this.built = null;
  }

  /** Shows a line being drawn. Returns points that bound the part that has changed. */
  showSketch(sketch: Sketch | null, blocks: readonly BlockSpec[]): Vector3[] {
    const [ribbons, marks] = [new Ribbons(), new Marks(blocks)];
    const line =
      sketch?.points.map((point, index) => ({
        point: new Vector3(...point),
        time: 0,
        activity: sketch.activities[index],
      })) ?? [];
    ribbons.add(line);
    line.forEach(({ point, activity }, index) => {
      const isEvent = !isMoving(activity) || activity === "jump";
      if (index && !(isEvent && activity !== line[index - 1].activity)) return;
      marks.add("dot", point, 0, 0, colourOf(activity));
    });
    this.fill(ribbons, marks);
    const changed = difference(this.sketched, line);
    this.sketched = line;
    return changed.isEmpty()
      ? []
      : boxCorners(changed.expandByScalar(0.4 * sharedUniforms.unit.value));
  }

  private fill(ribbons: Ribbons, marks: Marks): void {
    for (const [mesh, quads] of [
      [this.ribbon, ribbons],
      [this.marks, marks],
    ] as const) {
      mesh.geometry.dispose();
      mesh.geometry = quads.geometry();
      mesh.visible = mesh.geometry.hasAttribute("position");
    }
  }

  private layer(source: string, order: number): Mesh {
    const uniforms = { now: this.now, strength: this.strength, picked: this.picked };
    const settings = { ...ALPHA_BLEND, side: DoubleSide, defines: { REACH: REACH.toFixed(1) } };
    const mesh = new Mesh(new BufferGeometry(), shader(trail + source, uniforms, settings));
    Object.assign(mesh, { renderOrder: order, frustumCulled: false, visible: false });
    this.add(mesh);
    return mesh;
  }
}

/** The ground under the part of the route that shows at a time. */
export function routeAbout({ route }: State, now: number, reach = REACH): Vector3[] {
  const [first, last] = [now - reach, now + reach].map((time) => sampleAt(route, time));
  return Array.from({ length: last - first + 1 }, (_, index) => pointOf(route, first + index));
}

/** The bounding box of two lines, from the last point that they share. */
function difference(old: RibbonPoint[], line: RibbonPoint[]): Box3 {
  const isSame = (at: number) =>
    old[at].activity === line[at].activity && old[at].point.equals(line[at].point);
  let same = 0;
  while (same < Math.min(old.length, line.length) && isSame(same)) same++;
  if (same === old.length && same === line.length) return new Box3();
  const rest = [old, line].flatMap((each) => each.slice(Math.max(same - 2, 0)));
  return new Box3().setFromPoints(rest.map(({ point }) => point));
}

function sampleAt(route: Route, time: number): number {
  return Math.max(Math.min(Math.round(time / route.step), route.headings.length - 1), 0);
}

function pointOf(route: Route, sample: number): Vector3 {
  return new Vector3().fromArray(route.points, 3 * sample);
}

function addRoute(ribbons: Ribbons, { route, gaits, cuts }: State, from: number, to: number): void {
  const [first, last] = [sampleAt(route, from), sampleAt(route, to)];
  // Samples' times are rounded, so the one nearest a cut may be on either side of it.
  const gaps = new Set(cuts.map((time) => sampleAt(route, time)));
  let along = 0;
  for (let sample = 1; sample <= first; sample++) {
    along +=
      pointOf(route, sample).distanceTo(pointOf(route, sample - 1)) / sharedUniforms.unit.value;
  }
  let [line, span] = [[] as RibbonPoint[], 0];
  for (let sample = first; sample <= last; sample++) {
    if (gaps.has(sample)) {
      ribbons.add(line, along % 8);
      [line, along] = [[], 0];
      continue;
    }
    const time = sample * route.step;
    while (span < gaits.length - 1 && gaits[span].end <= time) span++;
    const point = pointOf(route, sample);
    point.y += route.lifts[sample];
    line.push({ point, time, activity: gaits[span]?.name ?? "stand" });
  }
  ribbons.add(line, along % 8);
}

function addMarks(marks: Marks, take: State, from: number, to: number): void {
  const { route } = take;
  take.prints.forEach((prints, leg) => {
    for (let stance = 0; 3 * stance < prints.length; stance++) {
      const time = take.stances[leg][2 * stance];
      if (time < from || time > to) continue;
      const heading = route.headings[sampleAt(route, time + route.step)];
      marks.add("paw", new Vector3().fromArray(prints, 3 * stance), heading, time, PRINT);
    }
  });
  for (const { name, start, end } of take.gaits) {
    if (isMoving(name) || end < from || start > to) continue;
    const middle = (start + end) / 2;
    marks.add("dot", pointOf(route, sampleAt(route, middle)), 0, middle, colourOf(name));
  }
}
