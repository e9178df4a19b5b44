"""A part's textures and colours, in OpenGL and out of it."""

import io
from collections.abc import Sequence

import moderngl
import numpy as np
from PIL import Image

from purrform.errors import LARGEST_SIDE, PurrformError
from purrform.geometry.arrays import Floats, Ints
from purrform.render.opengl import set_uniforms
from purrform.rig.materials import UNREADABLE
from purrform.rig.model import MIRROR, REPEAT, SMOOTH, Material, Part, Sampler

LARGEST_TEXTURE = 4096


def read_texture(material: Material, *, glow: bool = False) -> Image.Image:
    """A material's colour or glow texture in RGBA, or one white pixel if it has none."""
    encoded = material.glow_texture if glow else material.texture
    if encoded is None:
        return Image.new("RGBA", (1, 1), "white")
    try:
        image: Image.Image = Image.open(io.BytesIO(encoded))
        if max(image.size) > LARGEST_SIDE:
            raise PurrformError(
                f"The texture of material {material.name!r} is {image.width}x{image.height}, over "
                f"the limit of {LARGEST_SIDE:,} pixels a side. Export the model with a smaller one."
            )
        if image.mode == "I;16":  # which Pillow would clip, and not scale
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        image = image.convert("RGBA")
    except UNREADABLE as error:
        raise PurrformError(
            f"The texture of material {material.name!r} cannot be read. "
            "Export the model again with PNG or JPEG textures."
        ) from error
    if material.alpha == "OPAQUE" or glow:
        image.putalpha(255)
    image.thumbnail((LARGEST_TEXTURE, LARGEST_TEXTURE))
    return image


def upload(
    context: moderngl.Context,
    image: Image.Image,
    sampler: Sampler = SMOOTH,
    levels: int = 4,
    *,
    blend: bool = False,
) -> moderngl.Texture:
    """Make an OpenGL texture. More mipmap `levels` than usual would mix an atlas's islands.

    To `blend` two levels doubles the cost, but hides the line between them on a wide surface.
    """
    texture = context.texture(image.size, 4, image.tobytes())
    near = far = moderngl.NEAREST if sampler.nearest else moderngl.LINEAR
    if levels and sampler.mipmaps and max(image.size) > 1:
        texture.build_mipmaps(max_level=levels)
        far = moderngl.LINEAR_MIPMAP_LINEAR if blend else moderngl.LINEAR_MIPMAP_NEAREST
    texture.filter = far, near
    texture.repeat_x, texture.repeat_y = (wrap == REPEAT for wrap in sampler.wrap)
    return texture


def uvs_and_colours(part: Part) -> tuple[Floats, Floats]:
    """Each vertex's place in the texture and its own RGBA, whether or not the part has them."""
    count = len(part.positions)
    return (
        np.zeros((count, 2)) if part.uvs is None else part.uvs,
        np.ones((count, 4)) if part.colours is None else part.colours,
    )


def attribute_buffer(context: moderngl.Context, parts: Sequence[Part]) -> moderngl.Buffer:
    rows = [np.hstack(uvs_and_colours(part), dtype="f4") for part in parts]
    return context.buffer(np.concatenate(rows).tobytes())


def bind_material(context: moderngl.Context, program: moderngl.Program, part: Part) -> None:
    """Set the culling, and the uniforms of `coat.glsl`, for drawing a part."""
    (context.disable if part.material.double_sided else context.enable)(moderngl.CULL_FACE)
    mirrors = [wrap == MIRROR for wrap in part.material.sampler.wrap]
    set_uniforms(program, mirrors=mirrors, faceted=int(part.faceted))


def cutoff(material: Material) -> float:
    """The least alpha that is drawn in a pass that has no blending."""
    return {"OPAQUE": -1.0, "MASK": material.cutoff, "BLEND": 0.5}[material.alpha]


def sampled(image: Image.Image, sampler: Sampler, uvs: Floats) -> Floats:
    """The nearest texels, from 0 to 1."""
    places = []
    for along, wrap, size in zip(uvs.T, sampler.wrap, image.size, strict=True):
        within = {REPEAT: along % 1, MIRROR: 1 - abs(along % 2 - 1)}.get(wrap, along)
        places.append((within * size).clip(0, size - 1).astype(int))
    return np.asarray(np.asarray(image)[places[1], places[0]] / 255)


def solid_triangles(part: Part) -> Ints:
    """The triangles that are mostly opaque, and so cast a shadow."""
    material = part.material
    if material.alpha == "OPAQUE":
        return part.triangles
    image, (uvs, tints) = read_texture(material), uvs_and_colours(part)
    corners = uvs[part.triangles]
    spots = (corners + corners.mean(axis=1, keepdims=True)) / 2
    alphas = sampled(image, material.sampler, spots.reshape(-1, 2))[:, 3].reshape(-1, 3)
    alphas = alphas * tints[part.triangles, 3] * material.colour[3]
    return np.asarray(part.triangles[np.median(alphas, axis=1) >= cutoff(material)])
