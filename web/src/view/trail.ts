import { Box3, BufferGeometry, DoubleSide, Group, Mesh, Vector2, Vector3 } from "three";
import type { BlockSpec, Route, State } from "../protocol";
import { boxCorners } from "./ground";
import { ALPHA_BLEND, ORDER, screenColour, shader, sharedUniforms } from "./light";
import marks from "./shaders/marks.glsl?raw";
import ribbon from "./shaders/ribbon.glsl?raw";
import trail from "./shaders/trail.glsl?raw";
import { colourOf, isMoving, Marks, type RibbonPoint, Ribbons } from "./strips";
import type { Sketch } from "./view";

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

  /** Returns points about the part that has changed. */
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

/** A box about two lines, from the last point that they share. */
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
