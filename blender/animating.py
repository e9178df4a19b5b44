"""The work of the buttons that make Actions. Each gives its outcome, and then any notes."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .actions import new_actions, play
from .animal import Animal, read_animal
from .command import notes_in, run
from .constraints import refuse_overridden
from .glb import Array, Reader, to_gltf
from .poses import armature_of, gap_notes, poses_of
from .route import Route, curve_points, moving_points, route_over
from .settings import GUESS
from .steps import Refusal, Steps, named

_STANDING = 2.0  # seconds for which a take usually stands, before and after its path
_SLACK = 0.2  # seconds of the last stand that may be cut or held, to fill a range
_TRIES = 4  # at filling a range
_LATEST = 4.0  # seconds by which an animal may set off after its path does


@dataclass
class Order:
    """The panel's settings, as they were when a button was pressed."""

    armature: str
    path: str | None
    grounds: list[str]
    species: list[str]  # the command's option, or none
    style: str
    speed: float | None  # metres a second; None fills the frames
    frames: range
    fps: float

    @classmethod
    def of(cls, scene: Any) -> "Order":
        own = scene.purrform
        if not own.armature:
            raise Refusal("Choose the animal's armature. If it has none, use Rig Selected Mesh.")
        if own.armature.library:
            raise Refusal(f'"{own.armature.name}" is linked. Make a library override of it.')
        return cls(
            named(own.armature.name).name,
            own.path and own.path.name,
            [each.object.name for each in own.grounds if each.object],
            species_option(scene),
            own.style,
            own.speed if own.timing == "SPEED" else None,
            range(own.frame_start, own.frame_end + 1),
            scene.render.fps / scene.render.fps_base,
        )


def species_option(scene: Any) -> list[str]:
    return [] if scene.purrform.species in (GUESS, "") else [f"--preset={scene.purrform.species}"]


@dataclass
class Shot:
    """An animal and its route, ready for the command."""

    order: Order
    animal: Animal
    route: Route
    is_timed: bool  # whether the route has a point for each frame
    options: list[str]

    def words(self, folder: Path, output: str, seconds: float | None = None) -> list[str]:
        order, route = self.order, self.route
        if self.is_timed:
            path = route.save_timed(folder, order.fps)
        elif order.speed:
            path = route.save_even(folder, route.distances[-1] / order.speed)
        else:
            path = route.save_even(folder, seconds or self.first_guess)
        return ["animate", path, f"--output={output}", *self.options]

    @property
    def first_guess(self) -> float:
        """The seconds of travel that will roughly fill the frames."""
        span = (len(self.order.frames) - 1) / self.order.fps
        return max(span - _STANDING, span / 2)


def prepare(order: Order, folder: Path, *, textured: bool = False) -> Steps[Shot]:
    """With no path, the animal stands where it is for a second."""
    is_curve = order.path is not None and named(order.path).type == "CURVE"
    if order.path and not (is_curve and order.speed) and len(order.frames) < 2:
        raise Refusal("The End frame must come after the Start frame.")
    if order.path is None:
        points = np.array([named(order.armature).matrix_world.translation] * round(order.fps + 1))
    elif is_curve:
        points = curve_points(named(order.path))
    else:
        points = yield from moving_points(order.path, order.frames)
    animal = yield from read_animal(named(order.armature), textured=textured)
    route = route_over(points, order.grounds, animal.metres, animal.height, folder)
    options = [animal.save(folder, route.floor), *order.species, *route.options]
    options += [f"--style={order.style}"] if order.style else []
    return Shot(order, animal, route, not is_curve, options)


def animate(folder: Path) -> Steps[list[str]]:
    order = Order.of(bpy.context.scene)
    if order.path is None:
        raise Refusal("Choose a path: a curve, or an empty that has keys.")
    refuse_overridden(named(order.armature))
    shot = yield from prepare(order, folder)
    fills = not shot.is_timed and not order.speed
    seconds, first, frames = shot.first_guess, order.frames.start, None
    for _ in range(_TRIES):
        words = [*shot.words(folder, "take.glb", seconds), f"--fps={order.fps}"]
        notes = notes_in((yield from run(words, folder, "Fitting the animal")))
        result = Reader(folder / "take.glb")
        count = max(map(len, result.tracks(result.json["animations"][0]).values()))
        over = (count - len(order.frames)) / order.fps
        if not fills or abs(over) <= _SLACK:
            frames = len(order.frames) if fills else None
            break
        seconds = max(seconds - over, seconds / 4)
    else:
        notes.append(
            f"The animal cannot cover this path in {len(order.frames)} frames, and takes {count}. "
            "Change the frames or the length of the path."
        )
    if not shot.animal.is_in(result):
        raise Refusal(f'"{order.armature}" is too small or too large. Scale it to its true size.')
    if shot.is_timed:
        first -= _delay(result, shot.route.points, order.fps)
    name = f"{order.armature} {order.path}"
    return (yield from _keyed(shot.animal, result, name, first, frames, notes))


def _delay(result: Reader, points: Array, fps: float) -> int:
    """The frames by which the trunk trails a timed path, since a take opens with a stand."""
    legs = result.json["extras"]["purrform"]["anatomy"]["legs"].values()
    tops = {leg["upper"] if isinstance(leg, dict) else leg[0] for leg in legs}
    worlds = result.worlds(result.tracks(result.json["animations"][0]))
    trunk = np.mean([world[:, :3:2, 3] for node, world in worlds if node in tops], axis=0)
    frames = np.arange(len(points))
    misses = [
        np.abs(trunk[np.minimum(frames + delay, len(trunk) - 1)] - points[:, ::2]).sum()
        for delay in range(int(_LATEST * fps))
    ]
    return int(np.argmin(misses))


def bring_back(folder: Path) -> Steps[list[str]]:
    order, take = Order.of(bpy.context.scene), saved_take()
    refuse_overridden(named(order.armature))
    animal = yield from read_animal(named(order.armature))
    words = ["animate", str(take), "--output=take.glb", f"--fps={order.fps}"]
    notes = notes_in((yield from run(words, folder, "Reading the take")))
    if not animal.is_in(result := Reader(folder / "take.glb")):
        rig = animal.save(folder, result.json.get("extras", {}).get("blender_floor", 0.0))
        notes = notes_in((yield from run([*words, rig, *order.species], folder, "Recasting")))
        notes.append(f'The take has another animal, or another size. "{order.armature}" plays it.')
        if not animal.is_in(result := Reader(folder / "take.glb")):
            raise Refusal(f'"{order.armature}" cannot play this take at its size.')
    return (yield from _keyed(animal, result, take.stem, order.frames.start, None, notes))


def saved_take() -> Path:
    chosen = bpy.context.scene.purrform.take
    if not chosen:
        raise Refusal("There is no take yet. Open the studio, or choose a .purr file.")
    if not (take := Path(bpy.path.abspath(chosen)).absolute()).is_file():
        raise Refusal(f"There is no take at {take}. Choose a .purr file.")
    return take


def _keyed(
    animal: Animal, result: Reader, name: str, first: int, frames: int | None, notes: list[str]
) -> Steps[list[str]]:
    """Give the armature a take as its Action. It is cut or held to `frames`, if that is given."""
    raised = np.eye(4)
    raised[1, 3] = result.json["extras"]["blender_floor"]
    placed = to_gltf(animal.metres) @ np.array(armature_of(animal).matrix_world)
    take = result.json["animations"][0]
    poses = yield from poses_of(animal, result, take, np.linalg.inv(placed) @ raised)
    if frames:
        fitted = {
            k: v[np.minimum(np.arange(frames), len(v) - 1)] for k, v in poses.channels.items()
        }
        poses = replace(poses, channels=fitted)
    (action,) = yield from new_actions(animal, {name: poses}, first)
    armature = named(animal.armature)
    notes = [*animal.notes, *notes, *gap_notes(animal, poses.gaps), *play(armature, action)]
    last = first + max(map(len, poses.channels.values())) - 1
    if last > bpy.context.scene.frame_end:
        notes.append(f"The scene ends at frame {bpy.context.scene.frame_end}, before the Action.")
    return [f'Made "{action.name}", frames {first} to {last}.', *notes]


def add_clips(folder: Path) -> Steps[list[str]]:
    order, in_place = Order.of(bpy.context.scene), bpy.context.scene.purrform.in_place
    refuse_overridden(named(order.armature))
    animal = yield from read_animal(named(order.armature))
    words = ["clips", animal.save(folder), *order.species, f"--fps={order.fps}"]
    words += ["--output=clips.glb", *(["--in-place"] if in_place else [])]
    notes = notes_in((yield from run(words, folder, "Fitting the animal")))
    result, clips = Reader(folder / "clips.glb"), {}
    listed = json.loads((folder / "clips.json").read_bytes())["clips"]
    to_armature = np.linalg.inv(animal.to_model)
    for index, clip in enumerate(result.json["animations"]):
        share = index, len(listed)
        clips[clip["name"]] = yield from poses_of(animal, result, clip, to_armature, share)
    for name, action in zip(clips, (yield from new_actions(animal, clips, 0)), strict=True):
        action.use_frame_range, action.use_cyclic = True, listed[name]["loop"]
        action.frame_start, action.frame_end = 0, listed[name]["frames"]
    notes += gap_notes(animal, np.max([poses.gaps for poses in clips.values()], axis=0))
    return [f"Added {len(clips)} Actions. Pick one in the Action Editor.", *animal.notes, *notes]
