import { Ray, Vector3, Vector4 } from "three";
import { dampFactor } from "../lib/math";
import type { GroundSurface } from "./groundSurface";
import { sharedUniforms } from "./render/materials";
import { UP } from "./terrain";

// Lengths are hip heights, and heights are from the ground under the focus.
const KEPT = 0.35; // nothing lower is cut, so there is always a floor to draw on
const SEEN = 0.7; // the height that must be in sight
const HEADROOM = 5; // anything lower overhead is furniture, and not a ceiling
const SMALLEST_HOLE = 3; // radius
const DOORWAY = 1.8; // metres that are headroom for an animal of any size
const SECTION = 0.88; // the share of a room's height that is left when its ceiling is cut off
const AROUND = 4; // the radius of the floor that is looked at, to tell a wall from a pillar
const HOLE = { pillar: 0.08, wall: 0.42 }; // radii, as shares of the camera's distance
const LINGER = 0.7; // seconds for which a cut stays, so that railings do not make it flicker
const NO_SECTION = 1e30; // metres; a shader cannot be given Infinity

/**
 * Cuts away the parts of a ground that hide a focus: the animal, or the tip of a line being drawn.
 * A section takes off the ceiling and all above it. A hole along the line of sight takes the rest.
 */
export class Cutaway {
  /** For ground.glsl, whose `is_cut` must agree with `removes`. */
  readonly uniforms = {
    /** The focus, and the hole's radius there. */
    hole: { value: new Vector4() },
    /** The heights of the hole's foot and of the section, and how far the hole ends from the focus. */
    cut: { value: new Vector3(0, NO_SECTION, 0) },
  };
  private readonly clearFor = { section: Infinity, hole: Infinity }; // seconds since each was needed
  private isWall = false;

  /** Moves on by some seconds. `foot` is the ground under the focus. Returns whether it changed. */
  advance(ground: GroundSurface, eye: Vector3, foot: Vector3, seconds: number): boolean {
    const [hole, cut] = [this.uniforms.hole.value, this.uniforms.cut.value];
    const [unit, clearFor] = [sharedUniforms.unit.value, this.clearFor];
    const before = [...hole, ...cut];
    const focus = foot.clone().setY(foot.y + SEEN * unit);
    const distance = eye.distanceTo(focus);
    const hiding = ground
      .hits(new Ray(focus).lookAt(eye), distance)
      .filter(({ point }) => point.y > foot.y + KEPT * unit);

    const ceiling = ceilingOver(ground, foot);
    const section = foot.y + SECTION * (ceiling - foot.y);
    const isOver = eye.y > section && (hiding.length > 0 || cut.y < NO_SECTION);
    clearFor.section = isOver ? 0 : clearFor.section + seconds;
    if (isOver && Math.abs(section - cut.y) > 0.2 * unit) cut.y = section;
    // A section that the focus has climbed up to goes at once, or it would hide the next step.
    else if (clearFor.section > LINGER || cut.y < foot.y + 2 * unit) cut.y = NO_SECTION;

    const first = hiding.find(({ point }) => point.y < cut.y);
    clearFor.hole = first ? 0 : clearFor.hole + seconds;
    if (!hole.w) this.isWall = false;
    this.isWall ||= !!first && hiddenShare(ground, foot, eye.clone().sub(focus)) > 0.6;
    const share = this.isWall ? HOLE.wall : HOLE.pillar;
    const wanted = clearFor.hole < LINGER ? Math.max(SMALLEST_HOLE * unit, share * distance) : 0;
    const radius = wanted + (hole.w - wanted) * (1 - dampFactor(seconds, 0.05));
    hole.w = Math.abs(radius - wanted) < 0.05 * unit ? wanted : radius;
    if (hole.w) {
      hole.set(focus.x, focus.y, focus.z, hole.w);
      cut.x = foot.y + KEPT * unit;
      // Ending halfway to what is in the way spares the things that stand round the focus.
      if (first) cut.z = first.distance / 2;
    }
    return [...hole, ...cut].some((value, n) => Math.abs(value - before[n]) > 1e-4 * unit);
  }

  removes(point: Vector3, eye: Vector3): boolean {
    const [hole, cut] = [this.uniforms.hole.value, this.uniforms.cut.value];
    if (point.y > cut.y) return true;
    const [sight, arm] = [eye.clone().sub(hole), point.clone().sub(hole)];
    const along = arm.dot(sight) / sight.length();
    const aside = arm.projectOnPlane(sight).length();
    return point.y > cut.x && along > cut.z && aside < hole.w * (1 - along / sight.length());
  }
}

/** How much of the space round a point of the ground is hidden from a camera at an offset. */
export function hiddenShare(ground: GroundSurface, foot: Vector3, offset: Vector3): number {
  const [unit, way] = [sharedUniforms.unit.value, offset.clone().normalize()];
  const turns = [0, 1, 2, 3, 4, 5, 6, 7];
  const hidden = turns.filter((turn) => {
    const arm = new Vector3(AROUND, SEEN, 0).applyAxisAngle(UP, (turn * Math.PI) / 4);
    return ground.hits(new Ray(arm.multiplyScalar(unit).add(foot), way), offset.length()).length;
  });
  return hidden.length / turns.length;
}

/** The height of the ceiling over a point of the ground, or Infinity. */
function ceilingOver(ground: GroundSurface, { x, y, z }: Vector3): number {
  return ground.above(x, z, y + Math.min(HEADROOM * sharedUniforms.unit.value, DOORWAY));
}
