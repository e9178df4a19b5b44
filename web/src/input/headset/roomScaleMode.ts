import { CylinderGeometry, Group, Mesh, RingGeometry, Vector3 } from "three";
import { runXrFrame } from "../../lib/frameLoop";
import { hideToast, toast } from "../../lib/toasts";
import { connection } from "../../net/socket";
import { animal, frame, mode, state } from "../../state/store";
import {
  heldPart,
  holdBodyPart,
  holdPart,
  jointOf,
  jointsOf,
  PART_NAMES,
  partOf,
} from "../../tools/layers/bodyParts";
import { count, fromStart, phase } from "../../tools/layers/recorder";
import { heightAt } from "../../viewport/terrain";
import type { View, XrView } from "../../viewport/view";
import { menu } from "../buttonActions";
import { commands, recentreCount, status } from "../commands";
import { connectWand, type Wand } from "../connections";
import { type Controller, faceButtons, readingOf } from "./controllers";
import { COLOURS, dispose, type Hints, Hud, type News, tipOf, unlitMaterial } from "./hud";
import { XrNavigation } from "./navigation";
import type { XrFrame, XrMode } from "./session";

export const CONTROLLER = {
  id: "headset",
  name: "Headset",
  kind: "headset",
  buttons: ["Trigger", "Grip", "A"],
} as const;
const BEARING = 1.3; // radians from the animal's nose at which the user is first placed
const CLOSE = 0.25; // metres from the animal within which the hints would hide it
// Metres from the animal's furthest part to the user: to see all of it, and to touch it.
const STAND_OFF = { arriving: 1.1, reaching: 0.35 };

/** Puts the user in the playroom at life size, with the wand's tip mapped one to one. */
export class RoomScaleMode implements XrMode {
  private readonly props = new Group();
  private readonly hud = new Hud();
  /** A line from the tip to a ring on the ground, where a path would go. */
  private readonly plumb = new Group();
  private readonly wand: Wand = connectWand({ ...CONTROLLER, onStage: true });
  private readonly xrView: XrView;
  private readonly navigation: XrNavigation;
  private readonly fromStart = fromStart.value;
  private touched: Touched | null = null;
  private was = { act: false, jump: false };
  private felt = { light: "", firm: "" };
  private isPlaced = false;
  private centred = recentreCount.value;
  /** A stick springs back just before the menu is let go, so its last tilt is kept. */
  private tilt: Controller["pad"] = null;

  constructor(
    private readonly room: Group,
    private readonly stage: View,
  ) {
    const line = new CylinderGeometry(0.0012, 0.0012, 1, 6).translate(0, 0.5, 0);
    const ring = new RingGeometry(0.035, 0.05, 32).rotateX(-Math.PI / 2);
    this.plumb.add(
      ...[line, ring].map((shape) => new Mesh(shape, unlitMaterial(COLOURS.accent, 0.6))),
    );
    this.xrView = stage.enterXr(this.props.add(room.add(this.hud), this.plumb));
    this.navigation = new XrNavigation(room);
  }

  frame(moment: XrFrame): void {
    const { controllers, head, renderer, camera } = moment;
    const { wand, isLost } = controllers;
    if (!this.isPlaced) this.goToAnimal(moment, STAND_OFF.arriving);
    if (wand?.jump && !this.was.jump && !wand.act) this.goToAnimal(moment, STAND_OFF.reaching);
    if (this.centred !== recentreCount.value) {
      this.centred = recentreCount.value;
      this.goToAnimal(moment, STAND_OFF.arriving);
      hideToast();
    }
    this.navigation.move(moment, !!wand?.act || status.value.recording);
    if (wand) this.perform(wand, moment.stamp);
    else if (isLost) this.interrupt(false);
    runXrFrame();

    const chosen = menu.value?.wand === CONTROLLER.id ? menu.value.chosen : undefined;
    const choices = chosen === undefined ? null : { commands: commands.value, chosen };
    const [hints, news] = [wand && !wand.act ? this.hints(wand) : null, newsNow()];
    this.hud.show(moment, hints, news, choices);
    this.stage.highlight(this.touched?.joints ?? []);
    const felt = {
      light: `${this.touched?.name ?? chosen ?? ""}`,
      firm: news && news.look !== "plain" ? news.text : "",
    };
    if (felt.firm !== this.felt.firm) controllers.pulse(0.5);
    else if (felt.light && felt.light !== this.felt.light) controllers.pulse(0.2);
    this.felt = felt;
    this.xrView.draw(renderer, camera, this.navigation.onStage(head.position));
  }

  interrupt(isRecentred: boolean): void {
    this.wand.lost();
    [this.touched, this.plumb.visible] = [null, false];
    if (isRecentred) this.isPlaced = false;
  }

  end(): void {
    this.wand.close();
    fromStart.value = this.fromStart;
    this.stage.highlight([]);
    this.xrView.end();
    dispose(this.props);
  }

  private perform(wand: Controller, stamp: number): void {
    const tip = this.navigation.onStage(tipOf(wand));
    if (wand.act && !this.was.act) {
      // When the animal is touched, record from here, or it would jump to the start of its path.
      fromStart.value = this.touched ? false : this.fromStart;
      this.touched?.take?.();
    }
    this.was = { act: wand.act, jump: wand.jump };
    const isPicking = wand.menu || menu.value?.wand === CONTROLLER.id; // including the release
    this.tilt = isPicking ? (wand.pad ?? this.tilt) : null;
    const isFree = !wand.act && !wand.menu && !wand.camera && !status.value.recording;
    this.touched = isFree ? touchedAt(tip, this.xrView) : null;
    const onStage: Controller = {
      ...wand,
      position: tip,
      orientation: this.room.quaternion.clone().multiply(wand.orientation),
      camera: false,
      jump: wand.jump && wand.act,
      pad: isPicking ? (this.tilt ?? this.hud.onMenu(wand)) : wand.hasPosition ? null : wand.pad,
    };
    this.wand.read(readingOf(onStage, stamp));

    const ground = heightAt(state.value?.blocks ?? [], tip.x, tip.z, tip.y) + 0.003;
    this.plumb.visible = status.value.drawing && !wand.menu && !this.touched && tip.y > ground;
    this.plumb.position.copy(tip).setY(ground);
    this.plumb.children[0].scale.y = tip.y - ground;
  }

  private goToAnimal(moment: XrFrame, standOff: number): void {
    const pose = frame.value;
    if (!pose) return;
    const distance = this.xrView.radius + standOff;
    this.navigation.face(moment, new Vector3(...pose.centre), pose.heading + BEARING, distance);
    this.isPlaced = true;
  }

  private hints(wand: Controller): Hints | null {
    const { tool, drawing } = status.value;
    if (this.touched) return { title: this.touched.name, rows: [["Trigger", "Hold to move it"]] };
    const tip = this.navigation.onStage(tipOf(wand));
    if (this.xrView.jointNear(tip, CLOSE, () => true) !== null) return null;
    const buttons = faceButtons(wand);
    const rows: Hints["rows"] = [
      ["Trigger", drawing ? "Hold and walk" : "Hold to record"],
      drawing ? ["Dip twice", "Jump"] : ["Touch", "Take another part"],
      ["Grip", "Pull the room"],
      [buttons.menu, "Hold for the menu"],
    ];
    if (buttons.jump) rows.push([buttons.jump, "Go to the animal"]);
    return { title: tool, rows };
  }
}

function newsNow(): News | null {
  const { tool, drawing, recording } = status.value;
  if (connection.value !== "ready") return { text: "Waiting for the studio…", look: "plain" };
  if (phase.value === "counting") return { text: `${Math.max(count.value, 1)}`, look: "count" };
  if (recording) return { text: `● Recording: ${drawing ? "Path" : tool}`, look: "recording" };
  return toast.value && { text: toast.value.text, look: "plain" };
}

const REACH = { metres: 0.08, hips: 0.15 }; // from the skin; the larger applies

/** The body part or joint that the wand is touching. */
interface Touched {
  name: string;
  joints: number[];
  /** Makes it the held part. Null if it is held already. */
  take: (() => void) | null;
}

/** The paw, tail or head at a point; or with the Joint tool, the joint. */
function touchedAt(point: Vector3, stage: XrView): Touched | null {
  const [rig, held] = [animal.value, mode.value === "act" ? heldPart.value : null];
  if (!rig) return null;
  const isAny = held?.kind === "joint";
  // Paths often begin just above the back, so the back and body are chosen only from the menu.
  const isWanted = (joint: number) => {
    const part = rig.joints[joint]?.part;
    return !!part && (isAny || (part !== "back" && part !== "body"));
  };
  const reach = Math.max(REACH.metres, REACH.hips * rig.hip_height);
  const joint = stage.jointNear(point, reach, isWanted);
  const part = rig.joints[joint ?? -1]?.part;
  if (joint === null || !part) return null;
  if (isAny) {
    const taking =
      joint === jointOf(held, rig) ? null : () => holdPart({ joint: rig.joints[joint].name });
    return { name: rig.joints[joint].label, joints: [joint], take: taking };
  }
  const taking = held && part === partOf(held) ? null : () => holdBodyPart(part);
  return { name: PART_NAMES[part], joints: jointsOf(part), take: taking };
}
