"""An animal, ready to be posed, drawn and exported."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from purrform.arguments import checked
from purrform.files.guard import Inputs
from purrform.formats.gltf.document import Document
from purrform.formats.gltf.extras import own_extra
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.rig.binding import Binding
from purrform.rig.skeleton import Anatomy, Leg, Skeleton
from purrform.species.catalogue import Preset

GRAVITY = 9.81  # m/s²
REPEAT, MIRROR = 10497, 33648  # glTF's codes for how a texture wraps; the third clamps


class Sampler(NamedTuple):
    nearest: bool = False  # texels stay square, as a palette needs
    mipmaps: bool = True
    wrap: tuple[int, int] = (REPEAT, REPEAT)  # across, and down


SMOOTH = Sampler()


@dataclass(frozen=True, eq=False)
class Material:
    name: str = ""
    colour: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)  # linear; times the texture
    texture: bytes | None = None  # an encoded PNG or JPEG, in sRGB
    roughness: float = 1.0
    double_sided: bool = False
    sampler: Sampler = SMOOTH  # for both textures
    alpha: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    cutoff: float = 0.5  # the least alpha that a mask shows
    glow: tuple[float, ...] = (0.0, 0.0, 0.0)  # linear red, green and blue; times its texture
    glow_texture: bytes | None = None
    unlit: bool = False


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles of one material, in stage space, in the rest pose.

    With `position` and `turn` from `Motion.world`, a posed vertex v is the sum over its four
    joints of weight * (position + rotate(turn, v - rest)).
    """

    positions: Floats  # (vertices, 3)
    normals: Floats  # (vertices, 3)
    uvs: Floats | None  # (vertices, 2), with v running down from the top of the texture
    triangles: Ints  # (triangles, 3), anticlockwise seen from outside
    joints: Ints  # (vertices, 4), indices into the skeleton
    weights: Floats  # (vertices, 4), summing to 1
    material: Material
    colours: Floats | None = None  # (vertices, 4), linear; they multiply the material's
    faceted: bool = False  # the model gave no normals, so each triangle is shaded flat

    @property
    def owners(self) -> Ints:
        """The joint that each vertex follows most."""
        return np.asarray(self.joints[np.arange(len(self.joints)), self.weights.argmax(axis=1)])

    def only(self, kept: Bools) -> "Part":
        """Some of its vertices, with the triangles that join them."""
        corners = self.triangles[kept[self.triangles].all(1)]
        return self.select(kept, (kept.cumsum() - 1).astype(corners.dtype)[corners])

    def select(self, vertices: Bools | Ints, triangles: Ints) -> "Part":
        """Some of its vertices, with new triangles that index them."""
        names = ("positions", "normals", "uvs", "joints", "weights", "colours")
        arrays = {name: each for name in names if (each := getattr(self, name)) is not None}
        return replace(self, triangles=triangles, **{n: a[vertices] for n, a in arrays.items()})


class Guess(NamedTuple):
    """What a stored take's model was taken to be, where the user had not said."""

    preset: str | None = None  # a built-in species
    scale: float | None = None  # metres in one of the model's units


@dataclass(frozen=True, eq=False)
class Source:
    """All that is needed to load a rig again, bit for bit."""

    name: str  # of a built-in animal, or of the model's file without its folder
    model: Document | None  # as it was read, before it was stood or resized; None if built in
    height: float | None  # the hip height that was asked for, if one was
    preset: Preset | None = None  # the species that was asked for; None leaves it to a guess
    guess: Guess = field(default_factory=Guess)  # what it leaves out is guessed afresh
    # Whose animations it uses as gaits and actions.
    clips_from: "Rig | Literal['own'] | None" = None
    animations: Document | None = None  # a file of bones alone, whose clips replace the model's


@checked
@dataclass(frozen=True, eq=False)
class Rig:
    """An animal standing on y = 0, with its root at the origin and its nose towards +Z.

    The skeleton's joints are in depth-first order, and the first is the only root.
    """

    skeleton: Skeleton
    anatomy: Anatomy
    hip_height: float  # metres, of the hip joints at rest
    parts: tuple[Part, ...]
    binding: Binding  # the model it came from, for exporters
    source: Source
    notes: tuple[str, ...] = ()  # sentences for the user: guesses, doubts and what is missing
    inputs: Inputs = field(default_factory=dict)  # the files that it was read from
    scale: float = 1.0  # metres in one of the model's units, exactly as it was fitted

    @property
    def time_scale(self) -> float:
        """Seconds in the engine's time unit for this animal."""
        return math.sqrt(self.hip_height / GRAVITY)

    @property
    def donor(self) -> "Rig | None":
        """The animal whose animations it uses, which may be itself."""
        other = self.source.clips_from
        return self if isinstance(other, str) else other

    @property
    def is_hinged(self) -> bool:
        """Whether it is made of rigid parts, and has no skin to hide a joint that slides."""
        return bool(own_extra(self.binding.model, "joints"))

    @property
    def is_toy(self) -> bool:
        """Whether all its legs are struts."""
        return all(map(self.is_strut, self.anatomy.legs))

    def is_strut(self, leg: Leg) -> bool:
        """Whether a leg is one piece from the trunk to the ground."""
        return self.binding.nodes[leg.upper] is None and leg.paw == leg.lower

    def __repr__(self) -> str:
        joints = len(self.skeleton.names)
        return f"<Rig {self.source.name!r}: {joints} joints, {self.hip_height:.3g} m at the hip>"
