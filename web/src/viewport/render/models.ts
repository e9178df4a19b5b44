import {
  Color,
  type Group,
  type IUniform,
  LinearMipmapLinearFilter,
  LinearMipmapNearestFilter,
  MeshBasicMaterial,
  type MeshStandardMaterial,
  type Side,
} from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { address } from "../../net/socket";
import { ALPHA_BLEND, meshesOf, ORDER, shader } from "./materials";
import coat from "./shaders/coat.glsl?raw";
import material from "./shaders/material.glsl?raw";
import { type ShadowMaps, shadowUniforms } from "./shadows";

const FAINTEST = 0.04; // the alpha under which a transparent fragment is discarded

/** How a model is drawn, where that is not as the animal is. */
interface Look {
  source?: string;
  /** The place of its opaque parts in ORDER. */
  order?: number;
  side?: Side;
  uniforms?: Record<string, IUniform>;
  defines?: Record<string, string>;
}

/** Loads a model from the server, with the stage's shaders. */
export async function loadModel(
  name: "animal" | "post" | "ground",
  query: Record<string, string>,
  shadows: ShadowMaps,
  look: Look = {},
): Promise<Group> {
  const { scene } = await new GLTFLoader().loadAsync(address(`/models/${name}.glb`, query));
  for (const mesh of meshesOf(scene)) {
    const own = mesh.material as MeshStandardMaterial;
    const { map, color, vertexColors, alphaTest, transparent } = own;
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
      chosen: { value: 0 },
      plain: { value: +!!own.userData.plain },
      ...look.uniforms,
    };
    const defines = {
      TEXTURED: !!map,
      GLOSSY: roughness < 0.65,
      CUT_OUT: transparent || alphaTest > 0,
      SHEER: transparent,
      SHINE_MAP: !!emissiveMap,
      UNLIT: own instanceof MeshBasicMaterial,
      ...look.defines,
    };
    // It still writes depth, since many opaque coats are marked as blended.
    const blending = transparent && { ...ALPHA_BLEND, depthWrite: true };
    const { source = coat, order = ORDER.solid, side = own.side } = look;
    mesh.material = shader(material + source, uniforms, {
      side,
      defines,
      vertexColors,
      ...blending,
    });
    mesh.renderOrder = transparent ? ORDER.sheer : order;
  }
  return scene;
}
