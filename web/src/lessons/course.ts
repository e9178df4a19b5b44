import type { Goal } from "../protocol";

export interface Task {
  goal: Goal["name"];
  label: string;
  /** What to do. Words between stars name a control. */
  how: string;
  /** For a task that is acted over part of the take: the way there, and what to do if it has none. */
  over?: { go: string; missing: string };
  /** Where a path should end is marked on the stage. */
  marked?: boolean;
}

export interface Lesson {
  title: string;
  tasks: Task[];
  praise: string;
}

const WALK = { go: "Go to the walk", missing: "Pick *Draw* and draw a slow path to act over." };
const STOP = "Pick *Draw*, and draw a path that ends in the ring, facing the bird.";
const REAR =
  "Pick *Back*. Press and hold on the stage, and after the count move up and stay there.";

export const NO_BIRD = "This room has no bird. Pick *Room* and add the post.";

export const LESSONS: Lesson[] = [
  {
    title: "Three gaits",
    tasks: [
      { goal: "walk", label: "Walk", how: "Drag slowly on the floor, so that the line is blue." },
      { goal: "trot", label: "Trot", how: "Draw on, a little faster, and keep the line yellow." },
      { goal: "gallop", label: "Gallop", how: "Now one long, fast sweep, until the line is red." },
    ],
    praise: "Your hand sets the pace, and the legs follow.",
  },
  {
    title: "A jump",
    tasks: [
      {
        goal: "jump",
        label: "Add a jump",
        how: "Click the path and choose *Jump*, or press *J* while you draw.",
      },
    ],
    praise: "Drag the jump’s handle to change its height.",
  },
  {
    title: "A happy walk",
    tasks: [
      {
        goal: "tail",
        label: "Wag the tail",
        how: "Pick *Tail*. Press and hold on the stage, wag after the count, then let go.",
        over: WALK,
      },
      {
        goal: "head",
        label: "Look about",
        how: "Pick *Head*. Press and hold, and look about as it walks.",
        over: WALK,
      },
      {
        goal: "mood",
        label: "Put a spring in its step",
        how: "Pick *Draw*, click the path and choose *Happy*. Or act a sway with *Body*.",
        over: WALK,
      },
    ],
    praise: "Each part is a layer of its own in the timeline.",
  },
  {
    title: "Swat the bird",
    tasks: [
      { goal: "near", label: "Stop by the bird", how: STOP, marked: true },
      {
        goal: "hit",
        label: "Hit it with a front paw",
        how: "Pick *Paw*. Press and hold, and after the count swing the paw through the bird.",
        over: { go: "Go to the stop", missing: STOP },
        marked: true,
      },
    ],
    praise: "Got it! The bird swings just as you hit it.",
  },
  {
    title: "On hind legs",
    tasks: [
      {
        goal: "rear",
        label: "Rear up",
        how: REAR,
        over: { go: "Go to the stop", missing: REAR },
      },
      {
        goal: "swipe",
        label: "Swipe at the air",
        how: "Pick *Paw*. While the chest is up, press and hold, and swipe.",
        over: { go: "Go to the rear", missing: REAR },
      },
    ],
    praise: "Layers add up: one holds it up while another swipes.",
  },
];
