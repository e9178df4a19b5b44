// Draws the animal, and hands the keyboard to the controller.
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { Controller } from "./controller.js";

const KEYS = { KeyF: "attack", KeyE: "eat", KeyC: "call", KeyX: "death" };
const FLOOR = 80; // hip heights across, in squares of one
const LONGEST_FRAME = 0.1; // seconds

const [status, actions] = ["#status", "#actions"].map((id) => document.querySelector(id));
const held = new Set();
const isHeld = (...codes) => codes.some((code) => held.has(code));

async function start({ listing, model }) {
  const response = await fetch(listing);
  if (!response.ok) throw new Error(`There is no ${listing}. See the top of index.html.`);
  const sheet = await response.json();
  const controller = new Controller(sheet);
  const gltf = await new GLTFLoader().loadAsync(model);
  const [up, forward, origin] = [sheet.up, sheet.forward, sheet.origin].map(
    (each) => new THREE.Vector3(...each),
  );

  // The model keeps its own units and axes. `world` stands it up, at one unit to the hip.
  const animal = new THREE.Group().add(gltf.scene);
  gltf.scene.position.sub(origin);
  gltf.scene.traverse((node) => {
    node.frustumCulled = false;
    node.castShadow = true;
  });
  const world = new THREE.Group().add(animal);
  const axes = new THREE.Matrix4().makeBasis(up.clone().cross(forward), up, forward);
  world.quaternion.setFromRotationMatrix(axes).invert();
  world.scale.setScalar(1 / sheet.hip_height);
  const draw = stageFor(world);

  const mixer = new THREE.AnimationMixer(gltf.scene);
  const clips = new Map(gltf.animations.map((clip) => [clip.name, clip]));
  const place = new THREE.Vector3();
  let [gear, last] = [null, performance.now()];
  const gaits = controller.gaits;

  function frame(now) {
    const seconds = THREE.MathUtils.clamp((now - last) / 1000, 0, LONGEST_FRAME);
    last = now;
    const ahead = isHeld("ShiftLeft", "ShiftRight") ? gaits.at(-1) : (gaits[gear] ?? "walk-loop");
    const back = isHeld("KeyS", "ArrowDown") ? controller.back : undefined;
    const { layers, step, skew, turn } = controller.update(seconds, {
      gait: isHeld("KeyW", "ArrowUp") ? ahead : back,
      steer: isHeld("KeyA", "ArrowLeft") - isHeld("KeyD", "ArrowRight"),
    });

    // A steady turn is taken half before the step and half after it, which follows its arc.
    const move = new THREE.Vector3(...step);
    move.applyAxisAngle(up, THREE.MathUtils.degToRad(skew || turn / 2));
    animal.position.add(move.applyQuaternion(animal.quaternion));
    animal.rotateOnAxis(up, THREE.MathUtils.degToRad(turn));

    mixer.stopAllAction();
    for (const { name, time, weight } of layers) {
      const action = mixer.clipAction(clips.get(name));
      Object.assign(action.isScheduled() ? action : action.play(), { time, weight, paused: true });
    }
    mixer.update(0);
    draw(animal.getWorldPosition(place));
    status.textContent = layers.reduce((a, b) => (b.weight > a.weight ? b : a)).name;
    status.dataset.place = place.toArray();
    requestAnimationFrame(frame);
  }

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    held.add(event.code);
    if (/^(Space|Arrow)/.test(event.code)) event.preventDefault();
    if (event.repeat) return;
    if (event.code === "Space") controller.jump();
    if (/^Digit[1-9]/.test(event.code)) gear = Math.min(event.code.at(-1), gaits.length) - 1;
    // Where the model has an attack of its own, the new clip is called attack-2.
    const action = KEYS[event.code];
    controller.play(controller.actions.find((name) => name.replace(/-\d+$/, "") === action));
  });
  addEventListener("keyup", (event) => held.delete(event.code));
  addEventListener("blur", () => held.clear());
  for (const name of controller.actions) {
    const button = actions.appendChild(document.createElement("button"));
    button.textContent = name;
    button.onclick = () => {
      controller.play(name);
      button.blur(); // so that the space bar jumps, and does not press it again
    };
  }
  requestAnimationFrame(frame);
}

/** A floor and lights. Gives a function that draws them, looking at a place. */
function stageFor(world) {
  const canvas = document.querySelector("canvas");
  const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
  const scene = new THREE.Scene();
  scene.background = new THREE.Color("#ece4d6");
  scene.fog = new THREE.Fog(scene.background, 12, 30);
  const [light, dark] = [[196, 182, 156, 255], [172, 157, 131, 255]];
  const squares = new THREE.DataTexture(new Uint8Array([light, dark, dark, light].flat()), 2, 2);
  squares.wrapS = squares.wrapT = THREE.RepeatWrapping;
  squares.repeat.setScalar(FLOOR / 2);
  squares.colorSpace = THREE.SRGBColorSpace;
  squares.needsUpdate = true;
  const floor = new THREE.Mesh(
    new THREE.PlaneGeometry(FLOOR, FLOOR).rotateX(-Math.PI / 2),
    new THREE.MeshLambertMaterial({ map: squares }),
  );
  const sun = new THREE.DirectionalLight("white", 2);
  renderer.shadowMap.enabled = floor.receiveShadow = sun.castShadow = true;
  scene.add(world, floor, sun, sun.target, new THREE.HemisphereLight("white", "#8c7f6b", 2));
  const camera = new THREE.PerspectiveCamera(35);
  return (place) => {
    const [width, height] = [innerWidth, innerHeight];
    if (renderer.domElement.width !== width || renderer.domElement.height !== height) {
      renderer.setSize(width, height, false);
    }
    camera.aspect = width / height;
    camera.updateProjectionMatrix();
    camera.position.set(place.x - 9, 3.5, place.z + 2);
    camera.lookAt(place.x, 1.1, place.z);
    sun.position.set(place.x - 3, 8, place.z + 4);
    sun.target.position.copy(place);
    floor.position.copy(place).divideScalar(2).round().multiplyScalar(2); // so that it never ends
    renderer.render(scene, camera);
  };
}

// A page that `purrform clips -o NAME.html` wrote has both files in its body's attributes.
const stem = new URLSearchParams(location.search).get("clips") ?? "clips";
const files = { listing: `${stem}.json`, model: `${stem}.glb`, ...document.body.dataset };
start(files).catch((error) => {
  status.textContent = error.message;
});
