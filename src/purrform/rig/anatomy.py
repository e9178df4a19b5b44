"""Which joints of a skeleton play which part."""

from dataclasses import dataclass

from purrform.geometry.arrays import Floats

LEG_NAMES = ("LH", "LF", "RH", "RF")  # the order of every per-leg array, and of a walk's steps


@dataclass(frozen=True, eq=False)
class Leg:
    """Joint indices down one leg. Each joint is the parent of the next."""

    blade: int | None  # top of the shoulder blade; hind legs have none
    upper: int  # hip or shoulder
    lower: int  # knee or elbow
    foot: int  # hock or wrist
    toes: int  # ball of the paw
    sole: Floats  # (points, 3) at rest: the convex hull of the skin that moves with the toes
    paw: int  # the joint that really turns the sole: `toes`, or `foot` or `lower` if it has none
    bend: float  # 1 if the joint `lower` points forward as a knee does, -1 if back as an elbow


@dataclass(frozen=True)
class Eyelid:
    joint: int
    close: tuple[float, float, float]  # the rotation vector that shuts it, in rest axes, radians


@dataclass(frozen=True, eq=False)
class Anatomy:
    """Joint indices by role. Chains run away from the pelvis; pairs are left, then right."""

    root: int  # on the ground; carries travel and heading
    spine: tuple[int, ...]  # pelvis first, chest last
    neck: tuple[int, ...]
    head: int
    tail: tuple[int, ...]
    legs: tuple[Leg, ...]  # in the order of LEG_NAMES
    jaw: int | None = None
    belly: int | None = None  # sinks with each breath
    ears: tuple[int, ...] = ()
    eyes: tuple[int, ...] = ()
    eyelids: tuple[Eyelid, ...] = ()
    has_head: bool = True  # False if `head` is a virtual joint, which moves no skin
