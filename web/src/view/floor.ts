import { Group, type IUniform, Mesh, PlaneGeometry } from "three";
import { ALPHA_BLEND, ORDER, shader, sharedUniforms } from "./light";
import floor from "./shaders/floor.glsl?raw";
import flat from "./shaders/lying.glsl?raw";
import rug from "./shaders/rug.glsl?raw";
import sun from "./shaders/sun.glsl?raw";

const SQUARE = new PlaneGeometry(2, 2).rotateX(-Math.PI / 2);

/** A square, two metres wide, that is painted over the floor. */
export function floorDecal(source: string, order: number, uniforms: Record<string, IUniform> = {}) {
  const mesh = new Mesh(
    SQUARE,
    shader(flat + source, uniforms, { ...ALPHA_BLEND, depthTest: false }),
  );
  mesh.renderOrder = order;
  return mesh;
}

/** Boards, a rug and sunshine. Nothing here stands up, so nothing can be walked through. */
export class Floor extends Group {
  private readonly boards = new Mesh(SQUARE, shader(flat + floor));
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
    this.boards.renderOrder = ORDER.floor;
    this.add(this.boards, this.touches.add(mat, ...windows));
  }

  /** Lie under all that the haze leaves clear. */
  spread(): void {
    const { x, y: z, z: reach } = sharedUniforms.haze.value;
    this.boards.position.set(x, 0, z);
    this.boards.scale.setScalar(reach);
    this.touches.scale.setScalar(sharedUniforms.unit.value);
  }
}
