import type { ExportOrder } from "../protocol";
import { BRACKETS, CUBE, FILM, GLOBE, JOINTS, PAD, REPEAT, STRIP, TAKE } from "./icons";

/** Pictures are 16:9, so a size is given by its height. `usual` is what is chosen at first. */
interface Setting {
  options: number[];
  usual: number;
}

export interface Format {
  format: ExportOrder["format"];
  name: string;
  purpose: string;
  icon: string;
  height?: Setting;
  fps?: Setting;
  /** Whether it is for a game, which may move the animal itself. */
  travels?: boolean;
}

// The usual ones finish soon with no graphics card.
const VIDEO = {
  height: { options: [360, 540, 720, 1080], usual: 540 },
  fps: { options: [24, 30, 60], usual: 30 },
};
const KEYS = { fps: { options: [24, 30, 60, 120], usual: 60 } };

const CLIPS = { fps: { options: [30, 60], usual: 60 }, travels: true };

export const FORMATS: [Format, ...Format[]] = [
  { format: "mp4", name: "MP4 video", purpose: "Plays anywhere", icon: FILM, ...VIDEO },
  {
    format: "glb",
    name: "GLB model",
    purpose: "For game engines and Blender",
    icon: CUBE,
    ...KEYS,
  },
  {
    format: "clips",
    name: "Game clips",
    purpose: "Gaits, turns, jumps and rests",
    icon: PAD,
    ...CLIPS,
  },
  {
    format: "loop",
    name: "Game loop",
    purpose: "Part of this take, seamless",
    icon: BRACKETS,
    ...CLIPS,
  },
  { format: "webm", name: "WebM video", purpose: "For web pages", icon: GLOBE, ...VIDEO },
  { format: "bvh", name: "BVH motion", purpose: "Just the moving skeleton", icon: JOINTS, ...KEYS },
  {
    format: "gif",
    name: "GIF",
    purpose: "Loops in chats and slides",
    icon: REPEAT,
    height: { options: [180, 270, 360], usual: 270 },
    fps: { options: [10, 20, 25], usual: 20 },
  },
  { format: "purr", name: "Purrform take", purpose: "A copy that can be edited", icon: TAKE },
  { format: "png", name: "PNG strip", purpose: "Poses and footfalls at a glance", icon: STRIP },
];

export function sizeOf(height: number): [number, number] {
  return [Math.round((height * 16) / 9), height];
}
