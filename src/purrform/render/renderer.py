"""One pose of an animal on its stage, as a picture."""

import itertools
from collections.abc import Iterator
from typing import Self

import moderngl
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from purrform.errors import LARGEST_SIDE, PurrformError
from purrform.geometry.arrays import Floats, Ints
from purrform.render.animal import AnimalMesh
from purrform.render.camera import Camera, ViewSpace, ground_under
from purrform.render.ground import GroundMesh, Uniforms
from purrform.render.opengl import open_context, screen_triangle, set_uniforms
from purrform.render.scenery import Props, Scenery
from purrform.render.shadows import Shadows
from purrform.rig.model import Rig
from purrform.stage.stage import Block, Stage

Pixels = NDArray[np.uint8]  # (height, width, 3), sRGB, top row first

LARGEST_TILE = 2048  # larger pictures are drawn in pieces, which bounds the memory for samples
SMALL_PICTURE = 800 * 450  # up to this many pixels are drawn at twice the size, for the whiskers
SAMPLES = 4


def check_size(size: tuple[int, int]) -> None:
    """Refuse a width and height that no picture may have."""
    if min(size) < 1 or max(size) > LARGEST_SIDE:
        raise PurrformError(
            f"A picture cannot be {size[0]}x{size[1]}: the limit is {LARGEST_SIDE:,} pixels a "
            "side, and the least is 1. Choose a size such as 1280x720."
        )


class Renderer:
    """Draws pictures of `size` (width, height). Use it in a `with` block, on one thread.

    Without `grain` the boards are plain, which makes a GIF much smaller.
    """

    def __init__(
        self, rig: Rig, stage: Stage, size: tuple[int, int], *, grain: bool = True
    ) -> None:
        check_size(size)
        self.size, self._unit = size, rig.hip_height
        self._ground, self._terrain = stage.ground, stage.terrain.in_units_of(self._unit)
        self._zoom = 2 if size[0] * size[1] <= SMALL_PICTURE else 1
        self._canvas = (size[0] * self._zoom, size[1] * self._zoom)
        self._tile = (min(self._canvas[0], LARGEST_TILE), min(self._canvas[1], LARGEST_TILE))
        self._context = context = open_context()
        try:
            self._scenery = Scenery(context, stage, self._unit, self._tile, grain)
            lights = self._scenery.lights
            self._animal = AnimalMesh(context, rig, **lights)
            self._props = stage.post and Props(context, stage, stage.post, **lights)
            self._mesh = stage.ground and GroundMesh(
                context, stage.ground, self._unit, self._tile, **lights
            )
            self._skins = self._animal.programs + (self._props.programs if self._props else [])
            self._shadows = Shadows(context, rig)
            # The floor filters its own pattern, so only solid things pay for multisampling.
            samples = min(SAMPLES, context.max_samples)
            self._samples = context.texture(self._tile, 4, samples=samples)
            depth = context.depth_renderbuffer(self._tile, samples=samples)
            self._solids = context.framebuffer(self._samples, depth)
            self._depth_alone = context.framebuffer(depth_attachment=depth)
            self._picture = context.framebuffer(context.renderbuffer(self._tile))
            self._overlay = screen_triangle(context, "overlay", SAMPLES=samples)
            context.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._context.release()

    def draw(
        self,
        positions: Floats,
        turns: Floats,
        camera: Camera,
        bird: tuple[Floats, Floats] | None = None,
    ) -> Pixels:
        """Draw one frame of `Motion.world()`: positions (joints, 3) and turns (joints, 4).

        `bird` is one position and rotation from `Plan.bird`. Without it, a bird hangs at rest.
        """
        view = ViewSpace(camera, self.size[0] / self.size[1], self._unit, self._ground)
        blocks = self._scenery.near(view)
        width, height = self._canvas
        canvas = None if self._tile == self._canvas else Image.new("RGB", self._canvas)
        with self._context:  # another renderer may have been used since
            points = self._animal.pose(view.local(positions), turns)
            coarse = points[self._shadows.vertices]
            origin = view.origin / self._unit
            grounds = ground_under(self._terrain, coarse + origin) - origin[1]
            uniforms = self._shadows.draw(coarse, grounds, view.key)
            if self._mesh:
                uniforms |= self._mesh.place(view, coarse, grounds)
            uniforms |= {"key": view.key, "level_axes": view.level_axes.T, "haze": view.haze}
            uniforms["eye"] = (*-view.axes[2], 0.0) if view.flat else (*view.eye, 1.0)
            props: list[Floats] = []
            shade = None
            if self._props:
                props, shadows = self._props.pose(bird, view)
                uniforms, shade = uniforms | shadows, Props.shade(shadows, view.key)
            for program in (*self._skins, *self._scenery.programs):
                set_uniforms(program, **uniforms)
            casters = self._scenery.casters(blocks, view)
            for program in self._skins:
                set_uniforms(program, blocks=casters)
            for left, top in itertools.product(
                range(0, width, self._tile[0]), range(0, height, self._tile[1])
            ):
                half = np.divide(self._tile, self._canvas)
                centre = (2 * np.divide((left, top), self._canvas) + half - 1) * (1, -1)
                tile = self._draw_tile(
                    view,
                    np.stack([centre, half]),
                    [points, *props],
                    blocks,
                    shade,
                    uniforms | {"blocks": casters},
                )
                if canvas:
                    canvas.paste(tile, (left, top))
        picture = canvas or tile
        return np.asarray(picture.reduce(self._zoom) if self._zoom > 1 else picture)

    def _draw_tile(
        self,
        view: ViewSpace,
        window: Floats,
        models: list[Floats],
        blocks: tuple[Block, ...],
        shade: Floats | None,
        uniforms: Uniforms,
    ) -> Image.Image:
        """`models` are the vertices of the animal, and then of each prop."""
        context, to_clip = self._context, view.to_clip(window)
        for program in (*self._skins, *self._scenery.programs):
            set_uniforms(program, to_clip=to_clip)
        # The floor goes first, to be filled in while the animal's vertices are worked on.
        context.enable_only(moderngl.NOTHING)
        shaded = shade is not None and self._bounds(_square_round(shade), to_clip) is not None
        backing = self._mesh.backing if self._mesh else self._picture
        self._scenery.draw_floor(blocks, view, window, backing, shaded)
        uniforms = uniforms | {"to_clip": to_clip}
        if self._mesh:
            self._mesh.draw_solid(uniforms, self._picture)

        corners = [np.vstack([view.local(b.corners()) * (1, y, 1) for y in (0, 1)]) for b in blocks]
        boxes = [self._bounds(points, to_clip) for points in (*models, *corners)]
        seen = [box for box in boxes if box is not None]
        if self._mesh and self._mesh.has_sheer(to_clip):
            seen = [np.array([(0, 0), self._tile])]
        self._solids.use()
        self._solids.clear()
        context.enable_only(moderngl.DEPTH_TEST)
        if self._mesh and seen:  # it is drawn already, but must hide what is behind it
            low, high = (2 * each(seen, axis=(0, 1)) / self._tile - 1 for each in (np.min, np.max))
            part = np.stack(
                [window[0] + window[1] * (high + low) / 2, window[1] * (high - low) / 2]
            )
            self._mesh.draw_depth(uniforms, self._depth_alone, view.to_clip(part))
            self._solids.use()
        self._animal.draw(sheer=False)
        context.enable(moderngl.CULL_FACE)
        self._scenery.draw_blocks(blocks, view, shade)
        if self._props:
            self._props.draw([box is not None for box in boxes[1:]])
        context.enable(moderngl.BLEND)
        self._solids.depth_mask = False
        self._animal.draw(sheer=True)
        if self._mesh:
            self._mesh.draw_sheer(uniforms)
        self._solids.depth_mask = True

        if seen:
            self._picture.use()
            context.enable_only(moderngl.BLEND)
            self._samples.use(0)
            for band in _bands(np.array(seen)):
                self._picture.scissor = band
                self._overlay.render()
            self._picture.scissor = (0, 0, *self._tile)
        data = self._picture.read(components=4)
        return Image.frombytes("RGB", self._tile, data, "raw", "RGBX", 0, -1)

    def _bounds(self, points: Floats, to_clip: Floats) -> Ints | None:
        """Two corners, (2, 2), round the tile's pixels that the points may cover, if any."""
        clip = np.einsum("ij,nj->in", to_clip[:, :3], points, order="C") + to_clip[:, 3:]
        if (clip[:3] > clip[3]).all(axis=1).any() or (clip[:3] < -clip[3]).all(axis=1).any():
            return None
        if clip[3].min() <= 0:
            return np.array([(0, 0), self._tile])
        pixels = (clip[:2] / clip[3] + 1) / 2 * np.array(self._tile)[:, None]
        corners = np.clip([pixels.min(axis=1) - 1, pixels.max(axis=1) + 2], 0, self._tile)
        return np.asarray(corners, int)


def _square_round(circle: Floats) -> Floats:
    """Four points on the floor, from an x, a z and a radius."""
    x, z, radius = circle.tolist()
    return np.array([(x + a * radius, 0.0, z + b * radius) for a in (-1, 1) for b in (-1, 1)])


def _bands(boxes: Ints) -> Iterator[tuple[int, int, int, int]]:
    """Rectangles (x, y, width, height) that cover some boxes (n, 2, 2), and never overlap."""
    for bottom, top in itertools.pairwise(np.unique(boxes[..., 1]).tolist()):
        own = boxes[(boxes[:, 0, 1] < top) & (boxes[:, 1, 1] > bottom), :, 0]
        if len(own):
            yield int(own.min()), bottom, int(np.ptp(own)), top - bottom
