"""One pose of an animal on its stage, as a picture."""

import itertools
from typing import NamedTuple, Self

import moderngl
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from purrform.errors import LARGEST_SIDE, PurrformError
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.render.animal import AnimalMesh
from purrform.render.blocks import Blocks, block_shadows, caster_count, under_blocks
from purrform.render.camera import Camera, ViewSpace, ground_under
from purrform.render.cells import CELL, CellPass, Screen, doubled, mask_shape
from purrform.render.floor import Floor, floor_rectangle
from purrform.render.ground import SHADE_SIZE, GroundMesh
from purrform.render.opengl import Uniforms, open_context, packed, set_uniforms
from purrform.render.props import Props
from purrform.render.shadows import SPREAD, Shadows
from purrform.render.wash import Wash
from purrform.rig.model import Rig
from purrform.stage.ground import is_plain
from purrform.stage.stage import Stage

Pixels = NDArray[np.uint8]  # (height, width, 3), sRGB, top row first

LARGEST_TILE = 2048  # larger pictures are drawn in pieces, which bounds the memory for samples
SMALL_PICTURE = 800 * 450  # up to this many pixels are drawn at twice the size, for the whiskers
SAMPLES = 4
_FEW_CELLS = 0.45  # the share below which erasing some cells is quicker than clearing all


class _Scene(NamedTuple):
    """What every tile of a frame shares, in view space."""

    view: ViewSpace
    uniforms: Uniforms
    meshes: list[tuple[Floats, Ints]]  # the animal, then each prop: points, and where patches start
    blocks: Floats
    shadows: list[Floats]  # as `Floor.draw` takes them
    shade: Floats | None  # as `Blocks.draw` takes it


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
            lights = {
                "CASTERS": caster_count(stage),
                "PROPS": int(stage.post is not None),
                "GROUND": int(stage.ground is not None),
            }
            self._wash = wash = Wash(context, mask_shape(self._tile), **lights)
            grass = stage.ground is not None and is_plain(stage.ground.mesh())
            self._floor = Floor(context, mask_shape(self._tile), wash, grain=grain, grass=grass)
            self._blocks = Blocks(context, stage, self._unit, wash, **lights)
            self._animal = AnimalMesh(context, rig, **lights)
            self._props = stage.post and Props(context, stage, stage.post, **lights)
            self._mesh = stage.ground and GroundMesh(
                context, stage.ground, self._unit, self._tile, **lights
            )
            self._programs = self._animal.programs + wash.programs + self._floor.programs
            self._programs += self._props.programs if self._props else []
            self._shadows = Shadows(context, rig)
            # The floor filters its own pattern, so only solid things pay for multisampling.
            samples = min(SAMPLES, context.max_samples)
            self._samples = context.texture(self._tile, 4, samples=samples)
            depth = context.depth_renderbuffer(self._tile, samples=samples)
            self._solids = context.framebuffer(self._samples, depth)
            self._depth_alone = context.framebuffer(depth_attachment=depth)
            self._picture = context.framebuffer(context.renderbuffer(self._tile))
            self._overlay = CellPass(context, "overlay", CELL, SAMPLES=samples)
            self._eraser = CellPass(context, "erase", 2 * CELL)
            self._read = np.empty((*self._tile[::-1], 4), np.uint8)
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
        return np.ascontiguousarray(self.draw_padded(positions, turns, camera, bird)[..., :3])

    def draw_padded(
        self,
        positions: Floats,
        turns: Floats,
        camera: Camera,
        bird: tuple[Floats, Floats] | None = None,
    ) -> NDArray[np.uint8]:
        """As `draw`, with an unused fourth byte in each pixel, which saves an encoder a copy."""
        view = ViewSpace(camera, self.size[0] / self.size[1], self._unit, self._ground)
        (width, height), (wide, high) = self._canvas, self._tile
        canvas = np.empty((height, width, 4), np.uint8)
        with self._context:  # another renderer may have been used since
            scene = self._pose(view, positions, turns, bird)
            for left, top in itertools.product(range(0, width, wide), range(0, height, high)):
                half = np.divide(self._tile, self._canvas)
                centre = (2 * np.divide((left, top), self._canvas) + half - 1) * (1, -1)
                self._draw_tile(scene, np.stack([centre, half]))
                self._picture.read_into(self._read, components=4)
                rows = self._read[::-1]
                canvas[top : top + high, left : left + wide] = rows[: height - top, : width - left]
        if self._zoom == 1:
            return canvas
        large = Image.frombuffer("RGBX", self._canvas, canvas, "raw", "RGBX", 0, 1)
        return np.asarray(large.reduce(self._zoom))

    def _pose(
        self, view: ViewSpace, positions: Floats, turns: Floats, bird: tuple[Floats, Floats] | None
    ) -> _Scene:
        """Move the meshes, and draw the shadow maps."""
        points = self._animal.pose(view.local(positions), turns)
        coarse = points.take(self._shadows.vertices, axis=0)
        origin = view.origin / self._unit
        grounds = ground_under(self._terrain, coarse + origin) - origin[1]
        uniforms = self._shadows.draw(coarse, grounds, view.key) | self._wash.uniforms
        if self._mesh:
            uniforms |= self._mesh.place(view, coarse, grounds)
        blocks = self._blocks.near(view)
        uniforms |= {"key": view.key, "level_axes": view.level_axes.T, "haze": view.haze}
        uniforms["eye"] = (*-view.axes[2], 0.0) if view.flat else (*view.eye, 1.0)
        uniforms["blocks"] = self._blocks.casters(blocks)

        meshes = [(points.take(self._animal.patch_vertices, axis=0), self._animal.patch_starts)]
        under, slant = coarse.T[::2], view.key[::2, None] / view.key[1]
        spots = np.hstack([under, under - slant * coarse[:, 1]])
        margin = SHADE_SIZE if self._mesh else SPREAD  # a ground shades the floor too
        shadows = [floor_rectangle(spots, margin), block_shadows(blocks, view.key)]
        shade = None
        if self._props:
            patches, capsules = self._props.pose(bird, view)
            meshes += [(p.reshape(-1, 3), np.arange(len(p)) * p.shape[1]) for p in patches]
            uniforms, shade = uniforms | capsules, Props.shade(capsules, view.key)
            shadows.append(floor_rectangle(shade[:2, None], shade[2]))
        return _Scene(view, uniforms, meshes, blocks, shadows, shade)

    def _draw_tile(self, scene: _Scene, window: Floats) -> None:
        context, screen = self._context, Screen(scene.view, window, self._tile)
        uniforms = packed(scene.uniforms | {"to_clip": screen.to_clip})
        for program in self._programs:
            set_uniforms(program, **uniforms)
        # The floor goes first, to be filled in while the animal's vertices are worked on.
        context.enable_only(moderngl.NOTHING)
        backing = self._mesh.backing if self._mesh else self._picture
        self._floor.draw(screen, backing, scene.blocks, scene.shadows)
        if self._mesh:
            self._mesh.draw_solid(uniforms, screen.to_clip, self._picture)

        boxes = [screen.boxes(*mesh) for mesh in scene.meshes]
        faces, filled = under_blocks(screen, scene.blocks)
        # Where one face of a block is all there is to see, one sample is enough.
        touched = screen.under_boxes(np.hstack(boxes))
        touched |= faces.any(axis=(0, 1)) & ~(filled & (self._mesh is None))
        if self._mesh and self._mesh.has_sheer(screen.to_clip):
            touched[:] = True
        if not (touched.any() or filled.any()):
            return
        context.enable_only(moderngl.DEPTH_TEST)
        self._erase(doubled(touched))
        if self._mesh:  # it is drawn already, but must hide what is behind it
            self._depth_alone.scissor, part = screen.part(touched)
            self._mesh.draw_depth(uniforms, self._depth_alone, part)
            self._solids.use()
        self._animal.draw(sheer=False)
        context.enable(moderngl.CULL_FACE)
        if self._props:
            self._props.draw([bool((b[2:] > b[:2]).all(axis=0).any()) for b in boxes[1:]])
        targets = (
            (self._solids, moderngl.DEPTH_TEST, touched),
            (self._picture, moderngl.BLEND, ~touched),
        )
        self._blocks.draw(screen, targets, scene.blocks, faces, uniforms, scene.shade)
        self._solids.use()
        context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE | moderngl.BLEND)
        self._solids.depth_mask = False
        self._animal.draw(sheer=True)
        if self._mesh:
            self._mesh.draw_sheer(uniforms, screen.to_clip)
        self._solids.depth_mask = True

        context.enable_only(moderngl.BLEND)
        self._samples.use(0)
        self._overlay.draw(self._picture, touched)

    def _erase(self, cells: Bools) -> None:
        """Empty at least some cells of the multisampled target, and start to draw on it."""
        self._solids.use()
        if cells.mean() > _FEW_CELLS:
            self._solids.clear()
        else:
            self._context.depth_func = "1"  # always
            self._eraser.draw(self._solids, cells)
            self._context.depth_func = "<"
