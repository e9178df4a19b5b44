import { clamp } from "../core/numbers";
import { lerp } from "../core/vectors";
import type { Route, Vec3 } from "../protocol";
import type { Point, View } from "../view/view";

const MAX_HIT_TESTS = 2500; // points that are tested against the pointer

function pointOf(route: Route, index: number): Vec3 {
  const first = 3 * clamp(index, 0, route.headings.length - 1);
  return [route.points[first], route.points[first + 1], route.points[first + 2]];
}

/** The ground under the animal at a time. */
export function routeAt(route: Route, seconds: number): Vec3 {
  const index = seconds / route.step;
  const low = Math.floor(index);
  return lerp(pointOf(route, low), pointOf(route, low + 1), index - low);
}

/** When the route passes within some pixels of a point. Of two passes, the nearer to `near`. */
export function timeUnder(
  stage: View,
  route: Route,
  at: Point,
  within: number,
  near = 0,
): number | null {
  const count = route.headings.length;
  const stride = Math.ceil(count / MAX_HIT_TESTS);
  let best: { cost: number; seconds: number } | null = null;
  let from = stage.project(pointOf(route, 0));
  for (let index = stride; index < count; index += stride) {
    const to = stage.project(pointOf(route, index));
    if (from && to) {
      const [dx, dy] = [to.x - from.x, to.y - from.y];
      const along = ((at.x - from.x) * dx + (at.y - from.y) * dy) / (dx * dx + dy * dy || 1);
      const share = clamp(along, 0, 1);
      const gap = Math.hypot(from.x + share * dx - at.x, from.y + share * dy - at.y);
      const seconds = (index - stride * (1 - share)) * route.step;
      const cost = gap + Math.min(0.2 * Math.abs(seconds - near), 3);
      if (gap < within && cost < (best?.cost ?? Infinity)) best = { cost, seconds };
    }
    from = to;
  }
  return best?.seconds ?? null;
}
