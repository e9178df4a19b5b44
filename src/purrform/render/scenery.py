"""The floor, the backdrop and the stage's blocks in OpenGL."""

import math

import moderngl
import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from purrform.geometry.arrays import Floats
from purrform.render.opengl import load_program, screen_triangle, set_uniforms
from purrform.render.view import View
from purrform.stage.ground import Block, Stage

CASTERS = 16  # the nearest blocks, which cast shadows; the arrays in light.glsl are this long
BOARD = np.array([0.62, 5.0])  # width and length in hip heights
REPEAT = 64  # boards each way before the pattern comes round again
BOARD_HEADING = 0.5  # radians; askew, so that seams slide past whichever axis a path follows


class Scenery:
    def __init__(self, context: moderngl.Context, stage: Stage, unit: float) -> None:
        self._unit = unit
        self._blocks = [block for block in stage.blocks if max(block.heights) > 0]
        self._centres = np.array([(b.x, 0.0, b.z) for b in self._blocks]).reshape(-1, 3)
        self._radii = np.array([math.hypot(b.length, b.width) / 2 for b in self._blocks]) / unit
        self._floor = screen_triangle(context, "floor")
        self._box = context.vertex_array(
            load_program(context, "block"),
            [(context.buffer(_unit_box().astype("f4").tobytes()), "3f 3f", "corner", "facing")],
        )
        self.programs = (self._floor.program, self._box.program)
        self._grain = context.texture((256, 256), 1, _grain())
        self._grain.build_mipmaps()

    def near(self, view: View) -> tuple[Block, ...]:
        """The blocks that the haze does not hide, nearest first."""
        gaps = np.linalg.norm(view.local(self._centres), axis=1) - self._radii
        return tuple(self._blocks[i] for i in np.argsort(gaps) if gaps[i] < view.haze[1])

    def casters(self, blocks: tuple[Block, ...], view: View) -> dict[str, ArrayLike]:
        """The uniforms from which shaders work out the shadows of blocks."""
        table = np.zeros((CASTERS, 2, 4))
        for row, block in zip(table, blocks, strict=False):
            row[:] = self._describe(block, view)
        count = min(len(blocks), CASTERS)
        return {"block_count": count, "block_places": table[:, 0], "block_shapes": table[:, 1]}

    def draw_floor(self, view: View, window: Floats) -> None:
        cos, sin = math.cos(BOARD_HEADING), math.sin(BOARD_HEADING)
        to_boards = np.array([[cos, -sin], [sin, cos]]) / BOARD[:, None]
        starts, directions = view.rays(window)
        self._grain.use(0)
        set_uniforms(
            self._floor.program,
            ray_starts=starts,
            ray_directions=directions,
            to_boards=to_boards,
            first_board=to_boards @ view.origin[::2] / self._unit % REPEAT,
            repeat=float(REPEAT),
        )
        self._floor.render()

    def draw_blocks(self, blocks: tuple[Block, ...], view: View) -> None:
        self._grain.use(0)
        for index, block in enumerate(blocks):
            place, shape = self._describe(block, view)
            set_uniforms(self._box.program, index=index, place=place, shape=shape)
            self._box.render()

    def _describe(self, block: Block, view: View) -> Floats:
        x, _, z = view.local((block.x, 0.0, block.z))
        near, far = block.heights
        shape = np.array([block.width, block.length, near + far, far - near]) / (2 * self._unit)
        return np.array([(x, z, math.cos(block.heading), math.sin(block.heading)), shape])


def _unit_box() -> Floats:
    """Corners and normals, (30, 6), of a box from -1 to 1 with no bottom."""
    rows = []
    for normal in np.array([(1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1), (0, 1, 0)], float):
        u = np.roll(normal, 1)
        v = np.cross(normal, u)
        for a, b in ((-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)):
            rows.append(np.concatenate([normal + a * u + b * v, normal]))
    return np.array(rows)


def _grain() -> bytes:
    """Tiling wood grain that runs down the rows: rings cut at a slant, and fine fibres."""
    random = np.random.default_rng(4)

    def noise(along: float, across: float) -> Floats:
        field = ndimage.gaussian_filter(
            random.normal(size=(256, 256)), (along, across), mode="wrap"
        )
        return np.asarray(field / field.std())

    rings = np.sin(np.arange(256) * (2 * np.pi * 18 / 256) + 5 * noise(26, 14))
    grain = 0.55 * rings + 0.5 * noise(7, 0.7) + 0.5 * noise(30, 6)
    return np.clip(128 + 48 * grain, 0, 255).astype("u1").tobytes()
