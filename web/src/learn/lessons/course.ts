import type { Goal } from "../../net/protocol";

/** The part of the take that a task is acted over. */
export interface Over {
  go: string;
  /** What to do if the take has no such part. */
  missing: string;
  /** Whether such a part is made with the Draw tool. */
  drawn?: boolean;
  /** Whether recording at the take's end goes back to its start, and so finds the part anyway. */
  startsOver?: boolean;
}

export interface Task {
  goal: Goal["name"];
  label: string;
  /** What to do. Words between stars name a control. */
  how: string;
  /** Whether it is done with the Draw tool. */
  drawn?: boolean;
  over?: Over;
  /** Whether the stage marks where the path should end. */
  marked?: boolean;
}

export interface Lesson {
  title: string;
  tasks: Task[];
  praise: string;
}

const WALK = {
  startsOver: true,
  drawn: true,
  go: "Go to the walk",
  missing: "With *Draw*, make a slow path to act over.",
};
const STOP = "With *Draw*, end a path in the ring, facing the bird.";
const REAR = "Pick *Back*. Press and hold, then move well up and stay there.";

export const NO_BIRD = "This room has no bird. Pick *Room* and add the post.";
export const ON_A_GROUND = "A ground has no bird. Press *New* to go back to the playroom.";

export const LESSONS: Lesson[] = [
  {
    title: "Three gaits",
    tasks: [
      {
        goal: "walk",
        label: "Walk",
        how: "Drag slowly on the floor, so that the line is blue.",
        drawn: true,
      },
      {
        goal: "trot",
        label: "Trot",
        how: "Draw on, a little faster, and keep the line yellow.",
        drawn: true,
      },
      {
        goal: "gallop",
        label: "Gallop",
        how: "Now a long, fast sweep, so that it turns red.",
        drawn: true,
      },
    ],
    praise: "Your hand sets the pace, and the legs follow.",
  },
  {
    title: "A jump",
    tasks: [
      {
        goal: "jump",
        label: "Add a jump",
        how: "Click a straight part of the path, and choose *Jump*.",
        drawn: true,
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
      { goal: "near", label: "Stop by the bird", how: STOP, drawn: true, marked: true },
      {
        goal: "hit",
        label: "Hit it with a front paw",
        how: "Pick *Paw*. Press and hold, then swing the paw through the bird.",
        over: { go: "Go to the stop", missing: STOP, drawn: true },
        marked: true,
      },
    ],
    praise: "The bird swings just as hard as you hit it.",
  },
  {
    title: "On hind legs",
    tasks: [
      {
        goal: "rear",
        label: "Rear up",
        how: REAR,
        over: { go: "Go to the end first", missing: REAR },
      },
      {
        goal: "swipe",
        label: "Swipe at the air",
        how: "Pick *Paw*. While the chest is up, press and hold, and swipe.",
        over: { go: "Go to where it rears", missing: REAR },
      },
    ],
    praise: "Layers add up: one holds it up while another swipes.",
  },
];
