"""Skin the animal's mesh, and draw it with its materials in OpenGL."""

import functools

import moderngl
import numpy as np
from scipy import sparse

from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.geometry.filters import ease
from purrform.render.cells import split_patches
from purrform.render.materials import attribute_buffer, bind_material, cutoff, read_texture, upload
from purrform.render.opengl import clipping, load_program, set_uniforms
from purrform.render.shadows import is_fine
from purrform.rig.model import MIRROR, Material, Part, Rig

_GLOW_UNIT = 4  # the texture unit after those of the shadows
_PATCHES = 128  # about so many boxes bound the mesh in a picture
_SOLID, _UNSEEN = 0.95, 0.01  # alphas that blend no further


class AnimalMesh:
    def __init__(self, context: moderngl.Context, rig: Rig, **lights: int) -> None:
        """`lights` are the constants of `light.glsl`."""
        self._context, self._parts, self._skin = context, rig.parts, Skin(rig)
        starts = np.cumsum([0] + [len(part.positions) for part in rig.parts[:-1]])
        triangles = np.concatenate(
            [part.triangles + start for part, start in zip(rig.parts, starts, strict=True)]
        )
        indices = context.buffer(triangles.astype("u4").tobytes())
        rest = np.concatenate([part.positions for part in rig.parts])
        patches = [
            np.unique(p) for p in split_patches(rest, triangles, len(triangles) // _PATCHES + 1)
        ]
        self.patch_vertices = np.concatenate(patches)
        self.patch_starts = np.cumsum([0, *map(len, patches[:-1])])
        self._points = context.buffer(reserve=12 * self._skin.count, dynamic=True)
        self._normals = context.buffer(reserve=12 * self._skin.count, dynamic=True)
        textures = attribute_buffer(context, rig.parts)

        @functools.cache
        def mesh(**features: bool) -> moderngl.VertexArray:
            flags = {name: int(used) for name, used in features.items()}
            program = load_program(context, "animal", **lights, **flags)
            set_uniforms(program, glow_map=_GLOW_UNIT)
            layout = [
                (self._points, "3f", "point"),
                (self._normals, "3f", "normal"),
                (textures, "2f 4f", "uv", "paint"),
            ]
            array: moderngl.VertexArray = context.vertex_array(
                program, layout, indices, skip_errors=True
            )
            return array

        self._meshes = [mesh(**_features(part, rig.hip_height)) for part in rig.parts]
        self.programs = list({id(each): each.program for each in self._meshes}.values())
        materials = {part.material for part in rig.parts}
        self._uploads: dict[object, moderngl.Texture] = {}
        self._textures = {m: (self._upload(m, False), self._upload(m, True)) for m in materials}

    def pose(self, positions: Floats, turns: Floats) -> Floats:
        """Move the mesh to joints given in view space, and return its vertices."""
        points, normals = self._skin.pose(positions, turns)
        self._points.write(points.tobytes())
        self._normals.write(normals.tobytes())
        return points

    def draw(self, *, sheer: bool) -> None:
        """Draw the opaque pass, or else the translucent one, which must come after all of those.

        The first includes the solid texels of blended materials, which are common.
        """
        with clipping(self._context, 1):  # the floor has no depth to hide things with
            self._draw_parts(sheer)

    def _draw_parts(self, sheer: bool) -> None:
        first = 0
        for part, mesh in zip(self._parts, self._meshes, strict=True):
            material = part.material
            blended = material.alpha == "BLEND"
            if blended or not sheer:
                texture, glow = self._textures[material]
                glow.use(_GLOW_UNIT)
                texture.use(0)
                bind_material(self._context, mesh.program, part)
                least = _SOLID if blended else cutoff(material)
                set_uniforms(
                    mesh.program,
                    tint=material.colour,
                    glow=material.glow,
                    roughness=float(material.roughness),
                    gloss=_gloss(material),
                    sheer=float(sheer),
                    shown=(_UNSEEN, _SOLID) if sheer else (least, 2.0),
                )
                mesh.render(vertices=part.triangles.size, first=first)
            first += part.triangles.size

    def _upload(self, material: Material, glow: bool) -> moderngl.Texture:
        """A material's texture in OpenGL. An atlas that materials share is uploaded once."""
        encoded = material.glow_texture if glow else material.texture
        key = encoded, material.sampler, glow or material.alpha == "OPAQUE"
        if key not in self._uploads:
            image = read_texture(material, glow=glow)
            self._uploads[key] = upload(self._context, image, material.sampler)
        return self._uploads[key]


class Skin:
    """Linear blend skinning as a sparse product, since it is linear in the joints' matrices.

    Posing outside OpenGL serves all the passes of a frame at once, and tells them the bounds.
    """

    def __init__(self, rig: Rig) -> None:
        rest = rig.skeleton.rest
        points = np.concatenate([part.positions for part in rig.parts])
        normals = np.concatenate([part.normals for part in rig.parts])
        joints = np.concatenate([part.joints for part in rig.parts]).astype(np.int32)
        weights = np.concatenate([part.weights for part in rig.parts])
        vertex, slot = np.nonzero(weights)
        joint, weight = joints[vertex, slot], weights[vertex, slot]

        def blend(vectors: Floats, last: float) -> sparse.csr_array:
            values = np.column_stack([vectors * weight[:, None], last * weight]).astype("f4")
            columns = 4 * joint[:, None] + np.arange(4)
            return sparse.csr_array(
                (values.ravel(), (vertex.repeat(4), columns.ravel())),
                shape=(len(points), 4 * len(rest)),
            )

        self._points = blend((points[vertex] - rest[joint]) / rig.hip_height, 1.0)
        self._normals = blend(normals[vertex], 0.0)
        self.count = len(points)

    def pose(self, positions: Floats, turns: Floats) -> tuple[Floats, Floats]:
        """Vertices and their normals, (vertices, 3). Lengths in and out are in hip heights."""
        axes = np.swapaxes(quaternions.to_matrix(turns), 1, 2)
        matrices = np.concatenate([axes, positions[:, None]], axis=1).reshape(-1, 3).astype("f4")
        return self._points @ matrices, self._normals @ matrices


def _features(part: Part, unit: float) -> dict[str, bool]:
    """The switches of `animal.glsl`. A `FINE` part is lit at its vertices."""
    material, glossy = part.material, _gloss(part.material) > 0
    special = glossy or any(material.glow) or material.unlit or material.alpha != "OPAQUE"
    return {
        "DYED": part.colours is not None,
        "FINE": not (special or part.faceted or material.double_sided) and is_fine(part, unit),
        "GLOSSY": glossy,
        "GLOWS": any(material.glow),
        "HOLES": material.alpha != "OPAQUE",
        "MIRRORED": MIRROR in material.sampler.wrap,
        "TEXTURED": material.texture is not None,
        "UNLIT": material.unlit,
    }


def _gloss(material: Material) -> float:
    return float(ease(np.asarray(material.roughness), 0.65, 0.15))
