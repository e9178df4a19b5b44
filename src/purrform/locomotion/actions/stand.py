"""Getting up."""

from purrform.locomotion.actions.action import Level
from purrform.locomotion.actions.lie import front_paw
from purrform.locomotion.actions.score import FRONTS, HINDS, LF, LH, RF, RH, Score


def _draw_in(s: Score) -> float:
    """Bring forelegs that lie far out to where one step will do. Returns its beats."""
    if not s.habits.shuffles:
        return 0.0
    for leg, start, share in ((RF, 0.0, 0.78), (LF, 1.2, 0.55), (RF, 2.4, 0.3)):
        near = s.girdle(1, *s.build.stance[leg])
        s.step(leg, start, start + 1.2, near + share * (front_paw(s, leg) - near), high=0.5)
    s.move(0.3, 3.0, FRONTS, flat=0.0)
    s.move(0.4, 4.4, front=(s.value("front") + s.home("front")) / 2)
    return 3.5


def get_up(s: Score, level: Level) -> float:
    if level == "standing":
        return 0.0
    early = _draw_in(s) if level == "lying" else 0.0
    if level == "lying":
        # The chest comes up first, on forelegs drawn in under it.
        s.accent(0.0, 3.6 + early, neck=(0, -0.22), head=(0, -0.1, 0))
        s.wait(early)
        s.step(LF, 0.1, 1.6, high=0.6)
        s.step(RF, 1.7, 3.3, high=0.8)
        s.move(0.3, 2.6, FRONTS, flat=0.0, swivel=0.0, shrug=0.0)
        s.restore(0.5, 5.0, "front", "low")
        s.accent(1.0, 5.4, arch=0.35)
        s.wait(1.3)
    else:
        # Head and chest lean out over the front paws, and the hips follow.
        s.accent(0.0, 4.6, front=-0.09)
        s.restore(0.5, 4.0, "front", "low")
        s.step(LF, 0.8, 2.2)
        s.step(RF, 2.25, 3.7)
    s.accent(0.0, 5.0, neck=(0, 0.36), head=(0, 0.1, 0))
    s.restore(0.4, 4.4, "hips", "yaw", "bend", "turns", "rolls")
    s.restore(0.8, 4.6, "hind")
    s.restore(1.2, 5.0, "arch")
    s.restore(0.5, 2.8, "flat", "swivel", legs=HINDS)
    s.accent(2.4, 6.4, hips=(0, 0.05))
    s.step(LH, 3.8, 5.0)
    s.step(RH, 5.05, 6.3)
    s.restore(2.0, 6.0, "neck", "head", "lids", "ears", "busy")
    s.sweep(0.4, 5.2, wrap=s.home("wrap"))
    s.sweep(1.8, 6.6, tail=s.home("tail"))
    return early + 6.6 + 1.3 * (level == "lying")
