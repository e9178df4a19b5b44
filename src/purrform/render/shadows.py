"""The animal's shadow maps, which are drawn for each pose from a simplified mesh."""

import math
from collections.abc import Sequence

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from purrform.geometry.arrays import Floats, Ints
from purrform.render.materials import solid_triangles
from purrform.render.opengl import load_program, screen_triangle, set_uniforms
from purrform.rig.model import Part, Rig

_CELL = 0.06  # hip heights; less than the width of the sharpest shadow's edge
_SOLES = 0.09  # hip heights up from the ground, where cells are smaller
FINE = 0.1  # hip heights; about 20 pixels at 720p

_SOFT_SIZE = 128
_DEPTH_SIZE = 4 * _SOFT_SIZE  # as in outline.glsl
_MARGIN = 0.6  # hip heights kept round the animal for the blurs to spread into
_CAST_BLUR = (0.035, 0.10)  # standard deviations in hip heights, near the caster and far from it
_CONTACT_BLUR = (0.045, 0.2)  # under a paw, and under the body
SPREAD = 2.5 * _CONTACT_BLUR[1]  # hip heights by which a shadow may be wider than the skin
MOST_REACH = 32  # texels; the widest blur needs 14 or so for a cat
_DEPTH_UNIT, _CAST_UNIT, _CONTACT_UNIT = 1, 2, 3  # texture units; 0 is for whatever is being drawn


class Shadows:
    """Three maps that travel with the animal: depth from the key light, for shading itself; its
    outline from the key light; and its nearness to the ground, seen from below.

    The last two are blurred here, at a small size, so that a pixel of ground reads each once.
    """

    def __init__(self, context: moderngl.Context, rig: Rig) -> None:
        rest = np.concatenate([part.positions for part in rig.parts])
        self._context = context
        self._span = float(np.linalg.norm(np.ptp(rest, axis=0))) / rig.hip_height
        self.vertices, faces = _shadow_mesh(rig.parts, rig.hip_height)
        triangles = context.buffer(faces.astype("u4").tobytes() or bytes(12))  # none may be empty
        self._points = points = context.buffer(reserve=12 * len(self.vertices), dynamic=True)
        self._grounds = context.buffer(reserve=4 * len(self.vertices), dynamic=True)
        self._caster = context.vertex_array(
            load_program(context, "caster"), [(points, "3f", "point")], triangles
        )
        self._nearness = context.vertex_array(
            load_program(context, "nearness"),
            [(points, "3f", "point"), (self._grounds, "1f", "ground")],
            triangles,
        )
        self._outline = screen_triangle(context, "outline")
        self._blur = screen_triangle(context, "blur", MOST_REACH=MOST_REACH)
        self._depth = context.depth_texture((_DEPTH_SIZE, _DEPTH_SIZE))
        self._depth.repeat_x = self._depth.repeat_y = False
        self._from_light = context.framebuffer(depth_attachment=self._depth)
        self._sharp = context.texture((2 * _SOFT_SIZE, 2 * _SOFT_SIZE), 4, dtype="f4")
        self._sharp.repeat_x = self._sharp.repeat_y = False
        self._from_below = context.framebuffer(
            self._sharp, context.depth_renderbuffer(self._sharp.size)
        )
        self._half_blurred, self._cast, self._contact = (self._map(_SOFT_SIZE) for _ in range(3))
        self._outlined = self._map(_SOFT_SIZE)
        for texture, _ in self._half_blurred, self._outlined:
            texture.filter = moderngl.NEAREST, moderngl.NEAREST

    def draw(self, points: Floats, grounds: Floats, key: Floats) -> dict[str, ArrayLike]:
        """Draw and bind the maps, and return the uniforms that read them.

        `points` are `vertices` posed, and `grounds` the ground's height under each, in view space.
        """
        columns = np.ascontiguousarray(points.T)
        middle = (columns.min(axis=1) + columns.max(axis=1)) / 2
        radius = float(np.sqrt(np.square(columns - middle[:, None]).sum(axis=0).max()))
        # A size that seldom changes keeps the texels still on the animal.
        size = 2 * (max(radius, 0.55 * self._span) + _MARGIN)
        to_light = facing_light(key, middle, size)
        to_plan = _to_unit_box(np.eye(3)[[0, 2, 1]], middle, size)

        self._points.write(points.astype("f4").tobytes())
        self._context.enable_only(moderngl.DEPTH_TEST)
        self._from_light.use()
        self._from_light.clear()
        set_uniforms(self._caster.program, to_light=to_light)
        self._caster.render()
        self._grounds.write(grounds.astype("f4").tobytes())
        self._from_below.use()
        self._from_below.clear()
        set_uniforms(self._nearness.program, to_plan=to_plan)
        self._nearness.render()

        self._context.enable_only(moderngl.NOTHING)
        self._soften(self._sharp, self._contact[1], _CONTACT_BLUR, size, _extent(to_plan, columns))
        self._depth.compare_func = ""
        self._depth.use(0)
        extent = left, bottom, right, top = _extent(to_light, columns)
        self._outlined[1].scissor = (0, 0, _SOFT_SIZE, _SOFT_SIZE)
        self._outlined[1].use()
        self._outlined[1].clear()
        self._outlined[1].scissor = (left, bottom, right - left, top - bottom)
        self._outline.render()
        self._soften(self._outlined[0], self._cast[1], _CAST_BLUR, size, extent)

        self._depth.compare_func = "<="
        self._depth.use(_DEPTH_UNIT)
        self._cast[0].use(_CAST_UNIT)
        self._contact[0].use(_CONTACT_UNIT)
        return {
            "to_light": to_light,
            "to_plan": to_plan,
            "map_size": size,
            "depth_map": _DEPTH_UNIT,
            "cast_map": _CAST_UNIT,
            "contact_map": _CONTACT_UNIT,
        }

    def _map(self, size: int) -> tuple[moderngl.Texture, moderngl.Framebuffer]:
        texture = self._context.texture((size, size), 4, dtype="f4")
        texture.repeat_x = texture.repeat_y = False
        return texture, self._context.framebuffer(texture)

    def _soften(
        self,
        sharp: moderngl.Texture,
        result: moderngl.Framebuffer,
        blur: tuple[float, float],
        size: float,
        extent: list[int],
    ) -> None:
        """Blur a sharp map, but only as far as what is within `extent` can spread."""
        reach, weights = _kernels(blur[0] / size, blur[1] / size)
        set_uniforms(self._blur.program, reach=reach, weights=weights)
        left, bottom, right, top = extent
        for source, target, along, rise in (
            (sharp, self._half_blurred[1], (1 / _SOFT_SIZE, 0.0), 0),
            (self._half_blurred[0], result, (0.0, 1 / _SOFT_SIZE), reach),
        ):
            source.use(0)
            target.use()
            target.scissor = (0, 0, _SOFT_SIZE, _SOFT_SIZE)
            target.clear()
            x, y = max(left - reach, 0), max(bottom - rise, 0)
            target.scissor = (x, y, right + reach - x, top + rise - y)
            set_uniforms(self._blur.program, along=along)
            self._blur.render()


def _extent(to_map: Floats, columns: Floats) -> list[int]:
    """The left, bottom, right and top texels of a blurred map round some points, (3, n)."""
    texels = _SOFT_SIZE * (to_map[:2, :3] @ columns + to_map[:2, 3:])
    low, high = texels.min(axis=1).tolist(), texels.max(axis=1).tolist()
    return [max(int(each) - 1, 0) for each in low] + [int(each) + 2 for each in high]


def _kernels(narrow: float, wide: float) -> tuple[int, Floats]:
    """The reach and the weights in `blur.glsl`, for deviations that are shares of a map."""
    reach = min(math.ceil(2.5 * wide * _SOFT_SIZE), MOST_REACH)
    taps = np.arange(-MOST_REACH, MOST_REACH + 1)
    weights = np.exp(-0.5 * (taps / _SOFT_SIZE / [[narrow], [wide]]) ** 2) * (abs(taps) <= reach)
    return reach, weights / weights.sum(axis=1, keepdims=True)


def is_fine(part: Part, unit: float) -> bool:
    """Whether nearly all its triangles are so small that light changes evenly across each."""
    corners = part.positions[part.triangles]
    longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1)
    return bool(np.square(longest[longest > FINE * unit]).sum() < 0.05 * np.square(longest).sum())


def _shadow_mesh(parts: Sequence[Part], unit: float) -> tuple[Ints, Ints]:
    """Some of the parts' vertices, numbered through all the parts, and triangles between those.

    One vertex stands for all in its cell that follow the same joint, so limbs never fuse.
    """
    starts = np.cumsum([0] + [len(part.positions) for part in parts[:-1]])
    triangles = np.concatenate(
        [solid_triangles(part) + start for part, start in zip(parts, starts, strict=True)]
    )
    points = np.concatenate([part.positions for part in parts]) / (_CELL * unit)
    owners = np.concatenate([part.owners for part in parts])
    # The dark rim under a paw depends on just how near the sole comes to the ground.
    soles = points[:, 1:2] < _SOLES / _CELL
    keys = np.column_stack([np.floor(np.where(soles, 3 * points, points)), owners, soles])
    cells = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
    a, b, c = (merged := np.sort(cells[triangles], axis=1)).T
    return _middlemost(points, cells), np.unique(merged[(a < b) & (b < c)], axis=0)


def _middlemost(points: Floats, cells: Ints) -> Ints:
    """For each cell, its point that is nearest to the mean of them all."""
    counts = np.bincount(cells)
    means = np.column_stack([np.bincount(cells, axis) / counts for axis in points.T])
    order = np.lexsort((np.square(points - means[cells]).sum(axis=1), cells))
    return np.asarray(order[np.cumsum(counts) - counts])


def facing_light(key: Floats, middle: Floats, size: float) -> Floats:
    """The (4, 4) that takes a cube round `middle` to the coordinates of a shadow map."""
    x, y, z = key.tolist()
    level = math.hypot(x, z)
    axes = [(z / level, 0, -x / level), (-x * y / level, level, -y * z / level), (-x, -y, -z)]
    return _to_unit_box(np.array(axes), middle, size)


def _to_unit_box(axes: Floats, middle: Floats, size: float) -> Floats:
    """The (4, 4) that takes a cube round `middle` to coordinates from 0 to 1 along `axes`."""
    matrix = np.eye(4)
    matrix[:3, :3] = axes / size
    matrix[:3, 3] = 0.5 - axes @ middle / size
    return matrix
