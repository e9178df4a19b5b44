"""The endless floor and the backdrop in OpenGL."""

import functools
import math
from collections.abc import Sequence

import moderngl
import numpy as np
from scipy import ndimage

from purrform.geometry.arrays import Bools, Floats
from purrform.render.blocks import behind_tops
from purrform.render.camera import ViewSpace
from purrform.render.cells import CELL, CellPass, Screen, doubled
from purrform.render.opengl import set_uniforms
from purrform.render.wash import Wash

_SIDE = 2 * CELL  # pixels; each cell that is drawn has a cost of its own
_MARGIN = 4  # pixels round a cell that filtering may read
_SWITCHES = "FLOOR", "GRAIN", "WASHED", "HAZY"  # of floor.glsl
_LEVEL = np.array([0.0, 1.0, 0.0, 0.0])  # the floor's plane
_BOARD = np.array([0.62, 5.0])  # width and length in hip heights
REPEAT = 64  # boards each way before the pattern comes round again; a power of two
_GRAIN_SIZE = (512, 1024)  # enlarged beforehand, which is cheaper than filtering every pixel
_FINEST = 1.25 / 20  # widths of a board to a pixel, past which floor.glsl shows no grain
_BOARD_HEADING = 0.5  # radians; askew, so that seams slide past whichever axis a path follows
_COS, _SIN = math.cos(_BOARD_HEADING), math.sin(_BOARD_HEADING)
_TO_BOARDS = np.array([[_COS, -_SIN], [_SIN, _COS]]) / _BOARD[:, None]


class Floor:
    def __init__(
        self,
        context: moderngl.Context,
        shape: tuple[int, int],
        wash: Wash,
        *,
        grain: bool,
        grass: bool,
    ) -> None:
        """`shape` is that of the picture's masks. A floor of `grass` has no boards."""
        self._wash = wash
        # The sky, the far boards, the near ones, those in shadow, and the last two with no haze.
        cases = [(0, 0, 0, 1), (1, 0, 0, 1)]
        cases += [(1, int(grain), washed, hazy) for hazy in (1, 0) for washed in (0, 1)]
        shared = {"CASTERS": 0, "PROPS": 0, "REPEAT": REPEAT, "GRASS": int(grass)} | wash.constants
        passes = {
            case: CellPass(
                context, "floor", _SIDE, **dict(zip(_SWITCHES, case, strict=True)), **shared
            )
            for case in dict.fromkeys(cases)
        }
        self._passes = [passes[case] for case in cases]
        self.programs = [each.program for each in passes.values()]
        self._grain = context.texture(_GRAIN_SIZE, 1, _grain() if grain else None)
        self._grain.filter = moderngl.NEAREST, moderngl.NEAREST
        rows, columns = _SIDE * np.indices((shape[0] // 2, shape[1] // 2))
        ends = -_MARGIN, _SIDE + _MARGIN
        corners = [(columns + x, rows + y, np.ones_like(rows)) for x in ends for y in ends]
        self._corners: Floats = np.array(corners, "f4").swapaxes(0, 1).copy()

    def draw(
        self,
        screen: Screen,
        target: moderngl.Framebuffer,
        blocks: Floats,
        shadows: Sequence[Floats],
    ) -> None:
        """Draw the floor and the backdrop, except where one of `blocks` will be drawn over them.

        `shadows` are quadrilaterals (n, 4, 3) round those of the animal, the blocks and the props.
        """
        view = screen.view
        shown = ~behind_tops(screen, blocks, self._corners)
        kinds = np.arange(1, len(shadows) + 1, dtype="u1").repeat([len(each) for each in shadows])
        needs = (screen.under_quads(np.concatenate(shadows)) * kinds[:, None, None]).max(axis=0)
        self._wash.draw(screen, _LEVEL, needs * shown.repeat(2, axis=0).repeat(2, axis=1))

        to_floor = screen.onto(_LEVEL)[[0, 2, 3]]
        cases = 2 - self._is_far(to_floor)
        cases[doubled(needs > 0)] = 3
        cases[(cases > 1) & self._is_clear(to_floor, view)] += 2
        cases[math.ceil((view.skyline(screen.window) * screen.size[1] + 2) / _SIDE) :] = 0
        first_board = _TO_BOARDS @ view.origin[::2] / view.unit % REPEAT
        starts, directions = screen.rays
        self._grain.use(0)
        for case in np.unique(cases[shown]).tolist():
            set_uniforms(
                self._passes[case].program,
                to_floor=to_floor,
                to_boards=np.column_stack([_TO_BOARDS, first_board]) @ to_floor,
                ray_heights=starts[1],
                ray_directions=directions,
            )
            self._passes[case].draw(target, shown & (cases == case))

    def _is_clear(self, to_floor: Floats, view: ViewSpace) -> Bools:
        """Which cells show only floor that is short of the haze."""
        x, z, w = np.tensordot(to_floor.astype("f4"), self._corners, 1)
        above = not view.flat and view.eye[1] > 0
        return np.asarray((np.sqrt(x * x + z * z) < view.haze[0] * w).all(axis=0) & above)

    def _is_far(self, to_floor: Floats) -> Bools:
        """Which cells have boards too narrow to show their grain."""
        across, w = _TO_BOARDS[0] @ to_floor[:2], to_floor[2]
        # How fast `across` over `w` changes along each side of a pixel, times `w` squared.
        rows = np.vstack([np.outer(across[:2], w) - np.outer(w[:2], across), w]).astype("f4")
        x, y, w = np.tensordot(rows, self._corners, 1)
        return np.asarray((abs(x) + abs(y) > _FINEST * w * w).all(axis=0))


def floor_rectangle(points: Floats, margin: float) -> Floats:
    """A rectangle on the floor, (1, 4, 3), round some x and z, (2, n), and along their length."""
    arms = points - points.mean(axis=1, keepdims=True)
    (xx, xz), (_, zz) = (arms @ arms.T).tolist()
    heading = math.atan2(2 * xz, zz - xx) / 2
    cos, sin = math.cos(heading), math.sin(heading)
    axes = np.array([(cos, 0, -sin), (sin, 0, cos)])
    spots = axes[:, ::2] @ points
    (a, b), (c, d) = spots.min(axis=1) - margin, spots.max(axis=1) + margin
    return np.asarray(np.array([[(a, b), (a, d), (c, d), (c, b)]]) @ axes)


@functools.cache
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
    zoom = np.divide(_GRAIN_SIZE[::-1], grain.shape)
    grain = ndimage.zoom(grain, zoom, order=1, mode="grid-wrap", grid_mode=True)
    return bytes(np.clip(128 + 48 * grain, 0, 255).astype("u1"))
