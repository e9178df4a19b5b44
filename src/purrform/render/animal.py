"""The animal's mesh and materials in OpenGL."""

import moderngl
import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.render.coats import coat_buffer, cutoff, read_texture, solid_triangles, upload, wear
from purrform.render.opengl import load_program, set_uniforms
from purrform.render.skin import Skin
from purrform.rig.model import Material, Rig

GLOW_UNIT = 4  # the texture unit after those of the shadows
GL_CLIP_DISTANCE0 = 0x3000
_SOLID, _UNSEEN = 0.95, 0.01  # alphas that blend no further


class Animal:
    def __init__(self, context: moderngl.Context, rig: Rig, casters: int, props: bool) -> None:
        self._context, self._parts, self._skin = context, rig.parts, Skin(rig)
        starts = np.cumsum([0] + [len(part.positions) for part in rig.parts[:-1]])

        def indices(triangles: list[Ints]) -> moderngl.Buffer:
            joined = np.concatenate([own + at for own, at in zip(triangles, starts, strict=True)])
            return context.buffer(joined.astype("u4").tobytes() or bytes(12))  # none may be empty

        self.casters = indices([solid_triangles(part) for part in rig.parts])
        self.points = context.buffer(reserve=12 * self._skin.count, dynamic=True)
        self._normals = context.buffer(reserve=12 * self._skin.count, dynamic=True)
        materials = {part.material for part in rig.parts}
        self.program = load_program(
            context,
            "animal",
            CASTERS=casters,
            PROPS=int(props),
            HOLES=int(any(material.alpha != "OPAQUE" for material in materials)),
            GLOWS=int(any(any(material.glow) for material in materials)),
        )
        set_uniforms(self.program, glow_map=GLOW_UNIT)
        self._mesh = context.vertex_array(
            self.program,
            [
                (self.points, "3f", "point"),
                (self._normals, "3f", "normal"),
                (coat_buffer(context, rig.parts), "2f 4f", "uv", "paint"),
            ],
            indices([part.triangles for part in rig.parts]),
        )
        self._uploads: dict[object, moderngl.Texture] = {}
        self._textures = {m: (self._upload(m, False), self._upload(m, True)) for m in materials}

    def pose(self, positions: Floats, turns: Floats) -> Floats:
        """Move the mesh to joints given in view space, and return its vertices."""
        points, normals = self._skin.pose(positions, turns)
        self.points.write(points.tobytes())
        self._normals.write(normals.tobytes())
        return points

    def draw(self) -> None:
        """All that hides what is behind it. Many a solid coat is marked as blended."""
        self._draw(sheer=False)

    def draw_sheer(self, target: moderngl.Framebuffer) -> None:
        """What shows the rest through it, unsorted. It comes after everything solid."""
        self._context.enable(moderngl.BLEND)
        target.depth_mask = False
        self._draw(sheer=True)
        target.depth_mask = True

    def _draw(self, sheer: bool) -> None:
        self._context.enable_direct(GL_CLIP_DISTANCE0)  # the floor has no depth to hide things with
        first = 0
        for part in self._parts:
            material = part.material
            blended = material.alpha == "BLEND"
            if blended or not sheer:
                coat, glow = self._textures[material]
                glow.use(GLOW_UNIT)
                coat.use(0)
                wear(self._context, self.program, part)
                least = _SOLID if blended else cutoff(material)
                set_uniforms(
                    self.program,
                    tint=material.colour,
                    glow=material.glow,
                    roughness=float(material.roughness),
                    unlit=float(material.unlit),
                    sheer=float(sheer),
                    shown=(_UNSEEN, _SOLID) if sheer else (least, 2.0),
                )
                self._mesh.render(vertices=part.triangles.size, first=first)
            first += part.triangles.size
        self._context.disable_direct(GL_CLIP_DISTANCE0)

    def _upload(self, material: Material, glow: bool) -> moderngl.Texture:
        """Once for all the materials that share an atlas."""
        encoded = material.glow_texture if glow else material.texture
        key = encoded, material.sampler, glow or material.alpha == "OPAQUE"
        if key not in self._uploads:
            image = read_texture(material, glow=glow)
            self._uploads[key] = upload(self._context, image, material.sampler)
        return self._uploads[key]
