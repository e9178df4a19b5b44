import { useEffect, useRef } from "preact/hooks";
import { state } from "../core/store";
import type { Vec3 } from "../protocol";
import { uiScale } from "../ui/size";
import { type Point, view } from "../view/view";
import { goals } from "./progress";

const MARGIN = 36; // px kept clear round what must be seen
const FOOT = 60; // px left for the bar at the foot of the stage
const BESIDE = 440; // px left for the camera's bar

/** A ref for the card. While `active`, it slides aside rather than hide the bird. */
export function useAvoidBird(active: boolean) {
  const card = useRef<HTMLElement>(null);
  const stage = view.value;
  useEffect(() => {
    const element = card.current;
    if (!active || !stage || !element) return undefined;
    const stop = stage.onDrawn(() => {
      const { offsetWidth: width, offsetHeight: height } = element;
      const drop = (element.parentElement?.clientHeight ?? 0) - height - FOOT;
      const places = [
        { x: 0, y: 0 },
        { x: 0, y: drop },
      ];
      const scale = uiScale.value; // the card has pixels of its own
      if (stage.canvas.clientWidth / scale > 2 * width + BESIDE)
        places.push({ x: width + MARGIN, y: 0 });
      const seen = sights().flatMap((point) => stage.project(point) ?? []);
      const hides = (place: Point) =>
        seen.some(
          ({ x, y }) => covers(place.x, width, x / scale) && covers(place.y, height, y / scale),
        );
      const { x, y } = places.find((place) => !hides(place)) ?? places[0];
      element.style.transform = `translate(${x}px, ${y}px)`;
    });
    return () => {
      stop();
      element.style.transform = "";
    };
  }, [active, stage]);
  return card;
}

function covers(start: number, length: number, at: number): boolean {
  return at > start && at < start + length + MARGIN;
}

/** The bird at rest, and the place to stop. */
function sights(): Vec3[] {
  const post = state.value?.post;
  if (!post) return [];
  const { x, z, heading, arm, height, string } = post;
  const bird: Vec3 = [x + arm * Math.sin(heading), height - string, z + arm * Math.cos(heading)];
  return [bird, ...(goals.value ?? []).flatMap((goal) => (goal.spot ? [goal.spot] : []))];
}
