// Written by tools/protocol.py from src/purrform/studio/messages, which gives the units.

export type Vec3 = [number, number, number];

export type Quat = [number, number, number, number];

export type Leg = "LH" | "LF" | "RH" | "RF";

export type Join = "blend" | "extend" | "separate";

export type Part = "head" | "tail" | "back" | "body" | "LH" | "LF" | "RH" | "RF";

export type Limb = "spine" | "head" | "tail" | "LH" | "LF" | "RH" | "RF";

export type WandKind = "phone" | "headset" | "gamepad" | "tracker";

export type Sample = [number, number, number, number, number, number, number];

export type Edit = BendPath | EditPath | ForceGait | RemovePath | AddJump | EditJump | RemoveJump | AddAction | EditAction | RemoveAction | AddMark | EditMark | RemoveMark | AddLook | EditLook | RemoveLook | SetEnds | AddBlock | EditBlock | RemoveBlock | SetPost | EditGround | RemoveGround | EditLayer | RemoveLayer | EditClip | RemoveClip;

export type Request = Change | Release | Step | Begin | Wand | End | Look | Attend;

export type Reply = Animal | Compiling | Done | ExportStatus | FileStatus | Frame | Goals | Problem | Relayed | Rigging | SpritesStatus | Starting | State | TrackerStatus;

/** Acting with a tool from `start`, while the take plays at `rate`. A rehearsal is not kept. */
export interface ActStroke {
  kind: "rehearse" | "record";
  tool: string;
  leg: Leg | null;
  joint: string | null;
  start: number;
  rate: number;
  until?: number | null;
  wraps?: boolean;
  replaces?: number | null;
}

export interface ActionInfo {
  name: string;
  group: "rest" | "feed" | "express" | "fight" | "own";
}

export interface ActionState {
  id: number;
  name: string;
  time: number;
  duration: number;
  over: boolean;
  position: Vec3;
}

export interface AddAction {
  op: "add_action";
  name: string;
  time: number;
}

export interface AddBlock {
  op: "add_block";
  spec: BlockSpec;
}

export interface AddJump {
  op: "add_jump";
  time: number;
}

export interface AddLook {
  op: "add_look";
  target: PointTarget | PropTarget | BlockTarget;
  start: number;
  end: number;
}

/** Pin the place that is reached at `time`: to that time, or else to `due`. */
export interface AddMark {
  op: "add_mark";
  time: number;
  due?: number | null;
}

/** The take's animal. Its `key` changes when the animal does. */
export interface Animal {
  type: "animal";
  key: string;
  model: string;
  name: string;
  is_own: boolean;
  notes: Array<string>;
  remedies: Array<Remedy>;
  doubts: Array<Limb>;
  lacks: Record<string, string>;
  preset: string | null;
  likeness: string;
  presets: Array<string>;
  hip_height: number;
  joints: Array<JointInfo>;
  fitted: FittedJoints | null;
  grips: Record<string, number>;
  gaits: Array<GaitInfo>;
  gears: [Gear, Gear, Gear];
  highest_edge: number;
  highest_step: number;
  headroom: number;
  flank: number;
  jumps: boolean;
  styles: Record<string, StyleSpec>;
  actions: Array<ActionInfo>;
  animations: Animations;
  clips: Array<string>;
}

/** With `resize`, the room, the paths and their timing keep in proportion to the animal. `discard` allows edits to the animal's map, or joints that were moved, to be lost. */
export interface AnimalOrder {
  resize: boolean;
  discard?: boolean;
  change: UseCat | SetHeight | SetPreset | PinPart | FindAgain | MoveJoints | ResetJoints;
}

/** An artist's clips that an animal could use as gaits and actions. */
export interface Animations {
  own: number;
  file: string | null;
  in_use: boolean;
}

/** A page's status. One that `claims` the wands, as when it gets the focus, is sent them. */
export interface Attend {
  type: "attend";
  claims: boolean;
  status: WandStatus;
}

/** Open a stroke, which gathers wand samples until it ends or its page goes away. */
export interface Begin {
  type: "begin";
  stroke: PathStroke | ActStroke;
}

/** Pull the point that is nearest to `along` to a place. The path keeps its speed. */
export interface BendPath {
  op: "bend_path";
  path: number;
  along: number;
  x: number;
  z: number;
}

export interface BirdPose {
  position: Vec3;
  rotation: Quat;
  lean: Quat;
  bends: Array<number>;
}

export interface BlockSpec {
  x: number;
  z: number;
  length: number;
  width: number;
  height: number;
  far_height: number | null;
  heading: number;
}

export interface BlockTarget {
  kind: "block";
  block: number;
}

/** Something that can be opened. */
export interface Card {
  key: string;
  name: string;
  about?: string | null;
  when?: number | null;
  duration?: number | null;
}

/** An edit. A preview of one is shown in place of the page's last, until a Release. */
export interface Change {
  type: "change" | "preview";
  id: number;
  edit: Edit;
}

export interface ClipState {
  id: number;
  start: number;
  duration: number;
  length: number;
  trim: [number, number];
  speed: number;
  loops: number;
  gain: number;
  smoothing: number;
  hold: boolean;
  stands: boolean;
  sketch: Array<number>;
}

/** The engine works, but slowly, until it has been compiled. */
export interface Compiling {
  type: "compiling";
  share: number | null;
}

/** How to read a curve that is uploaded. */
export interface CurveOrder {
  scale?: number | null;
  up?: "y" | "z" | null;
  speed?: number;
}

/** Sent after the State that the request led to. `time` is where the change can be seen. */
export interface Done {
  type: "done";
  id: number;
  time?: number | null;
  added?: number | null;
  note?: string | null;
}

/** The answer to an Exchange. `status` is null while the studio has no page open. */
export interface Echo {
  name: string;
  status: WandStatus | null;
}

/** Make it start at `time`, or else put it at the place that is now reached at `spot`. */
export interface EditAction {
  op: "edit_action";
  action: number;
  name?: string | null;
  time?: number | null;
  spot?: number | null;
  duration?: number | null;
}

export interface EditBlock {
  op: "edit_block";
  block: number;
  spec: BlockSpec;
}

/** `trim` is in seconds of the clip's recording. To trim its head in place, move `start` too. */
export interface EditClip {
  op: "edit_clip";
  clip: number;
  start?: number | null;
  trim?: [number, number] | null;
  speed?: number | null;
  loops?: number | null;
  gain?: number | null;
  smoothing?: number | null;
  hold?: boolean | null;
  stands?: boolean | null;
}

export interface EditGround {
  op: "edit_ground";
  scale?: number | null;
  up?: "y" | "z" | null;
}

export interface EditJump {
  op: "edit_jump";
  jump: number;
  height?: number | null;
  time?: number | null;
}

export interface EditLayer {
  op: "edit_layer";
  layer: number;
  name?: string | null;
  weight?: number | null;
  mute?: boolean | null;
  solo?: boolean | null;
}

export interface EditLook {
  op: "edit_look";
  look: number;
  target?: PointTarget | PropTarget | BlockTarget | null;
  start?: number | null;
  end?: number | null;
}

/** `spot` moves it to the place that is now reached at that time. */
export interface EditMark {
  op: "edit_mark";
  mark: number;
  due?: number | null;
  spot?: number | null;
}

export interface EditPath {
  op: "edit_path";
  path: number;
  speed?: number | null;
  style?: StyleSpec | null;
  join?: Join | null;
}

export interface End {
  type: "end";
  id: number;
  keep: boolean;
}

/** `command` is the id of one in the status. A phone that is `leaving` is lost at once. */
export interface Exchange {
  readings: Array<Reading>;
  command?: string | null;
  leaving?: boolean;
}

/** The page makes up a `ticket`, by which it knows the export for its own. */
export interface ExportOrder {
  ticket: string;
  format: "glb" | "fbx" | "bvh" | "mp4" | "webm" | "gif" | "png" | "purr" | "clips" | "loop";
  fps?: number | null;
  size?: [number, number] | null;
  in_place?: boolean;
  span?: [number, number] | null;
  only?: Array<string> | null;
  footfalls?: boolean;
  model?: "glb" | "fbx" | "html";
}

/** The latest export. There is one at a time. */
export interface ExportStatus {
  type: "export";
  ticket: string;
  file: string;
  phase?: "working" | "done" | "failed" | "cancelled";
  progress?: number | null;
  left?: number | null;
  notes?: Array<string>;
  remedies?: Array<Remedy>;
}

/** The open take. `serial` changes when another takes its place. */
export interface FileStatus {
  type: "file";
  serial: number;
  name: string | null;
  place: string | null;
  folder: string;
  unsaved: boolean;
  offer: Card | null;
  unreadable: string | null;
  trouble: string | null;
}

/** Facing the other way, or else afresh, with no corrections. */
export interface FindAgain {
  op: "turn" | "forget";
}

export interface FittedJoint {
  name: string;
  label: string;
  position: Vec3;
  parent: number;
  twin: number;
  limb: Limb;
  is_tip: boolean;
}

/** The joints that Purrform gave a bare mesh, in the pose in which that was modelled. The axes are the animal's left, up and forward. The box round the mesh has its middle at the origin, and its longest side is 1. */
export interface FittedJoints {
  mesh: string;
  joints: Array<FittedJoint>;
  are_moved: boolean;
}

/** Force a gait on a whole path, or on a span of the take, which may run over several paths. Null leaves it to the speed. */
export interface ForceGait {
  op: "force_gait";
  path: number;
  gait: string | null;
  span?: [number, number] | null;
}

/** One pose. Rotations and shifts are flat, joint by joint, as in a Motion. */
export interface Frame {
  type: "frame";
  time: number;
  rotations: Array<number>;
  shifts: Array<number>;
  centre: Vec3;
  heading: number;
  bird: BirdPose | null;
  grip: Vec3 | null;
}

export interface GaitInfo {
  name: string;
  summary: string;
  colour: string;
  chosen: boolean;
}

/** A download of the animal in some game clips or, if none is named, in its usual cycles. */
export interface GameSheetOrder {
  clips: Array<string>;
  pitch: number;
  directions: 1 | 4 | 8;
  cell: number;
  fps: number | null;
}

/** One of the three speeds that a hand, a stick or a key asks for, and the gait that results. */
export interface Gear {
  gait: string;
  speed_from: number;
}

export interface Goal {
  name: "walk" | "trot" | "gallop" | "jump" | "tail" | "head" | "mood" | "near" | "hit" | "rear" | "swipe";
  met: boolean;
  span: [number, number] | null;
  spot: Vec3 | null;
}

/** A goal that this animal cannot reach, such as a wag with no tail, is left out. */
export interface Goals {
  type: "goals";
  revision: number;
  goals: Array<Goal>;
}

/** The reply to an uploaded ground. If there are `models`, none was used: choose one. */
export interface GroundChoice {
  models?: Array<string>;
  note?: string | null;
}

/** The page's model of it has `least` at its origin, and a longest side of 1. */
export interface GroundState {
  key: string;
  name: string;
  scale: number;
  up: "y" | "z" | null;
  least: Vec3;
  most: Vec3;
  notes: Array<string>;
}

/** `link` holds the code, and `qr` is the link, as rows of 0 for light and 1 for dark. */
export interface Invitation {
  code: string;
  link: string;
  qr: Array<string>;
  seconds: number;
}

export interface JointInfo {
  name: string;
  label: string;
  title: string;
  parent: number;
  rest: Vec3;
  part: Part | null;
  limb: Limb | null;
}

export interface JumpState {
  id: number;
  time: number;
  position: Vec3;
  height: number;
}

/** `addresses` is empty when the machine is on no local network. */
export interface Lan {
  addresses: Array<string>;
  invitation: Invitation | null;
  devices: Array<PairedDevice>;
  fingerprint: string;
}

/** Asks for the Lan, with a link by one `address`, after making a code or unpairing a device. */
export interface LanOrder {
  address?: string | null;
  secure?: boolean;
  offer?: boolean;
  unpair?: string | null;
}

export interface LayerState {
  id: number;
  name: string;
  tool: string;
  leg: Leg | null;
  joint: string | null;
  weight: number;
  mute: boolean;
  solo: boolean;
  dormant: boolean;
  clips: Array<ClipState>;
}

export interface Library {
  folder: string;
  takes: Array<Card>;
  samples: Array<Card>;
  unsaved: Array<Card>;
}

/** Ask for a Frame. `hand` is the time on the open stroke's clock. */
export interface Look {
  type: "look";
  time: number;
  hand?: number | null;
  grip?: number | null;
  laps?: boolean;
}

export interface LookState {
  id: number;
  start: number;
  end: number;
  target: PointTarget | PropTarget | BlockTarget | null;
  position: Vec3 | null;
}

export interface MarkState {
  id: number;
  due: number;
  time: number;
  position: Vec3;
}

/** Put some of the fitted joints elsewhere, and bind the skin to them again. */
export interface MoveJoints {
  op: "joints";
  mesh: string;
  positions: Record<string, Vec3>;
}

export interface OfferAnswer {
  key: string;
  answer: "discard" | "later";
}

/** `discard` allows unsaved changes to be lost. */
export interface OpenOrder {
  source: "new" | "take" | "sample" | "unsaved";
  key?: string;
  discard?: boolean;
}

export interface PairOrder {
  code: string;
  name: string;
  kind?: WandKind;
}

export interface Paired {
  key: string;
}

export interface PairedDevice {
  id: string;
  name: string;
  live: boolean;
}

export interface PathPoint {
  along: number;
  time: number;
  position: Vec3;
}

export interface PathState {
  id: number;
  start: number;
  end: number;
  speed: number;
  join: Join;
  style: StyleSpec;
  gait: string;
  points: Array<PathPoint>;
  jumps: Array<JumpState>;
}

/** With `gestures`, a W in its heights makes a jump. On a ground they also tell the storey. While a `live` one is open, a Look that has a `hand` shows the animal following it. */
export interface PathStroke {
  kind: "path";
  join: Join;
  gestures?: boolean;
  live?: boolean;
}

/** Say which part a joint is on, or with null that there is no such part. */
export interface PinPart {
  op: "pin";
  animal: string;
  part: Leg | "head" | "tail";
  joint: number | null;
}

export interface PointTarget {
  kind: "point";
  position: [number, number, number];
}

export interface Poses {
  images: Array<string>;
  cell: [number, number];
  pixel_art: boolean;
  seconds: Record<string, number>;
  hours: Array<Seat>;
  middle: Seat;
  shadow: Vec3;
  notes: Array<string>;
  remedies: Array<Remedy>;
}

export interface PostSpec {
  x: number;
  z: number;
  heading: number;
  height: number;
  arm: number;
  string: number;
}

export interface Problem {
  type: "problem";
  id: number | null;
  text: string;
}

export interface PropTarget {
  kind: "bird" | "post";
}

export interface RaceNote {
  text: string;
  competitor: number | null;
  remedies: Array<Remedy>;
}

export interface RaceOrder {
  day?: string | null;
  date_order?: string | null;
  timezones?: Array<string | null>;
}

export interface RaceOutcome {
  standings?: Array<[string, number]>;
  days?: Array<string | null>;
  synthetic?: boolean;
  notes?: Array<RaceNote>;
  trouble?: RaceNote | null;
}

/** A wand at one instant, in the room's axes: metres, +Y up and -Z ahead. It points along -Z. `stamp` is in ms, from when the device measured it. The buttons are as held. `pad` is a touch pad's or a stick's place, from -1 to 1, right and up; it is null when let go. */
export interface Reading {
  stamp: number;
  position: Vec3 | null;
  orientation: Quat | null;
  act: boolean;
  camera: boolean;
  menu: boolean;
  jump?: boolean;
  pad?: [number, number] | null;
}

/** What else had to change in the take. If there are `models`, none was used: choose one. */
export interface Recast {
  key?: string | null;
  notes?: Array<string>;
  models?: Array<string>;
}

/** Why a route did nothing. A `question` can be answered, and the request made again. */
export interface Refusal {
  text: string;
  remedies?: Array<Remedy>;
  question?: "unsaved" | "unnamed" | "exists" | "changed" | "edited" | null;
}

/** News of one wand. Its stamps are on its own clock. `command` comes after the readings. */
export interface Relayed {
  type: "relayed";
  id: string;
  name: string;
  kind: WandKind;
  link: "live" | "lost" | "closed";
  readings: Array<Reading>;
  command: string | null;
}

/** End a drag: make the edit that was last previewed, or drop it. */
export interface Release {
  type: "release";
  id: number;
  keep: boolean;
}

/** A control that does what a note advises. With no `value`, the user gives one. */
export interface Remedy {
  note: string;
  option: "up" | "scale" | "speed" | "height" | "parts" | "in-place" | "cell" | "day" | "date-order" | "timezone";
  label: string;
  value: string | null;
}

export interface RemoveAction {
  op: "remove_action";
  action: number;
}

export interface RemoveBlock {
  op: "remove_block";
  block: number;
}

/** A layer goes with its last clip. */
export interface RemoveClip {
  op: "remove_clip";
  clip: number;
}

export interface RemoveGround {
  op: "remove_ground";
}

export interface RemoveJump {
  op: "remove_jump";
  jump: number;
}

export interface RemoveLayer {
  op: "remove_layer";
  layer: number;
}

export interface RemoveLook {
  op: "remove_look";
  look: number;
}

export interface RemoveMark {
  op: "remove_mark";
  mark: number;
}

export interface RemovePath {
  op: "remove_path";
  path: number;
}

/** Put every joint back where it was fitted. */
export interface ResetJoints {
  op: "reset";
}

/** How far the rigging of a bare mesh has got. */
export interface Rigging {
  type: "rigging";
  step: string;
  share: number;
}

/** Where the trunk goes, every `step` seconds from 0. */
export interface Route {
  step: number;
  points: Array<number>;
  headings: Array<number>;
  lifts: Array<number>;
}

/** With no name, the take goes back to its own file. */
export interface SaveOrder {
  serial: number;
  name?: string | null;
  overwrite?: boolean;
}

/** The left, top, width and height of a cell, in radii of the dial, about its plate. */
export interface Seat {
  box: Quat;
  is_dark: boolean;
}

/** The names and sizes of the files that follow one another in a request's body. */
export interface SentFiles {
  files: Array<[string, number]>;
}

export interface SetEnds {
  op: "set_ends";
  starts_moving?: boolean | null;
  ends_moving?: boolean | null;
}

/** Of the hips. Null goes back to the size that was guessed. */
export interface SetHeight {
  op: "height";
  height: number | null;
}

export interface SetPost {
  op: "set_post";
  spec: PostSpec | null;
}

/** Null goes back to the species that was guessed. */
export interface SetPreset {
  op: "preset";
  preset: string | null;
}

export interface Span {
  start: number;
  end: number;
  name: string;
}

/** What the user has not chosen is None, and follows the character. */
export interface SpriteOptions {
  source: "animal" | "cowgirl" | "vampire" | "own";
  drawings?: string | null;
  cues: boolean | null;
  cell: number | null;
  pixel_art: boolean;
  directions: 1 | 4 | 8;
  frames: number | null;
}

/** `revision` changes whenever the poses or the options do. */
export interface SpritesStatus {
  type: "sprites";
  revision: number;
  progress: number | null;
}

export interface SpritesView {
  options: SpriteOptions;
  animal: string;
  clips: Array<string>;
  sets: Array<[string, string]>;
  character: string;
  replaced: Array<number>;
  poses: Poses | null;
  trouble: string | null;
}

/** The engine is not ready yet. */
export interface Starting {
  type: "starting";
  compiling: boolean;
}

/** The take as it now plays. With no paths, the animal stands at the route's one point. An id stays with its part of the take through every edit, Undo and Redo. */
export interface State {
  type: "state";
  revision: number;
  opened: number;
  duration: number;
  undo: string | null;
  redo: string | null;
  paths: Array<PathState>;
  actions: Array<ActionState>;
  layers: Array<LayerState>;
  marks: Array<MarkState>;
  looks: Array<LookState>;
  starts_moving: boolean;
  ends_moving: boolean;
  blocks: Array<BlockSpec>;
  block_ids: Array<number>;
  post: PostSpec | null;
  ground: GroundState | null;
  route: Route;
  cuts: Array<number>;
  gaits: Array<Span>;
  stances: Array<Array<number>>;
  prints: Array<Array<number>>;
  notes: Array<string>;
  remedies: Array<Remedy>;
}

export interface Step {
  type: "undo" | "redo";
  id: number;
}

export interface StyleSpec {
  crouch: number;
  bounce: number;
  stride: number;
  energy: number;
}

export interface SurveyAnswer {
  task: string;
  key: string;
  value: number;
}

/** `tasks` are the lessons in order, then the whole. Only that last one has `likert`. `folder` is where answers are kept, and `code` is one that nobody has used there. */
export interface SurveyForm {
  tasks: Array<string>;
  ratings: Array<SurveyItem>;
  pairs: Array<SurveyItem>;
  likert: Array<SurveyItem>;
  folder: string;
  code: string;
}

/** A pair has no text. `options` label the values from `low` upward. */
export interface SurveyItem {
  key: string;
  text: string;
  low: number;
  options: Array<string>;
}

/** Only "keep" uses `answers`, which join those already given. */
export interface SurveyOrder {
  action: "look" | "keep" | "erase";
  participant: string;
  answers: Array<SurveyAnswer>;
}

/** A participant's answers, by task and key. Null if nobody has used the name. */
export interface SurveyRecord {
  given: Record<string, Record<string, number>> | null;
}

/** Follow this URL, as given to `purrform record`, in place of any other. Null disconnects. */
export interface TrackerOrder {
  url: string | null;
}

/** `position` is in the room's axes, and `rate` in samples a second. `names` are the trackers that the sender has. `advice` says why nothing is coming, or what looks wrong with what is; `remedy` is then a setting that would mend it, such as "up=z". */
export interface TrackerStatus {
  type: "tracker";
  state: "off" | "waiting" | "live" | "lost";
  url: string;
  name: string;
  names: Array<string>;
  position: Vec3 | null;
  rate: number;
  advice: string;
  remedy: string;
}

export interface UseCat {
  op: "cat";
}

/** More of the open stroke. `jumps` are on its clock too. */
export interface Wand {
  type: "wand";
  samples: Array<Sample>;
  jumps?: Array<number>;
}

/** An entry of the radial menu, clockwise from the top. `icon` is a path on a grid of 24. */
export interface WandCommand {
  id: string;
  label: string;
  icon: string;
  on: boolean;
  enabled: boolean;
}

/** What a wand would do now. `tool` and `act` are words to show: its name, and its button's. */
export interface WandStatus {
  tool: string;
  act: string;
  drawing: boolean;
  recording: boolean;
  playing: boolean;
  gears: Array<string>;
  commands: Array<WandCommand>;
}
