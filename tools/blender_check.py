"""Check that Blender puts an animal's joints where Purrform does, in a take and in every clip.

    uv venv --python 3.11 BPY && uv pip install --python BPY "bpy==5.0.*"
    uv run python tools/blender_check.py BPY/bin/python [MODEL ...]

`bpy` pins an old NumPy, so it has an environment of its own, in which this file is run again.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

FPS = 60
SAMPLES = 5  # frames of each animation
TOLERANCE = 1e-3  # hip heights


def in_blender(request: Path) -> None:
    """Replace a request for some frames of some animations with the joints' positions, by name."""
    import bpy

    asked = json.loads(request.read_text())
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = FPS
    # Either default misplaces the nodes of some models, even untouched and at rest.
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


def worst_gap(python: str, path: Path, names: list[str], nodes: list[int]) -> float:
    """The furthest that Blender puts a joint from where the file says, in the file's units."""
    import numpy as np
    from readers import Player

    from purrform.gltf.reading import read_gltf
    from purrform.gltf.writing import write_document

    # Blender finds bones by name, and a model's names may be missing or repeated.
    document = read_gltf(path)
    for index, node in enumerate(document.json["nodes"]):
        node["name"] = f"node {index}"
    write_document(document, path)
    players = {name: Player(path, name, document) for name in names}
    frames = {
        name: np.linspace(0, len(player.times) - 1, SAMPLES).astype(int).tolist()
        for name, player in players.items()
    }
    request = path.with_name("request.json")
    request.write_text(json.dumps({"path": str(path), "frames": frames}))
    run = subprocess.run([python, __file__, "--inside", request], capture_output=True, check=False)
    if run.returncode:
        sys.exit(f"Blender failed on {path.name}:\n{run.stderr.decode(errors='replace')}")
    gaps = []
    for name, poses in json.loads(request.read_text()).items():
        seen = [[pose[f"node {node}"] for node in nodes] for pose in poses]
        expected = players[name].positions(players[name].times[frames[name]], nodes)
        gaps.append(np.linalg.norm(seen - expected, axis=-1).max())
    return float(max(gaps))


def check(python: str, model: Path | None, folder: Path) -> bool:
    import purrform

    rig = purrform.load_rig(model)
    nodes = [node for node in rig.binding.nodes if node is not None]
    tour = purrform.Take(rig).with_path(purrform.read_curve("sample:tour"))
    purrform.write(purrform.plan(tour), folder / "take.glb", fps=FPS)
    purrform.write_clips(rig, folder / "clips.glb", fps=FPS)
    listed = json.loads((folder / "clips.json").read_text())
    take = worst_gap(python, folder / "take.glb", ["take"], nodes) / rig.hip_height
    clips = worst_gap(python, folder / "clips.glb", [*listed["clips"]], nodes)
    clips /= listed["hip_height"]
    passed = max(take, clips) < TOLERANCE
    print(
        f"{'ok  ' if passed else 'FAIL'} {model or 'the cat'}: {len(nodes)} joints, within "
        f"{take:.1e} hip heights in a take and {clips:.1e} in {len(listed['clips'])} clips"
    )
    return passed


def main(words: list[str]) -> int:
    if not words or words[0] in ("-h", "--help"):
        print(__doc__)
    elif words[0] == "--inside":
        in_blender(Path(words[1]))
    else:
        sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))  # for its glTF player
        with tempfile.TemporaryDirectory() as folder:
            models = [Path(word) for word in words[1:]] or [None]
            results = [check(words[0], model, Path(folder)) for model in models]
        return not all(results)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
