"""Platforms and ramps in OpenGL.

A view's blocks are a table (n, 2, 4), nearest first, laid out as in `light.glsl`.
"""

import math
from collections.abc import Sequence

import moderngl
import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths
from purrform.geometry.vec_quat import in_plan
from purrform.render import wash as washes
from purrform.render.camera import ViewSpace
from purrform.render.cells import Screen
from purrform.render.opengl import Uniforms, clipping, load_program, set_uniforms
from purrform.stage.stage import Block, Stage

_MOST_CASTERS = 12  # the nearest blocks cast shadows, each at a cost to every pixel
_CORNER = 1.2  # hip heights from a block within which the floor darkens, as in light.glsl
_LARGE = 80  # cells, over which a top repays a wash of its own
_SQUARE = np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)])  # x and z, anticlockwise from above


def caster_count(stage: Stage) -> int:
    return min(len(_raised(stage)), _MOST_CASTERS)


class Blocks:
    def __init__(
        self, context: moderngl.Context, stage: Stage, unit: float, wash: washes.Wash, **lights: int
    ) -> None:
        """`lights` are the constants of `light.glsl`."""
        self._context, self._wash, self._count = context, wash, lights["CASTERS"]
        blocks = _raised(stage)
        self._centres = np.array([(b.x, stage.floor, b.z) for b in blocks]).reshape(-1, 3)
        self._heights = np.array([b.heights for b in blocks]).reshape(-1, 2)
        self._plans = np.array(
            [(math.cos(b.heading), math.sin(b.heading), b.width, b.length) for b in blocks]
        ).reshape(-1, 4) / (1, 1, 2 * unit, 2 * unit)
        self._boxes, self._runs = [], context.buffer(reserve=16, dynamic=True)
        if blocks:
            corners = context.buffer(_unit_box().astype("f4").tobytes())
            others = lights | {"CASTERS": self._count - 1, "WASHED": 0}
            cases = [{"CASTERS": 0, "PROPS": 0, "WASHED": 1} | wash.constants]
            cases += [others | {"PROPS": props} for props in range(lights["PROPS"] + 1)]
            for case in cases:
                layout = [(corners, "3f 3f", "corner", "facing"), (self._runs, "4f/i", "run")]
                self._boxes.append(
                    context.vertex_array(load_program(context, "block", **case), layout)
                )

    def near(self, view: ViewSpace) -> Floats:
        """The table of the blocks that the haze does not hide."""
        centres = view.local(self._centres)
        gaps = lengths(centres) - lengths(self._plans[:, 2:])
        near, far = (self._heights.T - view.origin[1]) / (2 * view.unit)
        table = np.column_stack([centres[:, ::2], self._plans, near + far, far - near])
        return table[np.argsort(gaps)[: (gaps < view.haze[1]).sum()]].reshape(-1, 2, 4)

    def casters(self, blocks: Floats) -> Floats:
        """The table from which shaders work out the shadows of blocks."""
        table = np.empty((self._count, 2, 4))
        table[:] = (0, 0, 1, 0), (1, 1, -1, 0)  # spare rows lie under the floor
        table[: len(blocks)] = blocks[: self._count]
        return table

    def draw(
        self,
        screen: Screen,
        targets: Sequence[tuple[moderngl.Framebuffer, int, Bools]],
        blocks: Floats,
        masks: Bools,
        uniforms: Uniforms,
        shade: Floats | None,
    ) -> None:
        """Draw some blocks, whose `masks` are from `under_blocks`.

        Each of the `targets` comes with the flags to enable for it, and the cells to draw on it.
        `shade` is the x, z and radius of a circle round the props' shadows.
        """
        if not masks.any():
            return
        tops, casters = _tops(blocks), self.casters(blocks)
        for box in self._boxes:
            set_uniforms(box.program, **{k: v for k, v in uniforms.items() if k != "blocks"})
        peaks, planes = tops[: self._count].reshape(-1, 3), _planes(blocks)
        for index in np.flatnonzero(masks.any(axis=(1, 2, 3))).tolist():
            (place, shape), plane = blocks[index], planes[index]
            reached = shade is not None and _reaches(shade, place, shape)
            pieces, first = [], 0
            if masks[index, 0].sum() > _LARGE:
                # Only what rises above the plane of a top can shade it.
                overhung = (peaks @ plane[:3] + plane[3] > 1e-4).any()
                need = washes.PROPS if reached else washes.BLOCKS if overhung else washes.ANIMAL
                self._context.enable_only(moderngl.NOTHING)
                self._wash.draw(screen, plane, need * masks[index, 0])
                set_uniforms(self._boxes[0].program, place=place, shape=shape)
                pieces.append((self._boxes[0], 0, first := 6))
            if not first or masks[index, 1:].any():
                # Being convex, a block casts no shadow on itself.
                others = np.delete(casters, min(index, self._count - 1), axis=0)
                box = self._boxes[1 + reached]
                set_uniforms(box.program, place=place, shape=shape, blocks=others)
                pieces.append((box, first, 30 - first))
            # All of a block's faces are cut to the same runs, so no crack opens between them.
            seen = masks[index].any(axis=0)
            for target, flags, cells in targets:
                if len(runs := screen.runs(seen & cells).astype("f4")):
                    self._runs.orphan(runs.nbytes)
                    self._runs.write(runs.tobytes())
                    target.use()
                    self._context.enable_only(flags | moderngl.CULL_FACE)
                    with clipping(self._context, 4):
                        for box, start, count in pieces:
                            box.render(vertices=count, first=start, instances=len(runs))


def under_blocks(screen: Screen, blocks: Floats) -> tuple[Bools, Bools]:
    """A mask for the top and each side of each block, (n, 5, rows, columns), and one of the
    cells that show a single face."""
    if not len(blocks):
        return np.zeros((0, 5, *screen.shape), bool), np.zeros(screen.shape, bool)
    tops = _tops(blocks)
    feet, after = tops * (1, 0, 1), [1, 2, 3, 0]
    sides = np.stack([tops, feet, feet[:, after], tops[:, after]], axis=2)
    faces = np.concatenate([tops[:, None], sides], axis=1)
    masks, filled = screen.seen_quads(faces.reshape(-1, 4, 3))
    return masks.reshape(-1, 5, *screen.shape), filled


def behind_tops(screen: Screen, blocks: Floats, pixels: Floats) -> Bools:
    """Which corners of cells, (3, 4, ...), all look at the top of one block, short of the haze."""
    view, covered = screen.view, np.zeros(pixels.shape[2:], bool)
    close = blocks[lengths(blocks[:, 0, :2]) - lengths(blocks[:, 1, :2]) < view.haze[0]]
    close = close[:_MOST_CASTERS]
    for ((x, z, cos, sin), shape), plane in zip(close, _planes(close), strict=True):
        if plane[:3] @ view.eye + plane[3] <= view.near_reach:
            continue  # it is seen from behind, or may be cut off for being too near
        east, _, south, w = onto = screen.onto(plane)
        across, along = in_plan(east - x * w, south - z * w, (-sin, cos))
        rows = np.array([across / shape[0], along / shape[1], *onto[::2] / view.haze[0], w], "f4")
        a, b, c, d, w = (rows @ pixels.reshape(3, -1)).reshape(5, *pixels.shape[1:])
        covered |= ((np.maximum(abs(a), abs(b)) < w) & (c * c + d * d < w * w)).all(axis=0)
    return covered


def block_shadows(blocks: Floats, key: Floats) -> Floats:
    """Rectangles on the floor, (n, 4, 3), round all that `light.glsl` darkens for each caster."""
    blocks = blocks[:_MOST_CASTERS]
    height = blocks[:, 1, 2:3] + abs(blocks[:, 1, 3:])
    cos, sin = blocks[:, 0, 2:].T
    cast = np.column_stack([sin * key[2] - cos * key[0], -sin * key[0] - cos * key[2]])
    cast, blur = cast * height / key[1], 0.01 + 0.12 * height / key[1]
    reach = np.maximum(_SQUARE * cast[:, None], 0) + blur[:, None]
    margins = np.maximum(reach, np.minimum(height, _CORNER)[:, None])
    return _placed(blocks, _SQUARE * (blocks[:, 1, None, :2] + margins))


def _raised(stage: Stage) -> list[Block]:
    return [block for block in stage.blocks if max(block.heights) > stage.floor]


def _placed(blocks: Floats, spots: Floats) -> Floats:
    """Points on the floor, (n, k, 3), from distances across and along each block, (n, k, 2)."""
    x, z, cos, sin = blocks[:, 0].T[..., None]
    across, along = spots[..., 0], spots[..., 1]
    return np.stack([x + cos * across + sin * along, 0 * along, z - sin * across + cos * along], 2)


def _tops(blocks: Floats) -> Floats:
    """The corners of the tops, (n, 4, 3), anticlockwise from above."""
    corners = _placed(blocks, _SQUARE * blocks[:, 1, None, :2])
    corners[..., 1] = blocks[:, 1, 2:3] + blocks[:, 1, 3:] * _SQUARE[:, 1]
    return corners


def _planes(blocks: Floats) -> Floats:
    """The planes of the tops, (n, 4), as `Screen.onto` takes them."""
    x, z, cos, sin, _, length, middle, rise = blocks.reshape(-1, 8).T
    slope = rise / length
    planes = [-slope * sin, np.ones_like(x), -slope * cos, slope * (x * sin + z * cos) - middle]
    return np.asarray(np.transpose(planes / np.hypot(1, slope)))


def _unit_box() -> Floats:
    """Corners and normals, (30, 6), of a box from -1 to 1 with no bottom. The top comes first."""
    rows = []
    for normal in np.array([(0, 1, 0), (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)], float):
        u = np.roll(normal, 1)
        v = np.cross(normal, u)
        for a, b in ((-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)):
            rows.append(np.concatenate([normal + a * u + b * v, normal]))
    return np.array(rows)


def _reaches(circle: Floats, place: Floats, shape: Floats) -> bool:
    (x, z), (cos, sin) = circle[:2] - place[:2], place[2:]
    outside = np.abs(in_plan(x, z, (-sin, cos))) - shape[:2]
    return bool(math.hypot(*outside.clip(0)) < circle[2])
