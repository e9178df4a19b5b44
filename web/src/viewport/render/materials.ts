import {
  Color,
  CustomBlending,
  type IUniform,
  LinearSRGBColorSpace,
  Mesh,
  type Object3D,
  OneFactor,
  OneMinusSrcAlphaFactor,
  PlaneGeometry,
  ShaderMaterial,
  type ShaderMaterialParameters,
  SrcAlphaFactor,
  Texture,
  Vector3,
} from "three";
import flat from "./shaders/decal.glsl?raw";
import shared from "./shaders/shared.glsl?raw";

/** The unit vector towards the sun. */
export const SUN = new Vector3(0.2, 0.82, 0.54).normalize();

/** A display (sRGB) colour, unconverted. Only the animal and the props are lit in linear light. */
export function screenColour(colour: string): Color {
  return new Color().setStyle(colour, LinearSRGBColorSpace);
}

/** The uniforms that every shader has. */
export const sharedUniforms = {
  key: { value: SUN },
  /** Metres in a hip height. */
  unit: { value: 1 },
  /** The x and z of the haze's centre, and the metres from there at which the room has gone. */
  haze: { value: new Vector3(0, 0, 1) },
  backdrop: { value: screenColour("#f8ecd9") },
  /** The size of a CSS pixel, a metre from the camera. */
  pixel: { value: 1 },
};

/** Things are drawn in this order. The path lies over the ground and under all that stands on it. */
export const ORDER = {
  floor: 0,
  rug: 1,
  sun: 2,
  shade: 3,
  block: 4,
  mark: 5,
  path: 6,
  solid: 7,
  sheer: 8,
  fading: 9,
};

/** Alpha blending that keeps its place in ORDER, as three's `transparent` materials would not. */
export const ALPHA_BLEND: ShaderMaterialParameters = {
  blending: CustomBlending,
  blendSrc: SrcAlphaFactor,
  blendDst: OneMinusSrcAlphaFactor,
  blendSrcAlpha: OneFactor,
  depthWrite: false,
};

/** A material from one file that holds both stages, either side of `#ifdef VERTEX`. */
export function shader(
  source: string,
  uniforms: Record<string, IUniform> = {},
  settings: ShaderMaterialParameters = {},
): ShaderMaterial {
  return new ShaderMaterial({
    vertexShader: `#define VERTEX\n${shared}\n${source}`,
    fragmentShader: `${shared}\n${source}`,
    uniforms: { ...sharedUniforms, ...uniforms },
    ...settings,
  });
}

export function meshesOf(root: Object3D): Mesh[] {
  const meshes: Mesh[] = [];
  root.traverse((each) => each instanceof Mesh && meshes.push(each));
  return meshes;
}

/** Removes an object from the scene, and frees its GPU resources. */
export function disposeObject(root: Object3D): void {
  root.removeFromParent();
  for (const { geometry, material } of meshesOf(root)) {
    geometry.dispose();
    if (!(material instanceof ShaderMaterial)) continue;
    for (const name of ["coat", "shine_map"]) {
      const texture = material.uniforms[name]?.value;
      if (texture instanceof Texture) texture.dispose();
    }
    material.dispose();
  }
}

export const SQUARE = new PlaneGeometry(2, 2).rotateX(-Math.PI / 2);

/** A square, two metres wide, that is painted over the floor. */
export function floorDecal(source: string, order: number, uniforms: Record<string, IUniform> = {}) {
  const mesh = new Mesh(
    SQUARE,
    shader(flat + source, uniforms, { ...ALPHA_BLEND, depthTest: false }),
  );
  mesh.renderOrder = order;
  return mesh;
}
