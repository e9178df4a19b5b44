// Print where three.js puts an FBX's vertices, as JSON: three_fbx.mjs FILE '{"clip": [seconds]}'.
import { readFileSync } from "node:fs";
import { AnimationMixer, LoopOnce, Texture, TextureLoader, Vector3 } from "../../web/node_modules/three/build/three.module.js";
import { FBXLoader } from "../../web/node_modules/three/examples/jsm/loaders/FBXLoader.js";

// Pictures need a browser, and do not move a vertex.
globalThis.window = globalThis;
TextureLoader.prototype.load = () => new Texture();
const scene = new FBXLoader().parse(new Uint8Array(readFileSync(process.argv[2])).buffer, "");
const found = {};
for (const [name, times] of Object.entries(JSON.parse(process.argv[3]))) {
  const mixer = new AnimationMixer(scene);
  const action = mixer.clipAction(scene.animations.find((clip) => clip.name === name));
  action.setLoop(LoopOnce).clampWhenFinished = true;
  found[name] = times.map((time) => {
    action.reset().play();
    mixer.setTime(time);
    scene.updateMatrixWorld(true);
    const points = new Map();
    scene.traverse((mesh) => {
      for (let n = 0; mesh.isMesh && n < mesh.geometry.attributes.position.count; n++) {
        const point = mesh.localToWorld(mesh.getVertexPosition(n, new Vector3())).toArray();
        const { position, skinIndex, skinWeight } = mesh.geometry.attributes;
        const stored = [position, skinIndex, skinWeight].map((each) => each && [each.getX(n), each.getY(n), each.getZ(n)]);
        points.set(`${mesh.id} ${stored}`, point); // it repeats a vertex for each face
      }
    });
    return [...points.values()].flat();
  });
  action.stop();
}
console.log(JSON.stringify(found));
