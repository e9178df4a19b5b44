import {
  Box3,
  BoxGeometry,
  ConstantAlphaFactor,
  CustomBlending,
  Group,
  MathUtils,
  Mesh,
  type Object3D,
  OneMinusConstantAlphaFactor,
  Ray,
  type ShaderMaterial,
  type Sphere,
  Vector3,
  Vector4,
  type WebGLRenderer,
} from "three";
import type { BirdPose, BlockSpec, PostSpec } from "../../net/protocol";
import type { Selection } from "../../state/selection";
import { surface } from "../groundSurface";
import {
  disposeObject,
  floorDecal,
  meshesOf,
  ORDER,
  SQUARE,
  SUN,
  shader,
  sharedUniforms,
} from "../render/materials";
import blockShader from "../render/shaders/block.glsl?raw";
import flat from "../render/shaders/decal.glsl?raw";
import floor from "../render/shaders/floor.glsl?raw";
import grid from "../render/shaders/grid.glsl?raw";
import rug from "../render/shaders/rug.glsl?raw";
import spot from "../render/shaders/spot.glsl?raw";
import sun from "../render/shaders/sun.glsl?raw";
import { type ShadowMaps, shadowUniforms } from "../render/shadows";
import { blockExtremes, boxCorners, farHeight, floorHeight, heightAt, UP } from "../terrain";

/** The floorboards, a rug and patches of sunlight, all flat. Round a ground there is only a grid. */
export class Floor extends Group {
  private readonly boards = new Mesh(SQUARE, shader(flat + floor));
  // It writes no depth, so a ground's own floor at the same height always covers it.
  private readonly grid = new Mesh(SQUARE, shader(flat + grid, {}, { depthWrite: false }));
  private readonly touches = new Group();

  constructor() {
    super();
    const mat = floorDecal(rug, ORDER.rug);
    mat.scale.setScalar(3.1);
    const windows = [
      [7, -0.5],
      [-9, -11],
    ].map(([x, z]) => {
      const patch = floorDecal(sun, ORDER.sun);
      patch.position.set(x, 0, z);
      patch.rotation.y = 0.35;
      patch.scale.set(2.8, 1, 3.8);
      return patch;
    });
    this.boards.renderOrder = this.grid.renderOrder = ORDER.floor;
    this.add(this.boards, this.grid, this.touches.add(mat, ...windows));
  }

  /** Resizes the floor to cover everything that the haze leaves visible. */
  spread(hasGround: boolean): void {
    const { x, y: z, z: reach } = sharedUniforms.haze.value;
    for (const sheet of [this.boards, this.grid]) {
      sheet.position.set(x, floorHeight(), z);
      sheet.scale.setScalar(reach);
    }
    this.grid.visible = hasGround;
    this.boards.visible = this.touches.visible = !hasGround;
    this.touches.scale.setScalar(sharedUniforms.unit.value);
  }
}

const WIDEST_SHADOW_MAP = 72; // hip heights; a larger room has shadows only about the camera's target
const FAINTEST = 0.25; // opacity of a post that is in the way

interface PostModel {
  model: Group;
  post: Object3D;
  string: Mesh;
  bird: Object3D;
  /** Where the string is tied, from the post's foot. */
  tip: Vector3;
  birdSize: number;
}

/** The blocks, and the post with its string and bird. */
export class Furniture extends Group {
  readonly postChosen = { value: 0 };
  private readonly blocks: Mesh<BoxGeometry, ShaderMaterial>[] = [];
  private readonly birdShadow = floorDecal(spot, ORDER.mark);
  private specs: readonly BlockSpec[] = [];
  private post: PostSpec | null = null;
  private props: PostModel | null = null;
  private lastSwing: number[] = [];
  private lastPlaces: Vector3[] = [];
  private postOpacity = 1;
  private arranged = "";
  private shaded = "";

  constructor(private readonly shadows: ShadowMaps) {
    super();
    this.birdShadow.material.depthTest = true;
    this.add(this.birdShadow);
  }

  arrange(blocks: readonly BlockSpec[], post: PostSpec | null): void {
    const arranged = JSON.stringify([
      blocks,
      post,
      post && heightAt(blocks, post.x, post.z),
      floorHeight(),
    ]);
    if (arranged === this.arranged) return;
    [this.arranged, this.specs, this.post] = [arranged, blocks, post];
    for (const spare of this.blocks.splice(blocks.length)) disposeObject(spare);
    blocks.forEach((spec, index) => {
      this.blocks[index] ??= this.newBlock();
      shape(this.blocks[index], spec);
    });
    this.placeProps();
  }

  /** Use a model of the post, string and bird, made with the post's foot at the origin. */
  useProps(model: Group): void {
    if (this.props) disposeObject(this.props.model);
    const [post, string, bird] = model.children;
    const birdSize = new Box3().setFromObject(bird).getSize(new Vector3()).length() / 2;
    const tip = string.position.clone();
    this.props = { model, post, string: string as Mesh, bird, tip, birdSize };
    for (const mesh of meshesOf(post)) {
      mesh.renderOrder = ORDER.fading;
      (mesh.material as ShaderMaterial).setValues({
        blending: CustomBlending,
        blendSrc: ConstantAlphaFactor,
        blendDst: OneMinusConstantAlphaFactor,
        blendAlpha: this.postOpacity,
      });
    }
    this.add(model);
    this.placeProps();
  }

  /** `ids` are those of the blocks, as they were arranged. */
  select(what: Selection | null, ids: readonly number[]): void {
    this.postChosen.value = what?.kind === "post" ? 0.6 : 0;
    this.blocks.forEach(({ material }, index) => {
      material.uniforms.chosen.value = +(what?.kind === "block" && what.id === ids[index]);
    });
  }

  poseBird(pose: BirdPose | null): void {
    this.birdShadow.visible = !!(this.props && this.post && pose);
    if (!this.props || !pose) return;
    const { bird, string, birdSize } = this.props;
    bird.position.fromArray(pose.position);
    bird.quaternion.fromArray(pose.rotation).normalize();
    string.quaternion.fromArray(pose.lean).normalize();
    string.morphTargetInfluences = pose.bends;
    const { x, y, z } = bird.position;
    const shadow = this.birdShadow.position.copy(bird.position);
    shadow.addScaledVector(SUN, (heightAt(this.specs, x, z) - y) / SUN.y);
    shadow.y = heightAt(this.specs, shadow.x, shadow.z) + 0.1 * birdSize;
    this.birdShadow.scale.setScalar(birdSize);
  }

  /** Points that bound the bird, its string and its shadow, if they moved since the last call. */
  movedPoints(): Vector3[] {
    if (!this.props || !this.post) return [];
    const { bird, string, birdSize } = this.props;
    const swing = [...bird.position.clone().divideScalar(birdSize), ...bird.quaternion];
    if (swing.every((value, index) => Math.abs(value - this.lastSwing[index]) < 0.005)) return [];
    this.lastSwing = swing;
    const places = [bird.position.clone(), this.birdShadow.position.clone()];
    const held = [...places, ...this.lastPlaces, string.position];
    this.lastPlaces = places;
    const sag = Math.hypot(...(string.morphTargetInfluences ?? []).slice(0, 3)) * this.post.string;
    return boxCorners(new Box3().setFromPoints(held).expandByScalar(1.5 * birdSize + sag));
  }

  /** How far along a ray the post or its bird is. Both are thin, so a near miss counts. */
  postOn(ray: Ray): number | null {
    if (!this.props || !this.post) return null;
    const { post, string, bird } = this.props;
    const top = post.position.clone().setY(string.position.y);
    const reach = (from: Vector3, to: Vector3, radius: number) => {
      const hit = new Vector3();
      const isHit = ray.distanceSqToSegment(from, to, hit) < radius ** 2;
      return isHit ? hit.distanceTo(ray.origin) - radius : Infinity;
    };
    const { height } = this.post;
    const nearest = Math.min(
      reach(post.position, top, 0.13 * height),
      reach(post.position, post.position, 0.23 * height),
      reach(top, string.position, 0.06 * height),
      reach(bird.position, bird.position, 0.1 * height),
    );
    return nearest < Infinity ? nearest : null;
  }

  /** Points that bound all of the furniture. */
  extremes(): Vector3[] {
    const points = this.specs.flatMap((block) => blockExtremes(block, floorHeight()));
    return [...points, ...this.postExtremes()];
  }

  postExtremes(): Vector3[] {
    if (!this.post) return [];
    const { x, z, height, arm, heading } = this.post;
    const foot = new Vector3(x, heightAt(this.specs, x, z), z);
    const tip = new Vector3(0, 1.1 * height, arm).applyAxisAngle(UP, heading).add(foot);
    return [foot, tip];
  }

  /** Fades the post while it hides a sphere from the eye. Returns whether its opacity changed. */
  fadePost(eye: Vector3, ball: Sphere | null, seconds: number): boolean {
    if (!this.props || !this.post) return false;
    const { post } = this.props;
    let hides = false;
    if (ball) {
      const ray = new Ray(eye).lookAt(ball.center);
      const [top, hit] = [
        post.position.clone().addScaledVector(UP, this.post.height),
        new Vector3(),
      ];
      const miss = Math.sqrt(ray.distanceSqToSegment(post.position, top, hit));
      const share = hit.distanceTo(eye) / ball.center.distanceTo(eye);
      // Hysteresis keeps the post from flickering as the animal sways.
      const reach = (this.postOpacity < 1 ? 1.1 : 0.95) * ball.radius;
      hides = share < 1 && miss < share * reach;
    }
    const solidity = MathUtils.clamp(this.postOpacity + (hides ? -3 : 3) * seconds, FAINTEST, 1);
    if (solidity === this.postOpacity) return false;
    this.postOpacity = solidity;
    for (const { material } of meshesOf(post)) (material as ShaderMaterial).blendAlpha = solidity;
    return true;
  }

  /** Redraw the room's shadows, if they are out of date. */
  castShadows(renderer: WebGLRenderer, about: Vector3): void {
    const [unit, shade] = [sharedUniforms.unit.value, this.shadows.room];
    const bounds = new Box3().setFromPoints(this.extremes());
    shade.onFloor.visible = !bounds.isEmpty() && !surface.peek();
    if (bounds.isEmpty()) bounds.expandByPoint(new Vector3());
    const size = bounds.getSize(new Vector3());
    const middle = bounds.getCenter(new Vector3());
    let width = Math.max(size.x, size.z, 16 * unit) + 1.5 * size.y + 3 * unit;
    if (width > WIDEST_SHADOW_MAP * unit) {
      width = WIDEST_SHADOW_MAP * unit;
      middle.copy(about).divideScalar(width / 4);
      middle.round().multiplyScalar(width / 4);
    }
    const shaded = `${middle.x} ${middle.z} ${width} ${unit}`;
    if (shaded === this.shaded) return;
    this.shaded = shaded;
    const casters = [...this.blocks, ...(this.props && this.post ? [this.props.post] : [])];
    shade.casters.clear();
    for (const caster of casters) shade.casters.add(caster.clone());
    for (const mesh of meshesOf(shade.casters)) mesh.frustumCulled = false;
    shade.draw(renderer, middle.setY(floorHeight()), width);
  }

  forgetShadows(): void {
    this.shaded = "";
  }

  private newBlock() {
    const own = { shape: { value: new Vector4() }, chosen: { value: 0 } };
    const material = shader(blockShader, { ...shadowUniforms(this.shadows), ...own });
    const block = new Mesh(new BoxGeometry(), material);
    block.renderOrder = ORDER.block;
    this.add(block);
    return block;
  }

  private placeProps(): void {
    this.forgetShadows();
    if (!this.props) return;
    const { model, post, string, tip } = this.props;
    model.visible = !!this.post;
    if (!this.post) return;
    const { x, z, heading } = this.post;
    post.position.set(x, heightAt(this.specs, x, z), z);
    post.rotation.set(0, heading, 0);
    string.position.copy(tip).applyAxisAngle(UP, heading).add(post.position);
  }
}

function shape(block: Mesh<BoxGeometry, ShaderMaterial>, spec: BlockSpec): void {
  // Even a block of no height shows, so that it can be picked.
  const least = 0.01 * sharedUniforms.unit.value;
  const [near, far] = [spec.height, farHeight(spec)].map((height) => Math.max(height, least));
  block.geometry.dispose();
  block.geometry = new BoxGeometry(spec.width, 1, spec.length);
  const { position } = block.geometry.attributes;
  for (let corner = 0; corner < position.count; corner++) {
    const top = position.getZ(corner) < 0 ? near : far;
    position.setY(corner, position.getY(corner) > 0 ? top : Math.min(floorHeight(), top));
  }
  block.position.set(spec.x, 0, spec.z);
  block.rotation.y = spec.heading;
  block.material.uniforms.shape.value.set(spec.width / 2, spec.length / 2, near, far);
}
