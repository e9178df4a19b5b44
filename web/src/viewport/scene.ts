import { computed, effect } from "@preact/signals";
import { Scene, Vector3, type WebGLRenderer } from "three";
import { showToast } from "../lib/toasts";
import { connection } from "../net/socket";
import { time } from "../state/playback";
import { selection } from "../state/selection";
import { animal, frame, mode, state } from "../state/store";
import { surface } from "./groundSurface";
import { AnimalModel, LIMBS, limbsColoured } from "./objects/animal";
import { GroundModel, SHADOW_REACH } from "./objects/ground";
import { Floor, Furniture } from "./objects/room";
import { routeAbout, Trail } from "./objects/trail";
import { disposeObject, SUN, sharedUniforms } from "./render/materials";
import { loadModel } from "./render/models";
import { ShadowMap } from "./render/shadows";
import { floorHeight } from "./terrain";
import { type Sketch, skeletonShown } from "./view";

const isLinked = computed(() => connection.value !== "lost");
const isMarked = computed(() => mode.value === "animal" && limbsColoured.value);
const postSizes = computed(() => {
  const post = state.value?.post;
  return post ? `height=${post.height}&arm=${post.arm}&string=${post.string}` : null;
});

/** Everything on the stage, kept in step with the store. */
export class StageScene extends Scene {
  animalModel: AnimalModel | null = null;
  /** What has changed since it was last drawn. */
  stale: "nothing" | "pose" | "all" = "all";
  isSketching = false;
  private readonly shadows = { animal: new ShadowMap(160, true), room: new ShadowMap(512, false) };
  readonly furniture = new Furniture(this.shadows);
  readonly ground = new GroundModel(this.shadows);
  private readonly floor = new Floor();
  private readonly route = new Trail();
  private readonly sketch = new Trail();
  private readonly sketchChanges: Vector3[] = [];
  private highlighted: readonly number[] = [];
  private animalKey: string | null = null;
  private propsKey: string | null = null;

  constructor(signal: AbortSignal) {
    super();
    const { animal: near, room } = this.shadows;
    this.add(this.floor, room.onFloor, near.onFloor, this.furniture, this.route, this.sketch);
    this.add(this.ground);
    const watch = (follow: () => void) => {
      const stop = effect(() => {
        follow();
        this.stale = "all";
      });
      signal.addEventListener("abort", stop);
    };
    watch(() => void this.loadAnimal());
    watch(() => void this.loadProps());
    watch(() => void this.loadGround());
    watch(() => this.settleOnGround());
    watch(() => this.updateRoom());
    watch(() => this.markLimbs());
    watch(() => skeletonShown.value);
    watch(() => state.value && this.route.showRoute(state.value, time.value));
    signal.addEventListener(
      "abort",
      frame.subscribe(() => this.pose()),
    );
  }

  showSketch(sketch: Sketch | null): void {
    this.sketchChanges.push(...this.sketch.showSketch(sketch, state.peek()?.blocks ?? []));
    this.isSketching = !!sketch;
  }

  /** Points that bound the sketch's changes since the last call. */
  takeSketchChanges(): Vector3[] {
    return this.sketchChanges.splice(0);
  }

  highlight(joints: readonly number[]): void {
    if (`${joints}` === `${this.highlighted}`) return;
    this.highlighted = [...joints];
    this.animalModel?.highlight(joints);
    if (this.stale === "nothing") this.stale = "pose";
  }

  /** Points that bound the visible part of the path. */
  routeExtremes(): Vector3[] {
    const take = state.peek();
    return take ? routeAbout(take, time.peek()) : [];
  }

  /** Points that bound what moves with the pose: the animal, the bird and their shadows. */
  movedPoints(): Vector3[] {
    const points = this.furniture.movedPoints();
    if (!this.animalModel) return points;
    const unit = sharedUniforms.unit.value;
    const { bounds } = this.animalModel.proxy;
    const { min, max } = bounds.clone().expandByScalar(0.15 * unit);
    const blur = 0.25 * unit;
    const lowest = surface.peek() ? this.ground.storey.value - SHADOW_REACH * unit : 0;
    const drop = max.y - lowest;
    for (const side of [-1, 1]) {
      for (const end of [-1, 1]) {
        const top = new Vector3(side < 0 ? min.x : max.x, max.y, end < 0 ? min.z : max.z);
        const foot = top.clone().add({ x: side * blur, y: -drop, z: end * blur });
        points.push(top, foot, top.clone().addScaledVector(SUN, -drop / SUN.y));
        points.push(foot.clone().setY(bounds.min.y));
      }
    }
    return points;
  }

  withoutAnimal(draw: () => void): void {
    const hidden = [this.shadows.animal.onFloor, ...(this.animalModel ? [this.animalModel] : [])];
    const shown = hidden.filter(({ visible }) => visible);
    for (const each of shown) each.visible = false;
    draw();
    for (const each of shown) each.visible = true;
  }

  /** Marks the picture and the shadow maps as needing a redraw. */
  invalidate(): void {
    this.furniture.forgetShadows();
    this.stale = "all";
  }

  /** Bring the shadows up to date, for a camera that looks at a point. */
  prepare(renderer: WebGLRenderer, about: Vector3): void {
    this.floor.spread(!!state.peek()?.ground);
    const overFloor = (this.ground.storey.value - floorHeight()) / sharedUniforms.unit.value;
    this.shadows.animal.onFloor.visible = !surface.peek() || overFloor < SHADOW_REACH;
    this.furniture.castShadows(renderer, about);
    if (!this.animalModel) return;
    const { bones, proxy, joints } = this.animalModel;
    bones.visible = skeletonShown.peek();
    if (bones.visible) bones.pose(joints);
    const middle = proxy.bounds.getCenter(new Vector3());
    // Centre the map between the animal and its sun shadow, so that it holds both kinds of shadow.
    middle.addScaledVector(SUN, (proxy.bounds.min.y - middle.y) / SUN.y / 2);
    this.shadows.animal.draw(
      renderer,
      middle,
      2 * this.animalModel.radius + 2 * sharedUniforms.unit.value,
    );
  }

  private pose(): void {
    const now = frame.peek();
    if (!now) return;
    this.animalModel?.pose(now, state.peek()?.blocks ?? []);
    this.ground.storey.value = now.centre[1];
    this.furniture.poseBird(now.bird);
    if (this.stale === "nothing") this.stale = "pose";
  }

  /** Puts what lies or stands on the ground back on it, once it has arrived or been resized. */
  private settleOnGround(): void {
    const [take, ground] = [state.peek(), surface.value];
    if (!take) return;
    this.furniture.arrange(take.blocks, take.post);
    if (!ground) return;
    this.route.forget();
    this.route.showRoute(take, time.peek());
    this.pose();
  }

  private updateRoom(): void {
    const [take, chosen] = [state.value, selection.value];
    if (!take) return;
    this.furniture.arrange(take.blocks, take.post);
    this.furniture.select(chosen, take.block_ids);
    const path = chosen && "path" in chosen ? chosen.path : null;
    this.route.picked.value.set(path?.start ?? -1, path?.end ?? -1);
    this.route.strength.value = { draw: 1, room: 0.6, act: 0.28, animal: 0.28 }[mode.value];
  }

  private markLimbs(): void {
    const joints = isMarked.value ? (animal.peek()?.joints ?? []) : [];
    this.animalModel?.mark(joints.map(({ limb }) => limb && LIMBS[limb].colour));
  }

  private async loadAnimal(): Promise<void> {
    const [wanted, canLoad] = [animal.value, isLinked.value];
    if (!wanted || !canLoad || wanted.model === this.animalKey) return;
    this.animalKey = wanted.model;
    sharedUniforms.unit.value = wanted.hip_height;
    this.animalModel?.discard();
    this.animalModel = null;
    const model = await loadModel("animal", { key: wanted.model }, this.shadows).catch(() => null);
    if (wanted.model !== this.animalKey) return void (model && disposeObject(model));
    if (!model) {
      this.animalKey = null;
      if (isLinked.peek()) showToast("The animal could not be shown. Reload this page.", "problem");
      return;
    }
    this.animalModel = new AnimalModel(model, wanted);
    this.animalModel.highlight(this.highlighted);
    this.markLimbs();
    this.shadows.animal.casters.add(this.animalModel.proxy.mesh);
    this.add(this.animalModel);
    this.pose();
    this.stale = "all";
  }

  private async loadGround(): Promise<void> {
    const [ground, canLoad] = [state.value?.ground ?? null, isLinked.value];
    if (!canLoad) return;
    await this.ground.show(ground).catch(() => {
      if (isLinked.peek()) showToast("The ground could not be shown. Reload this page.", "problem");
    });
  }

  private async loadProps(): Promise<void> {
    const [sizes, canLoad] = [postSizes.value, isLinked.value];
    if (!sizes || !canLoad || sizes === this.propsKey) return;
    this.propsKey = sizes;
    const query = Object.fromEntries(new URLSearchParams(sizes));
    const loading = loadModel("post", query, this.shadows, {
      uniforms: { chosen: this.furniture.postChosen },
    });
    const model = await loading.catch(() => null);
    if (sizes !== this.propsKey) return void (model && disposeObject(model));
    if (!model) {
      this.propsKey = null;
      if (isLinked.peek()) showToast("The post could not be shown. Reload this page.", "problem");
      return;
    }
    this.furniture.useProps(model);
    this.pose();
    this.stale = "all";
  }
}
