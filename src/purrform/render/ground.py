"""A ground from a file in OpenGL: its materials, its own shadows, and a view through it.

Its triangles are sorted into patches of neighbours, and a frame draws only the patches in view.
A software renderer shades hidden pixels too when it multisamples, so the solid ground is drawn
without that, and its edges are smoothed afterwards.
"""

import functools
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import lengths
from purrform.geometry.curves import unit as unit_vector
from purrform.geometry.filters import runs
from purrform.render.camera import ViewSpace
from purrform.render.cells import split_patches
from purrform.render.materials import cutoff, read_texture, upload, uvs_and_colours
from purrform.render.opengl import Uniforms, load_program, screen_triangle, set_uniforms
from purrform.render.shadows import facing_light
from purrform.rig.model import MIRROR, Material, Part
from purrform.stage.ground import PLAIN, Ground

_PATCH = 512  # triangles
_GLOW_UNIT, _SHADE_UNIT = 4, 5  # texture units, after those of the animal's shadows
_SHADE_TEXELS = 640
SHADE_SIZE = 36.0  # hip heights across the part of the ground that casts shadows
_OVERHEAD = 3.6  # hip heights above the animal's feet past which nothing does, so rooms are lit
_UNDERFOOT = 0.1  # hip heights above the ground under the animal, below which nothing fades
_WIDEST_FADE = 1.9  # radii of the animal, as in mesh.glsl
_DEPTH_SLACK = (0.25, 16.0)  # pixels of slope, and steps of the depth buffer
_IN_FRONT = 0.2  # hip heights nearer than the animal's middle at which fading starts, as there
_OVERLAP = 0.01  # hip heights, between what may fade and what cannot, which leaves no crack
_GL_CLIP_DISTANCES = (0x3000, 0x3001)
_ALL = np.array([0.0, 0.0, 0.0, 1.0])  # a plane that every point is above
_WHOLE = np.array([_ALL, _ALL])


class _Layer(NamedTuple):
    """The patches of one material."""

    material: Material
    patches: slice
    texture: moderngl.Texture
    glow: moderngl.Texture


class GroundMesh:
    def __init__(
        self,
        context: moderngl.Context,
        ground: Ground,
        unit: float,
        size: tuple[int, int],
        **lights: int,
    ) -> None:
        """`lights` are the constants of `light.glsl`."""
        self._context, self._origin = context, ground.bounds.mean(axis=0)
        groups: dict[Material, list[Part]] = defaultdict(list)
        for part in ground.parts():
            groups[part.material].append(part)
        parts = [part for group in groups.values() for part in group]
        points = (np.concatenate([part.positions for part in parts]) - self._origin) / unit
        details = [np.hstack([p.normals, *uvs_and_colours(p)], dtype="f4") for p in parts]
        starts = iter(np.cumsum([0, *(len(part.positions) for part in parts)]))

        textures: dict[object, moderngl.Texture] = {}

        def texture(material: Material, glow: bool) -> moderngl.Texture:
            encoded = material.glow_texture if glow else material.texture
            key = encoded, material.sampler, glow or material.alpha == "OPAQUE"
            if key not in textures:
                image = read_texture(material, glow=glow)
                textures[key] = upload(context, image, material.sampler, levels=12, blend=True)
            return textures[key]

        self._layers: list[_Layer] = []
        patches: list[Ints] = []
        for material, group in groups.items():
            triangles = np.vstack([part.triangles + next(starts) for part in group])
            own = split_patches(points, triangles, _PATCH)
            span = slice(len(patches), len(patches) + len(own))
            maps = texture(material, False), texture(material, True)
            self._layers.append(_Layer(material, span, *maps))
            patches += own
        counts = [layer.patches.stop - layer.patches.start for layer in self._layers]
        alphas = np.repeat([material.alpha for material in groups], counts)
        self._is_opaque: Bools = alphas == "OPAQUE"
        self._blends: Bools = alphas == "BLEND"
        self._firsts = np.cumsum([0, *(patch.size for patch in patches)])
        held = (points[patch.ravel()] for patch in patches)
        low, high = np.array([(each.min(0), each.max(0)) for each in held]).swapaxes(0, 1)
        self._middles, self._halves = (low + high) / 2, (high - low) / 2

        indices = context.buffer(np.concatenate(patches).astype("u4").tobytes())
        layout = [
            (context.buffer(points.astype("f4").tobytes()), "3f", "point"),
            (context.buffer(np.vstack(details).tobytes()), "3f 2f 4f", "normal", "uv", "paint"),
        ]

        @functools.cache
        def array(**features: bool) -> moderngl.VertexArray:
            flags = {name: int(used) for name, used in features.items()}
            program = load_program(context, "mesh", **lights, **flags)
            made: moderngl.VertexArray = context.vertex_array(
                program, layout, indices, skip_errors=True
            )
            return made

        self._array: Callable[..., moderngl.VertexArray] = array
        self._caster = context.vertex_array(load_program(context, "shade"), layout[:1], indices)
        self._depth = context.depth_texture((_SHADE_TEXELS, _SHADE_TEXELS))
        self._depth.repeat_x = self._depth.repeat_y = False
        self._from_light = context.framebuffer(depth_attachment=self._depth)
        self._colours = context.texture(size, 4)
        self._colours.repeat_x = self._colours.repeat_y = False
        depth = context.depth_renderbuffer(size)
        self.backing = context.framebuffer(self._colours, depth)
        self._depth_alone = context.framebuffer(depth_attachment=depth)
        self._smooth = screen_triangle(context, "smooth")
        self._offset: Floats = np.zeros(3)
        self._in_the_way: Bools = np.zeros(len(patches), bool)
        self._uniforms: Uniforms = {}
        self._fading = _WHOLE  # two planes, above both of which a patch in the way may fade

    def place(self, view: ViewSpace, animal: Floats, grounds: Floats) -> Uniforms:
        """Draw and bind the ground's shadow map, and return the uniforms that read it.

        `animal` is points on the skin, and `grounds` the height under each, in view space.
        """
        self._offset = view.local(self._origin)
        middle = (animal.min(axis=0) + animal.max(axis=0)) / 2
        # What it stands on is under its lower half. Its head may be over a table.
        level = float(grounds[animal[:, 1] <= middle[1]].max())
        radius, floor = float(lengths(animal - middle).max()), level + _UNDERFOOT
        self._uniforms = {
            "offset": self._offset,
            "subject": (*middle, radius),
            "fading": (floor, view.camera.see_through),
            "glow_map": _GLOW_UNIT,
        }
        arms, reach = self._middles + self._offset - middle, lengths(self._halves)
        to_eye = -view.axes[2] if view.flat else unit_vector(view.eye - middle)
        along = arms @ to_eye
        aside = lengths(arms - np.outer(along, to_eye))
        tops = self._middles[:, 1] + self._halves[:, 1] + self._offset[1]
        self._in_the_way = (along > -reach) & (aside < reach + _WIDEST_FADE * radius)
        self._in_the_way &= (tops > floor) & (view.camera.see_through > 0)
        self._fading = np.array([(*to_eye, -to_eye @ middle - _IN_FRONT), (0, 1, 0, -floor)])

        to_shade = facing_light(view.key, middle, SHADE_SIZE)
        # Whole texels of the ground, so that the edges of shadows do not crawl.
        texels = (to_shade[:2, :3] @ self._offset + to_shade[:2, 3]) * _SHADE_TEXELS
        to_shade[:2, 3] -= texels % 1 / _SHADE_TEXELS
        highest = max(level, float(animal[:, 1].min())) + _OVERHEAD
        to_clip = 2 * to_shade - np.outer(np.ones(4), np.eye(4)[3])
        casting = self._within(to_clip) & (tops - 2 * self._halves[:, 1] < highest)
        self._context.enable_only(moderngl.DEPTH_TEST)
        self._from_light.use()
        self._from_light.clear()
        set_uniforms(self._caster.program, to_clip=to_clip, offset=self._offset)
        self._render_solids(casting & self._is_opaque, np.array([(0, -1, 0, highest), _ALL]))
        self._depth.use(_SHADE_UNIT)
        return {"to_shade": to_shade, "shade_map": _SHADE_UNIT}

    def draw_solid(self, uniforms: Uniforms, to_clip: Floats, target: moderngl.Framebuffer) -> None:
        """Draw all that is opaque over what `backing` holds, and copy that to a target."""
        seen = self._within(to_clip)
        self._depth_alone.use()
        self._depth_alone.clear()
        self._start_depth(self._depth_alone, to_clip, seen)
        self.backing.use()
        self._draw(uniforms, seen, sheer=False)
        target.use()
        self._context.enable_only(moderngl.NOTHING)
        self._colours.use(0)
        self._smooth.render()

    def draw_depth(self, uniforms: Uniforms, target: moderngl.Framebuffer, part: Floats) -> None:
        """Draw the opaque ground in the projection `part` on an empty target of depth alone."""
        seen = self._within(part)
        self._start_depth(target, uniforms["to_clip"], seen)
        self._draw(uniforms, seen, sheer=False, colour=False)

    def has_sheer(self, to_clip: Floats) -> bool:
        """Whether anything translucent may be in view."""
        return bool((self._within(to_clip) & (self._in_the_way | self._blends)).any())

    def draw_sheer(self, uniforms: Uniforms, to_clip: Floats) -> None:
        """Draw what is translucent. It must come after all that is opaque."""
        self._context.disable(moderngl.CULL_FACE)
        self._draw(uniforms, self._within(to_clip), sheer=True)

    def _pieces(self, seen: Bools) -> list[tuple[Bools, Floats, bool]]:
        """Some patches, the planes that they are cut by, and whether what is left may fade.

        Every pixel of what may fade is shaded, hidden or not, so as little as possible is.
        """
        pieces = [(seen & ~self._in_the_way, _WHOLE, False)]
        if (split := seen & self._in_the_way).any():
            behind, below = _OVERLAP * _ALL - self._fading
            pieces += [
                (split, np.array(cuts), False)
                for cuts in ((behind, _ALL), (self._fading[0], below))
            ]
            pieces.append((split, self._fading, True))
        return pieces

    def _start_depth(self, target: moderngl.Framebuffer, to_clip: ArrayLike, seen: Bools) -> None:
        """Draw the depth of the patches that have no holes, which needs no shading."""
        target.use()
        self._context.enable_only(moderngl.DEPTH_TEST)
        set_uniforms(self._caster.program, to_clip=to_clip)
        # A little too far, since another program may round the same depths differently.
        self._context.polygon_offset = _DEPTH_SLACK
        for chosen, cuts, fades in self._pieces(seen & self._is_opaque):
            if not fades:
                self._render_solids(chosen, cuts)
        self._context.polygon_offset = (0.0, 0.0)

    def _draw(self, uniforms: Uniforms, seen: Bools, *, sheer: bool, colour: bool = True) -> None:
        """Without `colour`, draw only the depth that `_start_depth` leaves out."""
        ready: set[int] = set()
        pieces = self._pieces(seen)
        for layer in self._layers:
            material = layer.material
            blends, has_holes = material.alpha == "BLEND", material.alpha != "OPAQUE"
            for chosen, cuts, fades in pieces:
                wanted = fades or (blends if sheer else colour or has_holes)
                if blends and not fades and cuts is not _WHOLE:
                    continue  # it is drawn uncut, or it would blend twice where pieces overlap
                if not wanted or not chosen[layer.patches].any():
                    continue
                array = self._array(COLOUR=colour, FADES=fades, **_features(material))
                if id(array) not in ready:
                    ready.add(id(array))
                    set_uniforms(array.program, **uniforms, **self._uniforms)
                layer.glow.use(_GLOW_UNIT)
                layer.texture.use(0)
                set_uniforms(
                    array.program,
                    tint=material.colour,
                    glow=material.glow,
                    mirrors=[wrap == MIRROR for wrap in material.sampler.wrap],
                    cutoff=0.0 if material.alpha == "BLEND" else cutoff(material),
                    sheer=float(sheer),
                )
                self._render(array, layer.patches, chosen, _WHOLE if blends else cuts)

    def _within(self, to_clip: Floats) -> Bools:
        """Which patches may lie inside the six planes of a projection."""
        planes = np.vstack([to_clip[3] + to_clip[:3], to_clip[3] - to_clip[:3]])
        furthest = (self._middles + self._offset) @ planes[:, :3].T + planes[:, 3]
        return np.asarray((furthest + self._halves @ abs(planes[:, :3]).T >= 0).all(axis=1))

    def _render_solids(self, chosen: Bools, cuts: Floats) -> None:
        self._render(self._caster, slice(0, len(chosen)), chosen, cuts)

    def _render(
        self, array: moderngl.VertexArray, patches: slice, chosen: Bools, cuts: Floats
    ) -> None:
        firsts = self._firsts[patches.start :]
        set_uniforms(array.program, cuts=cuts.ravel())
        for each in _GL_CLIP_DISTANCES:
            self._context.enable_direct(each)
        for start, stop in runs(chosen[patches]):
            array.render(vertices=int(firsts[stop] - firsts[start]), first=int(firsts[start]))
        for each in _GL_CLIP_DISTANCES:
            self._context.disable_direct(each)


def _features(material: Material) -> dict[str, bool]:
    """The switches of `mesh.glsl`."""
    return {
        "BLENDS": material.alpha == "BLEND",
        "GLOWS": any(material.glow),
        "HOLES": material.alpha != "OPAQUE",
        "PLAIN": material is PLAIN,
        "TEXTURED": material.texture is not None,
        "UNLIT": material.unlit,
    }
