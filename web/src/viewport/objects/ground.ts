import { Box3, DoubleSide, Group, Vector2, Vector3 } from "three";
import type { MeshBVH } from "three-mesh-bvh";
import type { GroundState } from "../../net/protocol";
import { Cutaway } from "../cutaway";
import { GroundSurface, indexed, surface } from "../groundSurface";
import { disposeObject, meshesOf, ORDER } from "../render/materials";
import { loadModel } from "../render/models";
import source from "../render/shaders/ground.glsl?raw";
import type { ShadowMaps } from "../render/shadows";

/** Hip heights above and below the animal's feet within which a ground takes its shadow. */
export const SHADOW_REACH = 2;

/** The take's ground. Its model is fetched once, and only resized when its scale changes. */
export class GroundModel extends Group {
  readonly cutaway = new Cutaway();
  /** The height of the ground under the animal. */
  readonly storey = { value: 0 };
  private readonly heights = { value: new Vector2() };
  private wanted: GroundState | null = null;
  private key: string | null = null;
  private loaded: { model: Group; tree: MeshBVH } | null = null;

  constructor(private readonly shadows: ShadowMaps) {
    super();
  }

  /** Shows a ground, or none. Rejects if its model cannot be fetched. */
  async show(ground: GroundState | null): Promise<void> {
    this.wanted = ground;
    if ((ground?.key ?? null) !== this.key) {
      if (this.loaded) disposeObject(this.loaded.model);
      [this.key, this.loaded, surface.value] = [ground?.key ?? null, null, null];
      if (ground) await this.load(ground.key);
    }
    this.place();
  }

  private async load(key: string): Promise<void> {
    const { storey, heights, cutaway } = this;
    const model = await loadModel("ground", { key }, this.shadows, {
      source,
      order: ORDER.block,
      side: DoubleSide,
      defines: { SHADOW_REACH: SHADOW_REACH.toFixed(1) },
      uniforms: { ...cutaway.uniforms, storey, heights },
    }).catch((error) => {
      if (key !== this.key) return null;
      this.key = null;
      throw error;
    });
    if (!model) return;
    if (key !== this.key || this.loaded) return disposeObject(model);
    this.loaded = { model, tree: indexed(meshesOf(model)) };
    this.add(model);
  }

  private place(): void {
    const { wanted, loaded } = this;
    if (!wanted || !loaded) return;
    const bounds = new Box3(new Vector3(...wanted.least), new Vector3(...wanted.most));
    if (surface.peek()?.bounds.equals(bounds)) return;
    const placed = new GroundSurface(loaded.tree, bounds);
    this.position.copy(bounds.min);
    this.scale.setScalar(placed.size);
    this.heights.value.set(bounds.min.y, bounds.max.y);
    surface.value = placed;
  }
}
