"""Check a take and both kinds of clips in other programs' readers.

A GLB goes to the Khronos validator, three.js and Blender. An FBX goes to Autodesk's reader,
three.js, Blender and our own reader, and its vertices must be where the GLB has them.

    uv venv --python 3.11 BPY && uv pip install --no-config --python BPY "bpy==5.0.*"
    uv run python tools/engine_check.py BPY/bin/python [MODEL ...]

`bpy` pins an old NumPy, so it has an environment of its own, in which this file is run again.
"""

import json
import math
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

FPS = 60
SAMPLES = 5  # frames of each animation
TOLERANCE = 1e-4  # hip heights
FBX_TOLERANCE = 2e-3  # hip heights
FBX_CLIPS = 4  # that are compared, since every vertex is


def in_blender(request: Path) -> None:
    """Replace a request for some frames of some animations with the joints' positions, by name."""
    import bpy

    asked = json.loads(request.read_text())
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = FPS
    # Either default misplaces the nodes of some models.
    bpy.ops.import_scene.gltf(
        filepath=asked["path"], bone_heuristic="TEMPERANCE", guess_original_bind_pose=False
    )
    animated = [each.animation_data for each in scene.objects if each.animation_data]
    found = {}
    for name, frames in asked["frames"].items():
        for data in animated:
            strips = [s for track in data.nla_tracks for s in track.strips if s.action.name == name]
            data.action = strips[0].action if strips else None
            if strips:
                data.action_slot = strips[0].action_slot
        found[name] = []
        for frame in frames:
            scene.frame_set(frame)
            points = {each.name: each.matrix_world.translation for each in scene.objects}
            for armature in (each for each in scene.objects if each.pose):
                points |= {b.name: armature.matrix_world @ b.head for b in armature.pose.bones}
            found[name].append({key: (x, z, -y) for key, (x, y, z) in points.items()})  # Z is up
    request.write_text(json.dumps(found))


def fbx_in_blender(request: Path) -> None:
    """Answer a request for some frames of some animations with the vertices, by each importer."""
    import bpy
    import numpy as np

    asked, found = json.loads(request.read_text()), {}
    importers = {"Blender": bpy.ops.wm.fbx_import, "its legacy importer": bpy.ops.import_scene.fbx}
    for importer, load in importers.items():
        bpy.ops.wm.read_factory_settings(use_empty=True)
        load(filepath=asked["path"], anim_offset=0)
        found[importer] = [blender_vertices(*each) for each in asked["frames"].items()]
    np.savez(request.with_suffix(".npz"), **found)


def blender_vertices(name: str, frames: list[int]) -> list[Any]:
    import bpy
    import numpy as np

    for each in (*bpy.data.objects, *bpy.data.shape_keys):
        # The legacy importer makes an action for each object, and the other a slot.
        slots = [
            (action, slot)
            for action in bpy.data.actions
            for slot in action.slots
            if action.name.split("|")[:2] == [each.name, name]
            or (action.name, slot.name_display) == (name, each.name)
        ]
        data = each.animation_data_create()
        data.action = slots[0][0] if slots else None
        if slots:
            data.action_slot = slots[0][1]
    poses = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        points = []
        for each in bpy.context.evaluated_depsgraph_get().objects:
            if each.type == "MESH":
                each.data.vertices.foreach_get("co", own := np.empty(3 * len(each.data.vertices)))
                used = sorted({loop.vertex_index for loop in each.data.loops})
                matrix = np.array(each.matrix_world)[:3]
                points.append(own.reshape(-1, 3)[used] @ matrix[:, :3].T + matrix[:, 3])
        poses.append(np.vstack(points)[:, [0, 2, 1]] * (1, 1, -1))  # Z is up
    return poses


def ask_blender(python: str, flag: str, path: Path, frames: dict[str, list[int]]) -> Path:
    request = path.with_name("request.json")
    request.write_text(json.dumps({"path": str(path), "frames": frames}))
    run = subprocess.run([python, __file__, flag, request], capture_output=True, check=False)
    if run.returncode:
        sys.exit(f"Blender failed on {path.name}:\n{run.stderr.decode(errors='replace')}")
    return request


def blender_positions(python: str, path: Path, frames: dict[str, list[int]]) -> dict[str, Any]:
    """Where Blender puts every node, (frames, nodes, 3), in each named animation."""
    from purrform.formats.gltf.reader import read_gltf
    from purrform.formats.gltf.writer import write_document

    # Blender finds bones by name, and a model's names may be missing or repeated.
    document = read_gltf(path)
    labels = [f"node {index}" for index in range(len(document.json["nodes"]))]
    for node, label in zip(document.json["nodes"], labels, strict=True):
        node["name"] = label
    write_document(document, renamed := path.with_name("renamed.glb"))
    request = ask_blender(python, "--inside", renamed, frames)
    return {
        name: [[pose.get(label, [math.inf] * 3) for label in labels] for pose in poses]
        for name, poses in json.loads(request.read_text()).items()
    }


def check_file(
    python: str, path: Path, names: list[str], nodes: list[int], unit: float, own: Counter[str]
) -> bool:
    """No errors, no warnings but the model's `own`, and each engine's joints where the keys say."""
    import numpy as np
    from readers import Player, three_positions, validator_complaints

    from purrform.formats.gltf.reader import read_gltf

    document, frames, times, expected = read_gltf(path), {}, {}, {}
    for name in names:
        player = Player(path, name, document)
        frames[name] = np.linspace(0, len(player.times) - 1, SAMPLES).astype(int).tolist()
        times[name] = player.times[frames[name]]
        expected[name] = player.positions(times[name], nodes)
    gaps = []
    for found in (three_positions(path, times), blender_positions(python, path, frames)):
        apart = [np.array(found[name])[:, nodes] - expected[name] for name in names]
        gaps.append(np.linalg.norm(apart, axis=-1).max() / unit)
    complaints = validator_complaints(path)
    codes = Counter(complaint["code"] for complaint in complaints)
    valid = codes <= own and all(complaint["severity"] for complaint in complaints)
    passed = valid and all(gap < TOLERANCE for gap in gaps)
    print(
        f"  {'ok  ' if passed else 'FAIL'} {path.name:15} three.js {gaps[0]:.0e}, "
        f"Blender {gaps[1]:.0e}, validator: "
        + (", ".join(f"{count} {code}" for code, count in codes.items()) or "clean")
        + (" (the model's own)" if codes and valid else ""),
        flush=True,
    )
    return passed


def check_fbx(python: str, path: Path, glb: Path, names: list[str], unit: float) -> bool:
    """Whether each reader puts an FBX's vertices where the GLB has them."""
    import numpy as np
    from fbx_readers import animation_named, autodesk, gap, three_vertices, vertices

    from purrform.formats.gltf.animation import time_span
    from purrform.formats.models import read_model

    document, sdk, ours = read_model(glb), autodesk(path), read_model(path)
    frames = {}
    for name in names:
        last = FPS * time_span(document, animation_named(document, name))[1]
        frames[name] = np.linspace(0, last, SAMPLES).astype(int).tolist()
    times = {name: np.divide(own, FPS) for name, own in frames.items()}
    metres = ours.json["extras"]["purrform"]["source"]["metres_per_unit"]
    found = {
        "Autodesk": [vertices(sdk, name, times[name]) for name in names],
        "three.js": [metres * poses for poses in three_vertices(path, times).values()],
        **np.load(ask_blender(python, "--fbx", path, frames).with_suffix(".npz")),
        "Purrform": [vertices(ours, name, times[name]) for name in names],
    }
    gaps = {}
    for reader, own in found.items():
        most = 4 if reader in ("Autodesk", "three.js") else None  # weights that it keeps
        expected = (vertices(document, name, times[name], most) for name in names)
        gaps[reader] = max(map(gap, expected, own)) / unit
    passed = max(gaps.values()) < FBX_TOLERANCE
    figures = ", ".join(f"{reader} {apart:.0e}" for reader, apart in gaps.items())
    print(f"  {'ok  ' if passed else 'FAIL'} {path.name:15} {figures}", flush=True)
    return passed


def check(python: str, model: Path | None, folder: Path) -> bool:
    from readers import validator_complaints

    import purrform
    from purrform.formats.gltf.writer import write_document

    rig = purrform.load_rig(model)
    own = Counter[str]()
    if rig.source.model:  # the cat has none, and is allowed no warnings
        write_document(rig.source.model, folder / "model.glb")
        own.update(complaint["code"] for complaint in validator_complaints(folder / "model.glb"))
    nodes = [node for node in rig.binding.nodes if node is not None]
    print(f"{model or 'The cat'}: the worst joint or vertex, in hip heights")
    tour = purrform.Take(rig).with_path(purrform.read_curve("sample:tour"))
    plan, glb, fbx = purrform.plan(tour), folder / "take.glb", folder / "take.fbx"
    for path in (glb, fbx):
        purrform.write(plan, path, fps=FPS)
    results = [
        check_file(python, glb, ["take"], nodes, rig.hip_height, own),
        check_fbx(python, fbx, glb, ["take"], rig.hip_height),
    ]
    for path, in_place in ((folder / "root-motion.glb", False), (folder / "in-place.glb", True)):
        purrform.write_clips(rig, path, fps=FPS, in_place=in_place)
        listed = json.loads(path.with_suffix(".json").read_text())
        names, unit = [*listed["clips"]], listed["hip_height"]
        results.append(check_file(python, path, names, nodes, unit, own))
        fbx = Path(tempfile.mkdtemp(dir=folder), path.name).with_suffix(".fbx")
        purrform.write_clips(rig, fbx, fps=FPS, in_place=in_place)
        results.append(check_fbx(python, fbx, path, names[:: len(names) // FBX_CLIPS + 1], unit))
    return all(results)


def main(words: list[str]) -> int:
    if not words or words[0] in ("-h", "--help"):
        print(__doc__)
    elif words[0] == "--inside":
        in_blender(Path(words[1]))
    elif words[0] == "--fbx":
        fbx_in_blender(Path(words[1]))
    else:
        from bundle import find_npm
        from check import install_readers

        install_readers(find_npm())  # three.js came with the page's build
        sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))  # for its readers
        with tempfile.TemporaryDirectory() as folder:
            models = [Path(word) for word in words[1:]] or [None]
            results = [check(words[0], model, Path(folder)) for model in models]
        return not all(results)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
