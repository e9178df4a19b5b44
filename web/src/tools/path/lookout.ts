/**
 * Looks ahead of a steered point, to keep it out of walls and back from drops. The planner would not
 * follow it through one, and the animal would be left behind.
 */

import { add, clamp, DEGREE, rotateY } from "../../lib/math";
import type { Animal, BlockSpec, Vec3 } from "../../net/protocol";
import type { GroundSurface } from "../../viewport/groundSurface";
import { blockHeightAt } from "../../viewport/terrain";

// Lengths are hip heights.
const PROBE = 0.2; // between the places that are looked at
const CRACK = 0.25; // the widest that is bridged
const LIP = 0.8; // by which a top may overhang its base, and still be jumped onto
const BROAD = 1.5; // within which a face is met on a flank too, unless it is a leg or a pole
const PAST = 1.5; // by which a swerve must get beyond what is in the way
const RISER = 0.3; // the lowest that slows the animal by itself
const STEEP = [0.25, 0.6]; // the grades over which low stairs and slopes come to slow it as much
const SWERVES = [8, 16, 25, 35, 50].map((degrees) => degrees * DEGREE);

export type Obstacle = "wall" | "edge";
type Build = Pick<Animal, "hip_height" | "highest_edge" | "highest_step" | "headroom" | "flank">;

export class Lookout {
  private side = 1; // of the last swerve, which is tried first so that it does not dither

  constructor(
    private readonly build: Build,
    private readonly blocks: readonly BlockSpec[],
    private readonly ground: GroundSurface | null,
  ) {}

  /** The heading nearest to `wanted` that is clear for `sight` metres, or else what is in the way. */
  steer(from: Vec3, wanted: number, sight: number): number | Obstacle {
    const met = this.firstObstacle(from, wanted, sight);
    if (!met) return wanted;
    for (const swerve of SWERVES) {
      // A wall that is met head on is no further off this way, so it stops the animal.
      const far = met.way / Math.cos(swerve) + PAST * this.build.hip_height;
      for (const side of [this.side, -this.side]) {
        if (this.firstObstacle(from, wanted + side * swerve, Math.max(far, sight))) continue;
        this.side = side;
        return wanted + side * swerve;
      }
    }
    return met.kind;
  }

  /** From 0 to 1, how much the way ahead is like a flight of stairs. What is jumped is level. */
  steepness(start: Vec3, heading: number, sight: number): number {
    const { hip_height, highest_step } = this.build;
    let [here, climb] = [start, 0];
    for (let way = 0; way < sight; way += PROBE * hip_height) {
      const [x, level, z] = ahead(here, heading, PROBE * hip_height);
      const height = this.step(here, x, z);
      if (typeof height !== "number") break;
      const rise = Math.abs(height - level) > highest_step ? 0 : height - level;
      if (Math.abs(rise) > RISER * hip_height) return 1;
      [here, climb] = [[x, height, z], climb + rise];
    }
    return clamp((Math.abs(climb) / sight - STEEP[0]) / (STEEP[1] - STEEP[0]), 0, 1);
  }

  /** The height of the ground after a short step, or what stops that step. */
  step(from: Vec3, x: number, z: number): number | Obstacle {
    const { hip_height, highest_edge, headroom } = this.build;
    const [level, heading] = [from[1], Math.atan2(x - from[0], z - from[2])];
    let reach = level + headroom;
    if (this.isCrossed(from, x, z, headroom)) {
      if (this.isWall(from, x, z)) return "wall";
      // The planner goes round a table's leg by itself.
      if (this.isBroad(from, heading)) {
        const [backX, , backZ] = ahead(from, heading, -LIP * hip_height);
        const top = this.heightAt(x, z, level + highest_edge);
        if (top < reach || (this.ground?.above(backX, backZ, reach) ?? Infinity) < top)
          return "wall";
        reach = level + highest_edge;
      }
    }
    let height = this.heightAt(x, z, reach);
    if (height < level - headroom) {
      const [overX, , overZ] = ahead([x, level, z], heading, CRACK * hip_height);
      height = Math.max(height, this.heightAt(overX, overZ, reach));
    }
    return Math.abs(height - level) > highest_edge ? "edge" : height;
  }

  /** The height of the first surface at or under a level. */
  heightAt(x: number, z: number, level: number): number {
    return Math.max(this.ground?.below(x, z, level) ?? 0, blockHeightAt(this.blocks, x, z));
  }

  private firstObstacle(start: Vec3, heading: number, sight: number) {
    const { hip_height, flank } = this.build;
    const probe = PROBE * hip_height;
    // The flanks spread from the start, so that an animal which is against a wall can leave it.
    const spread = (way: number) => flank * Math.min(way / hip_height, 1);
    let here = start;
    for (let way = 0; way < sight; way += probe) {
      const [x, , z] = ahead(here, heading, probe);
      const height = this.step(here, x, z);
      if (typeof height !== "number") return { way, kind: height };
      for (const side of [-1, 1]) {
        const [toX, , toZ] = ahead(here, heading, probe, side * spread(way + probe));
        if (this.isWall(ahead(here, heading, 0, side * spread(way)), toX, toZ))
          return { way, kind: "wall" as const };
      }
      here = [x, height, z];
    }
    return null;
  }

  /** Whether a step meets something that can be neither passed under nor jumped onto. */
  private isWall(from: Vec3, x: number, z: number): boolean {
    const { headroom, highest_edge } = this.build;
    const heights = [headroom, Math.max(headroom, highest_edge)];
    return heights.every((height) => this.isCrossed(from, x, z, height));
  }

  private isBroad(from: Vec3, heading: number): boolean {
    const { hip_height, flank, headroom } = this.build;
    return [-flank, flank].some((aside) => {
      const [x, , z] = ahead(from, heading, BROAD * hip_height, aside);
      return this.isCrossed(ahead(from, heading, -flank, aside), x, z, headroom);
    });
  }

  /** Whether the mesh lies across a level line, which is `height` over the ground at its start. */
  private isCrossed([fromX, level, fromZ]: Vec3, x: number, z: number, height: number): boolean {
    return !!this.ground?.separates([fromX, level + height, fromZ], [x, level + height, z]);
  }
}

function ahead(from: Vec3, heading: number, way: number, aside = 0): Vec3 {
  return add(from, rotateY([aside, 0, way], heading));
}
