import {
  Camera,
  CustomBlending,
  DoubleSide,
  MaxEquation,
  Mesh,
  type Object3D,
  PlaneGeometry,
  Scene,
  Vector2,
  type Vector3,
  Vector4,
  type WebGLRenderer,
  WebGLRenderTarget,
} from "three";
import { floorHeight } from "../terrain";
import { floorDecal, ORDER, SUN, shader } from "./materials";
import blur from "./shaders/blur.glsl?raw";
import caster from "./shaders/caster.glsl?raw";
import shade from "./shaders/shadow.glsl?raw";

const ANY = new Camera(); // these shaders do their own projecting

/** A small, blurred shadow map. It holds shadows from the sun, and occlusion from overhead. */
export class ShadowMap {
  readonly casters = new Scene();
  readonly map;
  /** The map's middle, and its width. */
  readonly frame = { value: new Vector4(0, 0, 0, 1) };
  readonly onFloor: Object3D;
  private readonly targets;
  private readonly overhead = { value: 0 };
  private readonly blurQuad;

  /** `grounded` casters give the height of the ground under each vertex. */
  constructor(
    private readonly texels: number,
    grounded: boolean,
  ) {
    this.targets = [0, 1].map(() => new WebGLRenderTarget(texels, texels, { depthBuffer: false }));
    this.map = { value: this.targets[0].texture };
    this.casters.overrideMaterial = shader(
      caster,
      { frame: this.frame, overhead: this.overhead },
      {
        blending: CustomBlending,
        blendEquation: MaxEquation,
        side: DoubleSide,
        defines: grounded ? { GROUNDED: 1 } : {},
      },
    );
    const uniforms = { map: { value: null }, stride: { value: new Vector2() } };
    this.blurQuad = new Mesh(new PlaneGeometry(2, 2), shader(blur, uniforms));
    this.blurQuad.frustumCulled = false;
    const depth = { value: grounded ? 1 : 0.45 };
    this.onFloor = floorDecal(shade, ORDER.shade, { map: this.map, frame: this.frame, depth });
  }

  draw(renderer: WebGLRenderer, middle: Vector3, width: number): void {
    this.frame.value.set(middle.x, middle.y, middle.z, width);
    // The higher the map, the further its shadows have slid by the time they reach the floor.
    const floor = floorHeight();
    const [x, z] = [SUN.x, SUN.z].map((lean) => (lean / SUN.y) * (middle.y - floor));
    this.onFloor.position.set(middle.x - x / 2, floor, middle.z - z / 2);
    this.onFloor.scale.set((width + Math.abs(x)) / 2, 1, (width + Math.abs(z)) / 2);

    renderer.setRenderTarget(this.targets[0]);
    renderer.setClearColor(0, 0);
    renderer.clear();
    for (const overhead of [0, 1]) {
      this.overhead.value = overhead;
      renderer.render(this.casters, ANY);
    }
    const { map, stride } = this.blurQuad.material.uniforms;
    for (const pass of [0, 1]) {
      map.value = this.targets[pass].texture;
      stride.value.set(1 - pass, pass).divideScalar(this.texels);
      renderer.setRenderTarget(this.targets[1 - pass]);
      renderer.render(this.blurQuad, ANY);
    }
    renderer.setRenderTarget(null);
  }
}

export interface ShadowMaps {
  animal: ShadowMap;
  room: ShadowMap;
}

/** The uniforms by which a shader receives shadows. */
export function shadowUniforms({ animal, room }: ShadowMaps) {
  return {
    animal_map: animal.map,
    animal_frame: animal.frame,
    room_map: room.map,
    room_frame: room.frame,
  };
}
