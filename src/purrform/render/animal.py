"""The animal's mesh and materials in OpenGL."""

import io

import moderngl
import numpy as np
from PIL import Image

from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats
from purrform.render.opengl import load_program, set_uniforms
from purrform.render.skin import Skin
from purrform.rig.model import Material, Rig

LARGEST_TEXTURE = 4096


class Animal:
    def __init__(self, context: moderngl.Context, rig: Rig, casters: int, props: bool) -> None:
        self._context, self._parts, self._skin = context, rig.parts, Skin(rig)
        starts = np.cumsum([0] + [len(part.positions) for part in rig.parts[:-1]])
        triangles = [part.triangles + start for part, start in zip(rig.parts, starts, strict=True)]
        uvs = [np.zeros((len(p.positions), 2)) if p.uvs is None else p.uvs for p in rig.parts]
        self.triangles = context.buffer(np.concatenate(triangles).astype("u4").tobytes())
        self.points = context.buffer(reserve=12 * self._skin.count, dynamic=True)
        self._normals = context.buffer(reserve=12 * self._skin.count, dynamic=True)
        self.program = load_program(context, "animal", CASTERS=casters, PROPS=int(props))
        self._mesh = context.vertex_array(
            self.program,
            [
                (self.points, "3f", "point"),
                (self._normals, "3f", "normal"),
                (context.buffer(np.concatenate(uvs).astype("f4").tobytes()), "2f", "uv"),
            ],
            self.triangles,
        )
        materials = {part.material.texture: part.material for part in rig.parts}
        self._textures = {
            image: upload_texture(context, material) for image, material in materials.items()
        }

    def pose(self, positions: Floats, turns: Floats) -> Floats:
        """Move the mesh to joints given in view space, and return its vertices."""
        points, normals = self._skin.pose(positions, turns)
        self.points.write(points.tobytes())
        self._normals.write(normals.tobytes())
        return points

    def draw(self) -> None:
        first = 0
        for part in self._parts:
            material = part.material
            (self._context.disable if material.double_sided else self._context.enable)(
                moderngl.CULL_FACE
            )
            self._textures[material.texture].use(0)
            set_uniforms(
                self.program, tint=material.colour[:3], roughness=float(material.roughness)
            )
            self._mesh.render(vertices=part.triangles.size, first=first)
            first += part.triangles.size


def upload_texture(
    context: moderngl.Context, material: Material, levels: int = 4
) -> moderngl.Texture:
    """More than the usual mipmap `levels` would mix the islands of an atlas."""
    image = read_texture(material)
    texture = context.texture(image.size, 4, image.convert("RGBA").tobytes())
    texture.build_mipmaps(max_level=levels)
    return texture


def read_texture(material: Material) -> Image.Image:
    """In RGB. A material without one gets a white pixel."""
    if material.texture is None:
        return Image.new("RGB", (1, 1), "white")
    try:
        image = Image.open(io.BytesIO(material.texture)).convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise PurrformError(
            f"The texture of material {material.name!r} cannot be read. "
            "Export the model again with PNG or JPEG textures."
        ) from error
    image.thumbnail((LARGEST_TEXTURE, LARGEST_TEXTURE))
    return image
