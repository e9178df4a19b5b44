"""Give the take to another animal, in a room that suits it."""

import math

from purrform.rig.loading import load_rig
from purrform.rig.model import Rig
from purrform.stage.ground import Stage
from purrform.studio.casting.resizing import resized, resized_stage
from purrform.take.document import Take
from purrform.take.recasting import recast

_NOTICEABLE = 1.15  # times larger or smaller


def swapped(take: Take, rig: Rig, *, resize: bool) -> tuple[Take, list[str]]:
    """The take, and notes on what else changed."""
    factor = rig.hip_height / take.rig.hip_height
    take, notes = recast(take, rig)
    if not resize or math.isclose(factor, 1):
        return take, list(notes)
    if take.paths and max(factor, 1 / factor) > _NOTICEABLE:
        pace = "slower" if factor > 1 else "quicker"
        size = f"{factor:.1f} times" if factor > 1 else f"{100 * factor:.2g} % of"
        notes = (f"The room and paths are now {size} their size, and the take is {pace}.", *notes)
    return resized(take, factor), list(notes)


def in_playroom(rig: Rig) -> Take:
    """A new take for an animal."""
    factor = rig.hip_height / load_rig().hip_height
    return Take(rig, resized_stage(Stage.playroom(), factor))
