"""Where the animal is to go: along a curve or after a moving object, and over what ground."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .glb import Array, Writer, moved, to_gltf
from .meshes import joined, mesh_of, shown_by, values_of
from .steps import Progress, Refusal, Steps, named

_RESOLUTION = 48  # points in each segment of a curve
_RATE = 30  # samples a second, along a curve
_BRIEFEST, _HOUR = 0.2, 3600.0  # seconds: the shortest path and the longest take
_BATCH = 100  # frames of a moving object that are read in a step


@dataclass
class Route:
    points: Array  # in metres with Y up, and with the stage's floor at 0
    floor: float  # the height of that floor in Blender's world, in metres
    options: list[str]  # that give the command the ground

    @property
    def distances(self) -> Array:
        """Along the route to each point, as seen from above."""
        steps = np.diff(self.points[:, ::2], axis=0, prepend=self.points[:1, ::2])
        return np.cumsum(np.linalg.norm(steps, axis=1))

    def save_timed(self, folder: Path, fps: float) -> str:
        """Write the points a frame apart, and give the file's name."""
        return _save(folder, np.arange(len(self.points)) / fps, self.points)

    def save_even(self, folder: Path, seconds: float) -> str:
        """Write the route as travelled at one speed. It is level, since dips ask for jumps."""
        if seconds > _HOUR:
            raise Refusal("The take would last over an hour. Raise the speed, or shorten the path.")
        seconds = max(seconds, _BRIEFEST)
        share, distances = np.linspace(0, 1, int(seconds * _RATE) + 2), self.distances
        points = self.points[:1].repeat(len(share), 0)
        for axis in (0, 2):
            points[:, axis] = np.interp(share * distances[-1], distances, self.points[:, axis])
        return _save(folder, share * seconds, points)


def _save(folder: Path, times: Array, points: Array) -> str:
    rows = np.c_[times, points]
    np.savetxt(folder / "path.csv", rows, "%.6f", ",", header="time,x,y,z", comments="")
    return "path.csv"


def route_over(
    points: Array, grounds: list[str], metres: float, height: float, folder: Path
) -> Route:
    """A route through points of Blender's world, for an animal that is `height` metres tall."""
    points = moved(to_gltf(metres), points)
    if not grounds:
        floor = float(points[:, 1].min())
        return Route(points - (0, floor, 0), floor, [])
    if not (surfaces := shown_by([named(name) for name in grounds])):
        raise Refusal("The ground has no faces. Choose a mesh, or leave Ground empty.")
    ground, writer = joined(surfaces), Writer()
    positions = moved(to_gltf(metres), ground.points)
    writer.add_mesh("ground", [writer.primitive(ground.triangles, POSITION=positions)])
    writer.save(folder / "ground.glb")
    # It starts on the floor below the first point, so a curve that lies in a floor is raised.
    return Route(points + np.array([0, height / 2, 0]), 0.0, ["--stage=ground.glb"])


def curve_points(curve: Any) -> Array:
    """Points along a curve's one spline, in Blender's world."""
    if len(curve.data.splines) != 1:
        raise Refusal(
            f'"{curve.name}" has {len(curve.data.splines)} splines. Give the path exactly one: in '
            "Edit Mode, join them with Make Segment, or delete the others."
        )
    line = curve.data.copy()  # without its thickness, its mesh is its points in order
    holder = bpy.data.objects.new("path", line)
    try:
        line.dimensions, line.bevel_mode = "3D", "ROUND"
        line.bevel_depth = line.extrude = line.offset = 0
        line.splines[0].resolution_u = _RESOLUTION
        is_closed = line.splines[0].use_cyclic_u
        with mesh_of(holder) as mesh:
            points = values_of(mesh.vertices, "co", 3) if mesh else np.empty((0, 3))
    finally:
        bpy.data.objects.remove(holder)
        bpy.data.curves.remove(line)
    if len(points) < 2 or not np.ptp(points, axis=0).any():
        raise Refusal(f'"{curve.name}" has no length. Draw it out in Edit Mode.')
    return moved(np.array(curve.matrix_world), np.r_[points, points[:1]] if is_closed else points)


def moving_points(name: str, frames: range) -> Steps[Array]:
    """Where an object is at some frames, whatever moves it."""
    points = []
    for first in range(0, len(frames), _BATCH):
        yield Progress("Reading the path", first / len(frames))
        # It is played in a scene of its own. That is quicker, and spares poses that have no keys.
        mover, own = named(name), bpy.context.scene.render
        scene = bpy.data.scenes.new("path")
        try:
            scene.render.fps, scene.render.fps_base = own.fps, own.fps_base
            scene.collection.objects.link(mover)
            for frame in frames[first : first + _BATCH]:
                scene.frame_set(frame)
                evaluated = mover.evaluated_get(scene.view_layers[0].depsgraph)
                points.append(evaluated.matrix_world.translation[:])
        finally:
            bpy.data.scenes.remove(scene)
    if not np.ptp(points, axis=0)[:2].any():
        raise Refusal(
            f'"{name}" does not travel between frames {frames[0]} and {frames[-1]}. Give it keys '
            "for its location, or choose a curve as the path."
        )
    return np.array(points)
