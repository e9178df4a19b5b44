"""Toon shading: an animal in flat colours with an outline, on a transparent background."""

from dataclasses import dataclass
from typing import Self

import moderngl
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from purrform.geometry.arrays import Floats
from purrform.render.colour import MOST_TONES, areas, flat_texture
from purrform.render.materials import attribute_buffer, bind_material, cutoff, upload
from purrform.render.opengl import load_program, open_context, set_uniforms
from purrform.rig.model import Rig

_OVERLAP = (0.045, 0.16)  # hip heights of depth at which a line begins, and is at its boldest
_SPECK = 2.2  # a line with less ink than this many squares of the outline's width is left out
_INNER = 0.72  # the boldest line inside the silhouette, as a share of the outline

_CANVAS = 2400  # pixels a side, up to which a picture is drawn larger and then reduced
_FEATURE = 0.02  # of the whole skin: a smaller part, such as an eye, may be quite black
_CHARCOAL = 0.3
_STRAY = 0.4  # distance in sRGB from every tone, beyond which a colour is kept
_FURTHEST = 50.0  # hip heights


@dataclass(frozen=True, eq=False)
class Drawing:
    """A posed mesh in pixels: x right and y up from the bottom left, and z towards the viewer."""

    points: Floats
    normals: Floats
    behind: Floats  # for each vertex; above a half, it takes the dark tone of a far leg
    eyes: Floats  # (2, 4): middle and radius, which is 0 for an eye that is not to be drawn
    eye_shapes: Floats  # (2, 4): which way is up, width over height, and 1 if the nose is right
    lids: float  # 1 when shut
    mirrored: bool = False


class Toon:
    """Draws at `scale` pixels to a hip height. Use it in a `with` block, on one thread."""

    def __init__(
        self, rig: Rig, size: tuple[int, int], scale: float, line: float, iris: Floats
    ) -> None:
        parts = rig.parts
        self._zoom = zoom = min(max(_CANVAS // max(size), 1), 4)
        self._parts, self._scale, self._line = parts, scale * zoom, line * zoom
        self._canvas = canvas = (size[0] * zoom, size[1] * zoom)
        textures = [flat_texture(part, rig.hip_height, scale) for part in parts]
        self._tones = [np.resize(tones, (MOST_TONES, 3)) for _, tones in textures]
        sizes = np.array([areas(part).sum() for part in parts])
        self._darkest = np.where(sizes > _FEATURE * sizes.sum(), _CHARCOAL, 0.0)
        self._ink = 0.04 + 0.2 * self._tones[sizes.argmax()].mean(axis=0) ** 2
        self._context = context = open_context()
        try:
            self._program = load_program(context, "toon", TONES=MOST_TONES)
            depth = _FURTHEST * self._scale
            set_uniforms(self._program, canvas=(*canvas, depth), ink=self._ink, iris=iris)
            set_uniforms(self._program, stroke=0.8 * self._line, pixel=float(zoom), stray=_STRAY)
            starts = np.cumsum([0, *(len(part.positions) for part in parts)])
            triangles = [part.triangles + at for part, at in zip(parts, starts[:-1], strict=True)]
            self._vertices = context.buffer(reserve=28 * int(starts[-1]), dynamic=True)
            self._mesh = context.vertex_array(
                self._program,
                [
                    (self._vertices, "3f 3f 1f", "point", "normal", "behind"),
                    (attribute_buffer(context, parts), "2f 4f", "uv", "paint"),
                ],
                context.buffer(np.concatenate(triangles).astype("u4").tobytes()),
            )
            self._textures = [
                upload(context, texture, part.material.sampler, levels=0)
                for part, (texture, _) in zip(parts, textures, strict=True)
            ]
            layers = [context.texture(canvas, 4), context.texture(canvas, 1, dtype="f4")]
            self._picture = context.framebuffer(layers, context.depth_renderbuffer(canvas))
        except BaseException:
            context.release()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._context.release()

    def draw(self, drawing: Drawing) -> Image.Image:
        """Draw one pose as RGBA, with straight alpha."""
        zoom = self._zoom
        columns = [drawing.points * zoom, drawing.normals, drawing.behind]
        self._vertices.write(np.column_stack(columns).astype("f4").tobytes())
        # Arrays of vectors are given as columns, as matrices are.
        eyes, shapes = (drawing.eyes * zoom).T, drawing.eye_shapes.T
        set_uniforms(self._program, eyes=eyes, eye_shapes=shapes, lids=float(drawing.lids))
        self._picture.use()
        self._picture.clear()
        self._context.enable_only(moderngl.DEPTH_TEST)
        # Rows are drawn top first, which is itself a mirror.
        self._context.front_face = "ccw" if drawing.mirrored else "cw"
        first = 0
        looks = zip(self._parts, self._textures, self._tones, self._darkest, strict=True)
        for part, texture, tones, darkest in looks:
            texture.use(0)
            bind_material(self._context, self._program, part)
            set_uniforms(self._program, cutoff=cutoff(part.material), darkest=darkest)
            set_uniforms(self._program, tones=np.pad(tones, ((0, 0), (0, 1))).T)
            self._mesh.render(vertices=part.triangles.size, first=first)
            first += part.triangles.size
        return self._inked(drawing.points)

    def _inked(self, points: Floats) -> Image.Image:
        """Read the picture back and outline it. Only the box round the animal is processed."""
        zoom, margin = self._zoom, self._line / self._zoom + 2
        picture = Image.new("RGBA", (self._canvas[0] // zoom, self._canvas[1] // zoom))
        across, down = points[:, 0], picture.height - points[:, 1]
        box = np.array([(across.min(), down.min()), (across.max(), down.max())])
        low, high = (box + np.array([[-margin], [margin + 1]])).astype(int).clip(0, picture.size)
        left, top, width, height = (zoom * np.concatenate([low, high - low])).tolist()
        window = (left, top, width, height)
        pixels = np.frombuffer(self._picture.read(window, 4), np.uint8).reshape(height, width, 4)
        depths = np.frombuffer(self._picture.read(window, 1, attachment=1, dtype="f4"), "f4")
        nearness = depths.reshape(height, width) / np.float32(self._scale)
        part = _outlined(pixels, nearness, self._ink, self._line, zoom)
        picture.paste(part, (left // zoom, top // zoom))
        return picture


def _outlined(
    pixels: NDArray[np.uint8], nearness: Floats, ink: Floats, width: float, zoom: int
) -> Image.Image:
    """Outline an RGBA picture by `width` of its pixels, and make it `zoom` times smaller.

    `nearness` is in hip heights. The outline lies outside, so thin limbs keep their colour.
    """
    solid = pixels[..., 3] > 0
    inner = max(_INNER * width, zoom)
    widths = np.zeros(solid.shape, np.float32)
    for depth, inside, into in ((nearness, solid, widths), (nearness.T, solid.T, widths.T)):
        rise = np.diff(depth, axis=0)
        # A surface that only slopes away falls as steeply on the next pixel too.
        jump = np.abs(rise[1:-1]) - np.minimum(np.abs(rise[:-2]), np.abs(rise[2:]))
        rows, columns = np.nonzero((jump > _OVERLAP[0]) & inside[1:-2] & inside[2:-1])
        bold = np.interp(jump[rows, columns], _OVERLAP, (0.3, 1.0)) * inner
        rows += 1 + (rise[rows + 1, columns] > 0)
        into[rows, columns] = np.maximum(into[rows, columns], bold)

    strokes, _ = ndimage.label(widths > 0, np.ones((3, 3)))
    seeds = np.nonzero(strokes)
    is_long = np.bincount(strokes[seeds], widths[seeds]) > _SPECK * width**2
    widths[seeds] *= is_long[strokes[seeds]]
    line = ~solid & _within(solid * np.float32(width + 0.5), width + 0.5)
    line |= _within(widths / 2 + (widths > 0) * np.float32(0.25), inner / 2 + 0.25)
    paint = np.append(np.round(255 * ink), 255).astype(np.uint8)
    words = np.where(line, paint.view(np.uint32), pixels.view(np.uint32)[..., 0])
    # Reducing weighs colours by their alpha, and gives straight alpha back.
    return Image.fromarray(words[..., None].view(np.uint8)).reduce(zoom)


def _within(radii: Floats, most: float) -> NDArray[np.bool_]:
    """The union of a disc on each pixel. Squared distance is a sum, so each axis is swept alone."""
    spare = radii * radii
    for axis in (0, 1):
        before = spare.swapaxes(0, axis)
        spare = spare.copy()
        after = spare.swapaxes(0, axis)
        for step in range(1, min(int(most) + 1, len(before))):
            less = before - np.float32(step * step)
            np.maximum(after[step:], less[:-step], out=after[step:])
            np.maximum(after[:-step], less[step:], out=after[:-step])
    return spare > 0
