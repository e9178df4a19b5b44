// For modules.mjs: a mesh of the page's own kind, from a flat list of triangles' corners.
import { BufferGeometry, Float32BufferAttribute, Mesh } from "../../web/node_modules/three/build/three.core.js";

export function meshOf(corners) {
  const position = new Float32BufferAttribute(corners, 3);
  const geometry = new BufferGeometry().setAttribute("position", position);
  geometry.setIndex([...Array(position.count).keys()]).computeBoundingBox();
  return new Mesh(geometry);
}
