"""A picture as a grid of square cells, so that a pass runs only where it changes something.

A mask is (rows, columns) of booleans, with the bottom row first as in OpenGL. Pixels are counted
from the bottom left corner, and points are in view space.
"""

import moderngl
import numpy as np

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.render.camera import ViewSpace
from purrform.render.opengl import load_program

CELL = 16  # pixels a side
_MARGIN = 2  # pixels by which a mask overreaches, for rounding and for filters
_REACH = 0.5 + _MARGIN / CELL  # from the middle of a cell
_DEPTH_STEP = 1e-6  # a depth buffer may not tell surfaces apart that are closer
_NEXT, _LAST = [1, 2, 0], [2, 0, 1]


def mask_shape(size: tuple[int, int]) -> tuple[int, int]:
    """The rows and columns that cover a picture. Both are even, so that cells can be paired."""
    return -(-size[1] // (2 * CELL)) * 2, -(-size[0] // (2 * CELL)) * 2


def doubled(mask: Bools) -> Bools:
    """The same mask in cells of twice the side."""
    rows = mask[::2] | mask[1::2]
    return np.asarray(rows[:, ::2] | rows[:, 1::2])


class Screen:
    """A window of a view, as `ViewSpace.to_clip` takes it, drawn at `size` pixels."""

    def __init__(self, view: ViewSpace, window: Floats, size: tuple[int, int]) -> None:
        self.view, self.window, self.size, self.shape = view, window, size, mask_shape(size)
        self.to_clip = view.to_clip(window)
        x, y = size[0] / 2, size[1] / 2
        self._to_cells = np.array([(x, 0, 0, x), (0, y, 0, y), (0, 0, 0, CELL)]) @ self.to_clip
        # The starts and the directions of rays, (2, 3, 3), from a pixel's x, y and 1.
        self.rays = np.array(view.rays(window)) @ [(1 / x, 0, -1), (0, 1 / y, -1), (0, 0, 1)]

    def onto(self, plane: Floats) -> Floats:
        """The (4, 3) from a pixel's x, y and 1 to where it sees a plane, before division by w.

        `plane` is a unit normal and the origin's height above it. Rays fall towards it if w > 0.
        """
        starts, directions = self.rays
        heights, falls = plane[:3] @ starts + (0, 0, plane[3]), -plane[:3] @ directions
        if self.view.flat:  # every ray has the same direction; otherwise, the same start
            return np.vstack([starts * falls[2] + directions[:, 2:] * heights, falls])
        return np.vstack([starts[:, 2:] * falls + directions * heights[2], falls])

    def part(self, mask: Bools) -> tuple[tuple[int, int, int, int], Floats]:
        """A rectangle round some cells: its x, y, width and height, and its projection."""
        columns, rows = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
        corners = CELL * np.array([(columns[0], rows[0]), (columns[-1] + 1, rows[-1] + 1)])
        (left, bottom), (right, top) = corners.tolist()
        low, high = self.window[1] * corners / self.size
        window = np.array([self.window[0] - self.window[1] + low + high, high - low])
        return (left, bottom, right - left, top - bottom), self.view.to_clip(window)

    def boxes(self, points: Floats, starts: Ints) -> Ints:
        """The left, bottom, right and top edges, (4, n), of the cells round patches of a mesh.

        `points` are their vertices, (k, 3), and `starts` the first of each patch.
        """
        to_cells = self._to_cells.astype("f4")
        # A matrix product of this size would wake threads that then spin.
        clip = np.einsum("ij,jn->in", to_cells[:, :3], points.T.copy()) + to_cells[:, 3:]
        cells = clip[:2] / np.maximum(clip[2], 1e-6)
        low, high = np.minimum.reduceat(cells, starts, 1), np.maximum.reduceat(cells, starts, 1)
        if clip[2].min() <= 0:  # a patch that reaches past the eye may be anywhere
            behind = clip[2] <= 0
            low[:, np.logical_or.reduceat(behind, starts)] = 0
            high[:, np.logical_or.reduceat(behind, starts)] = np.inf
            high[:, np.logical_and.reduceat(behind, starts)] = -2
        edges = np.vstack([low - 1 / CELL, high + 1 / CELL + 1])
        return np.asarray(edges.clip(0, np.array(self.shape[::-1] * 2)[:, None]), int)

    def under_boxes(self, boxes: Ints) -> Bools:
        """The cells inside any of some boxes, by summing the steps at their corners."""
        steps = np.zeros((self.shape[0] + 1, self.shape[1] + 1), np.int32)
        signs = np.array([[1], [-1], [-1], [1]], np.int32)
        np.add.at(steps, (boxes[[1, 1, 3, 3]], boxes[[0, 2, 0, 2]]), signs)
        return np.asarray(steps.cumsum(axis=0).cumsum(axis=1)[:-1, :-1] > 0)

    def under_quads(self, corners: Floats, *, whole: bool = False) -> Bools:
        """A mask for each convex quadrilateral, (n, 4, 3), empty unless it is seen anticlockwise.

        They may reach behind the eye. With `whole`, a cell counts only if all of it is covered.
        """
        clip = corners @ self._to_cells[:, :3].T + self._to_cells[:, 3]
        after = clip[:, [1, 2, 3, 0]]
        # A place (x, y, 1) is inside if its product with each of these is positive.
        edges = clip[..., _NEXT] * after[..., _LAST] - clip[..., _LAST] * after[..., _NEXT]
        facing = (edges.sum(axis=1) * clip[:, 0]).sum(axis=1) > 0
        edges[abs(after - clip).max(axis=2) < 1e-6] = 0, 0, 1  # the side of a ramp is a triangle
        a, b, c = edges[facing].transpose(2, 0, 1)[..., None]
        slack = (abs(a) + abs(b)) * (-_REACH if whole else _REACH)
        a = np.where(a == 0, 1e-30, a)
        limits = -(b * (np.arange(self.shape[0]) + 0.5) + c + slack) / a
        left = np.where(a > 0, limits, -np.inf).max(axis=1)[..., None]
        right = np.where(a < 0, limits, np.inf).min(axis=1)[..., None]
        middles, masks = np.arange(self.shape[1]) + 0.5, np.zeros((len(clip), *self.shape), bool)
        masks[facing] = (left <= middles) & (middles <= right)
        return masks

    def seen_quads(self, corners: Floats) -> tuple[Bools, Bools]:
        """The masks of `under_quads`, less each cell in which another quadrilateral hides all of
        one; and the cells that one fills, with no edge in sight."""
        masks, filled = self.under_quads(corners), np.zeros(self.shape, bool)
        shown = np.flatnonzero(masks.any(axis=(1, 2)))
        if not len(shown):
            return masks, filled
        quads = corners[shown]
        normals = np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1])
        planes = np.column_stack([normals, -(normals * quads[:, 0]).sum(axis=1)])
        planes = planes @ np.linalg.inv(np.vstack([self._to_cells, CELL * self.to_clip[2]]))
        # A plane's depth is linear in a cell's column and row. These are for each covered cell.
        quad, row, column = masks[shown].nonzero()
        across, up, depth = (-planes[:, :3] / planes[:, 3:]).T[:, quad]
        depth += across * (column + 0.5) + up * (row + 0.5)
        fills = self.under_quads(quads, whole=True)[quad, row, column]
        fills &= abs(depth) + (abs(across) + abs(up)) * _REACH < 1  # neither too near nor too far

        order = np.flatnonzero(fills)[np.argsort(-depth[fills])]
        fronts = np.full(self.shape, -1)
        fronts[row[order], column[order]] = order  # the nearest is written last
        front = fronts[row, column]
        slack = (abs(across - across[front]) + abs(up - up[front])) * _REACH + _DEPTH_STEP
        hidden = (front >= 0) & (depth - depth[front] > slack)
        masks[shown[quad[hidden]], row[hidden], column[hidden]] = False
        return masks, (fronts >= 0) & (masks[shown].sum(axis=0) == 1)

    def runs(self, mask: Bools) -> Floats:
        """The left, bottom, right and top, from -1 to 1, of each run of cells in a row, (n, 4)."""
        padded = np.zeros((self.shape[0], self.shape[1] + 2), bool)
        padded[:, 1:-1] = mask
        rows, columns = (padded[:, 1:] != padded[:, :-1]).nonzero()
        rows[1::2] += 1
        ends = np.column_stack([columns, rows]) * (2 * CELL / np.array(self.size)) - 1
        return np.asarray(ends.reshape(-1, 4))


class CellPass:
    """A program that is run on chosen cells of `side` pixels, each drawn as one large point.

    A software renderer would shade twice along the diagonal of two triangles.
    """

    def __init__(self, context: moderngl.Context, name: str, side: int, **constants: int) -> None:
        self.program, self._side = load_program(context, name, SIDE=side, **constants), side
        self._cells = context.buffer(reserve=8, dynamic=True)
        self._array = context.vertex_array(self.program, [(self._cells, "2i", "cell")])
        self._context = context

    def draw(self, target: moderngl.Framebuffer, mask: Bools) -> None:
        cells = np.array(mask.nonzero(), "i4").tobytes("F")
        if cells:
            self._cells.orphan(len(cells))
            self._cells.write(cells)
            self.program["cell_counts"] = mask.shape[::-1]
            # A point is dropped if its middle is outside the viewport.
            target.viewport = (0, 0, mask.shape[1] * self._side, mask.shape[0] * self._side)
            target.use()
            self._context.enable(moderngl.PROGRAM_POINT_SIZE)
            self._array.render(moderngl.POINTS, len(cells) // 8)
            target.viewport = (0, 0, *target.size)


def split_patches(points: Floats, triangles: Ints, most: int) -> list[Ints]:
    """Groups of up to `most` triangles that lie together, by halving along the longest side."""
    middles = np.asarray(sum(points[corner] for corner in triangles.T))
    patches, waiting = [], [np.arange(len(triangles))]
    while waiting:
        group = waiting.pop()
        if len(group) <= most:
            patches.append(triangles[np.sort(group)])  # in the file's order, which reuses vertices
        else:
            axis = np.ptp(middles[group[:: max(len(group) // 128, 1)]], axis=0).argmax()
            half = len(group) // 2
            order = middles[group, axis].argpartition(half)
            waiting += [group[order[:half]], group[order[half:]]]
    return patches
