"""What became of the gaits in a model's animations, for those who list them."""

from purrform.body.clip_fitting import ClipGait
from purrform.body.clip_sorting import cycles_of
from purrform.body.species import species_of
from purrform.rig.model import Rig
from purrform.rig.retarget.model_clips import animation_names


def gait_clips(donor: Rig) -> dict[int, str]:
    """The index of each of a model's animations that is used as a gait, and the gait's name."""
    return dict(sorted((clip.number, name) for name, clip in cycles_of(donor).items()))


def gait_notes(rig: Rig) -> tuple[str, ...]:
    """Sentences for the user, on which clips became which of an animal's gaits."""
    if (donor := rig.donor) is None:
        return ()
    titles, unit = animation_names(donor), rig.hip_height / rig.time_scale
    found = [
        f"{titles[gait.number]} is the {gait.name} gait, at {gait.loop_speed * unit:.2g} m/s"
        for gait in species_of(rig).by_speed
        if isinstance(gait, ClipGait)
    ]
    if not found:
        return (f"No clip in {donor.source.name} is a steady walk or run, so none is a gait.",)
    return (f"From {donor.source.name}, {'; '.join(found)}.",)
