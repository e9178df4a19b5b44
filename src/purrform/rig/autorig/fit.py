"""Find where a bare mesh's joints go."""

from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats, Ints
from purrform.rig.autorig.armature import Armature
from purrform.species.recognition import Names
from purrform.species.schema import Species


def fit_armature(
    points: Floats, triangles: Ints, name: str, names: Names, species: Species | None = None
) -> Armature:
    raise PurrformError(
        f"{name} has no skin: no bones move its mesh. Rig it first (in Blender, parent the "
        "mesh to an armature With Automatic Weights), and export it with Skinning turned on."
    )
