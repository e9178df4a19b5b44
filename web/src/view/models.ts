import { type Group, LinearMipmapNearestFilter, type MeshStandardMaterial } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { address } from "../core/connection";
import { meshesOf, ORDER, shader } from "./light";
import { type Shades, shadeUniforms } from "./shade";
import coat from "./shaders/coat.glsl?raw";

/** One of the server's models, in the stage's own light. `chosen` tints it, from 0 to 1. */
export async function loadModel(
  name: "animal" | "post",
  query: Record<string, string>,
  shades: Shades,
  chosen = { value: 0 },
): Promise<Group> {
  const { scene } = await new GLTFLoader().loadAsync(address(`/models/${name}.glb`, query));
  for (const mesh of meshesOf(scene)) {
    const { map, color, roughness, side } = mesh.material as MeshStandardMaterial;
    if (map) map.minFilter = LinearMipmapNearestFilter;
    const uniforms = {
      ...shadeUniforms(shades),
      coat: { value: map },
      tint: { value: color },
      roughness: { value: roughness },
      chosen,
    };
    const defines = { TEXTURED: !!map, GLOSSY: roughness < 0.65 };
    mesh.material = shader(coat, uniforms, { side, defines });
    mesh.renderOrder = ORDER.solid;
  }
  return scene;
}
