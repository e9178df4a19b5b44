import {
  Color,
  type Group,
  LinearMipmapLinearFilter,
  LinearMipmapNearestFilter,
  MeshBasicMaterial,
  type MeshStandardMaterial,
} from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { address } from "../../net/socket";
import { ALPHA_BLEND, meshesOf, ORDER, shader } from "./materials";
import coat from "./shaders/coat.glsl?raw";
import { type ShadowMaps, shadowUniforms } from "./shadows";

const FAINTEST = 0.04; // the alpha under which a transparent fragment is discarded

/** Loads a model from the server, with the stage's shader. `chosen` tints it, from 0 to 1. */
export async function loadModel(
  name: "animal" | "post",
  query: Record<string, string>,
  shadows: ShadowMaps,
  chosen = { value: 0 },
): Promise<Group> {
  const { scene } = await new GLTFLoader().loadAsync(address(`/models/${name}.glb`, query));
  for (const mesh of meshesOf(scene)) {
    const own = mesh.material as MeshStandardMaterial;
    const { map, color, side, vertexColors, alphaTest, transparent } = own;
    // An unlit material has none of these.
    const { roughness = 1, emissive = new Color(0), emissiveMap = null } = own;
    if (map?.minFilter === LinearMipmapLinearFilter) map.minFilter = LinearMipmapNearestFilter;
    const uniforms = {
      ...shadowUniforms(shadows),
      coat: { value: map },
      tint: { value: [...color.toArray(), own.opacity] },
      roughness: { value: roughness },
      cutoff: { value: transparent ? FAINTEST : alphaTest },
      shine: { value: emissive },
      shine_map: { value: emissiveMap },
      chosen,
    };
    const defines = {
      TEXTURED: !!map,
      GLOSSY: roughness < 0.65,
      CUT_OUT: transparent || alphaTest > 0,
      SHEER: transparent,
      SHINE_MAP: !!emissiveMap,
      UNLIT: own instanceof MeshBasicMaterial,
    };
    // It still writes depth, since many opaque coats are marked as blended.
    const blending = transparent && { ...ALPHA_BLEND, depthWrite: true };
    mesh.material = shader(coat, uniforms, { side, defines, vertexColors, ...blending });
    mesh.renderOrder = transparent ? ORDER.sheer : ORDER.solid;
  }
  return scene;
}
