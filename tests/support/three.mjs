// Print where three.js puts a GLB's nodes, as JSON: three.mjs FILE '{"clip": [seconds, ...]}'.
import { readFileSync } from "node:fs";
import { AnimationMixer, LoopOnce, Vector3 } from "../../web/node_modules/three/build/three.module.js";
import { GLTFLoader } from "../../web/node_modules/three/examples/jsm/loaders/GLTFLoader.js";

// Pictures need a browser, and do not move a joint.
const loader = new GLTFLoader().register((parser) => {
  parser.assignTexture = async () => null;
  return { name: "no textures" };
});
const gltf = await loader.parseAsync(new Uint8Array(readFileSync(process.argv[2])).buffer, "");
const nodes = await gltf.parser.getDependencies("node");
const found = {};
for (const [name, times] of Object.entries(JSON.parse(process.argv[3]))) {
  const mixer = new AnimationMixer(gltf.scene);
  const action = mixer.clipAction(gltf.animations.find((clip) => clip.name === name));
  action.setLoop(LoopOnce).clampWhenFinished = true;
  found[name] = times.map((time) => {
    action.reset().play();
    mixer.setTime(time);
    return nodes.map((node) => node.getWorldPosition(new Vector3()).toArray());
  });
}
console.log(JSON.stringify(found));
