"""The keyframes of falling dead, and of coming round. Units are those of `choreography`."""

import numpy as np

from purrform.actions.choreography import Choreography
from purrform.actions.easing import bouncing, falling, jolting
from purrform.actions.lying import lie_down
from purrform.actions.pose_timeline import FRONTS, HINDS, HOVER, Level, PoseTimeline
from purrform.body.proportions import HAUNCH, HEAD, RIBS
from purrform.geometry.arrays import Floats
from purrform.solver.channels import TAIL_POINTS
from purrform.solver.legs import FRONT, HIND, LF, LH, RF, RH, girdle_of, is_right, side_of

# These are time units. The chest lands `_LANDING` into the fall.
_STAGGER, _STRUCK, _LANDING, _FALL, _STILL, _WAKING = 2.6, 1.0, 1.7, 4.6, 4.0, 6.4
_HURRIED = 0.9  # the share of its natural length under which it does not stagger
_USUAL, _HANDOVER = 35.0, 0.5
_ON_SIDE = 1.5, 1.52  # radians that the pelvis and the chest roll
_HEAD_ROLL = (0.9, 1.8), (1.4, 0.7)  # flanks in half the head's width, and radians that it rolls
_WRITHE = 3.0  # a sprawled trunk bends sideways so many times further than it rounds
_THROWN = 0.2  # hip heights that the trunk lands further aside than rolling would take it
_TRAIL, _SHORT_NECK = 0.34, 0.4  # hip heights: the head stays so far behind, on a neck so long
_BOUNCE = 0.05  # hip heights, which gravity takes `_REBOUND` time units to give and take back
_REBOUND = 0.7
_DROPPING = 1.3  # time units in which gravity brings a girdle down from its legs
_DROOP = 0.42  # the share of its length by which an upper leg hangs across the body, at most
_SPRAWL = (-0.42, 0.4, -0.02, -0.1)  # radians that each leg lies ahead of square
_SLACK = 0.9  # the share of its standing length that a limp leg keeps
_UNFOLDED = 0.74  # or of its full length, if it stands crouched
_OUT = np.linspace(0.2, 1.0, TAIL_POINTS)
_LIMP_TAIL = (-0.6, -0.55, -0.4, -0.3, -0.2, -0.1)  # radians above the ground


def _die(s: PoseTimeline, level: Level, time: float) -> float:
    before = _STAGGER if level == "standing" else _STRUCK
    length = before + _FALL
    if s.scale < _HURRIED:  # it drops at once, so as to fall no faster than it must
        before = _STRUCK / 2 if level == "standing" else before
        s.scale = min(1.0, s.scale * length / (before + _FALL))
    _cry_out(s)
    if before == _STAGGER:
        _stagger(s)
    s.wait(before)
    if s.poses.lies_down == "drop":
        _sprawl(s)
    else:
        (_throw_legs if level == "standing" else _unfold_legs)(s)
        _topple(s, _THROWN * (level == "standing"))
    _go_limp(s)
    return length


def _cry_out(s: PoseTimeline) -> None:
    s.move(0.0, 0.8, busy=1.0, ears=(0.5, 0.9))
    with s.eased(jolting):
        s.accent(0.0, 2.4, neck=(0.15, -0.35), arch=-0.6, lids=0.8)
        s.accent(0.1, 2.6, head=(0.3, -0.7, -0.25), jaw=0.5)
        s.accent(0.1, 2.8, tail=0.5 * s.fit.flag * _OUT)


def _stagger(s: PoseTimeline) -> None:
    """It reels back to its left, catches itself once, and sways over to its right."""
    with s.eased(jolting):
        s.accent(0.0, 2.2, hind=-s.give(HIND, 0.1))
    s.move(0.0, 1.3, hips=(0.1, -0.12), yaw=0.06 / s.body.span, rolls=(-0.1, -0.14), bend=0.0)
    s.step(LH, 0.15, 1.05, s.home("spot", LH) + np.array([0.1, -0.16]), high=0.7)
    s.step(LF, 0.8, 1.7, s.home("spot", LF) + np.array([0.14, -0.08]), high=0.7)
    s.step(RF, 1.65, 2.5, s.home("spot", RF) + np.array([0.03, -0.16]), high=0.5)
    s.move(1.3, 3.0, hips=(0.0, -0.04), yaw=-0.04 / s.body.span, rolls=(0.05, 0.14))
    s.move(1.2, 2.9, front=s.home("front") - s.give(FRONT, 0.16))
    s.move(1.5, 3.1, hind=s.home("hind") - s.give(HIND, 0.08))
    s.move(1.2, 2.8, neck=(-0.1, 0.5 * s.fit.sag), head=(-0.1, 0.25, 0.15), lids=0.5)


def _topple(s: PoseTimeline, thrown: float) -> None:
    """The forelegs give way first. It comes down on its right shoulder, and then on its haunch."""
    body, flank, chest, hips = s.body, s.body.volume.flank, _LANDING, _LANDING + 0.25
    with s.eased(falling):
        s.move(0.0, chest, rolls=(s.value("rolls")[HIND], _ON_SIDE[FRONT]))
        s.move(0.35, hips, rolls=_ON_SIDE)
        s.move(chest - _DROPPING, chest, front=flank)
        s.move(hips - _DROPPING, hips, hind=flank)
    s.move(
        0.0, hips + 0.5, hips=(-flank - thrown, s.value("hips")[1]), yaw=0.0, bend=0.0, turns=0.0
    )
    s.accent(0.0, hips + 0.4, yaw=-0.16 / body.span)
    s.move(0.3, hips + 0.6, arch=-0.3, low=1.0)
    with s.eased(bouncing):
        s.accent(chest, chest + _REBOUND, front=_BOUNCE)
        s.accent(hips, hips + _REBOUND, hind=_BOUNCE)
    s.accent(chest - 0.2, hips + 1.3, rolls=(0.2 * s.fit.nod, 0.16 * s.fit.nod))
    # The head is left behind by the fall, and whips down last.
    s.move(0.4, chest, neck=(0.3, -_TRAIL / max(body.neck, _SHORT_NECK)), head=(0.35, -0.4, 0.55))
    with s.eased(falling):
        s.move(chest - 0.2, _head_landing(s), neck=(-0.05, 0.5), head=(-0.3, 0.1, _head_roll(s)))


def _head_landing(s: PoseTimeline) -> float:
    """When the head comes down, which on a long neck has further to fall."""
    return _LANDING + 0.2 + 1.2 * float(np.clip(s.body.neck, _SHORT_NECK, 1.0))


def _throw_legs(s: PoseTimeline) -> None:
    """They fly up as the trunk rocks on towards its back, and drop one after another."""
    for leg, start, late in ((LF, 0.5, 0.2), (RF, 0.35, 0.0), (LH, 0.7, 0.6), (RH, 0.8, 0.3)):
        limp, down = _limp_paw(s, leg), _LANDING + late + 1.3
        raised = (0.1 if is_right(leg) else 0.4) * s.body.heights[girdle_of(leg)]
        _let_go(s, leg, start, start + 1.3, limp * (1, 0.85, 0.5) + (raised, 0, 0))
        with s.eased(falling):
            s.move(down - 1.1, down, (leg,), held=limp)
        s.accent(down - 0.1, down + 0.6, (leg,), held=(0.12 * raised, 0, 0))
        s.lay_paw(leg, down - 1.3, down)


def _unfold_legs(s: PoseTimeline) -> None:
    """Those that it sat or lay on slide out once its weight is off them."""
    for leg in range(4):
        end = _FALL - 0.9 + 0.2 * leg
        if not s.value("hold", leg):
            s.pick_up(leg, -0.8, 0.6, left=_from_under(s, leg))
        s.move(0.4, end, (leg,), held=_limp_paw(s, leg), hold=1.0, heel=0.0, swivel=0.0)
        s.move(0.4, end, (leg,), flat=0.0, curl=0.45 * (leg in FRONTS), toes=0.4)
        s.lay_paw(leg, end - 1.2, end)


def _from_under(s: PoseTimeline, leg: int) -> float:
    """How far left a folded paw goes, to be clear of a trunk that rolls over it."""
    is_under = is_right(leg) and s.poses.lies_down != "drop"
    return float(abs(s.body.sockets[leg])) if is_under else 0.0


def _head_roll(s: PoseTimeline) -> float:
    """A head with wide horns or ears rests on one of them before it is on its cheek."""
    skin = s.body.volume.skins[HEAD]
    across = np.abs(skin @ np.tile([1.0, 0, 0, 0], skin.shape[1] // 4)).max(initial=0.0)
    return float(np.interp(across / s.body.volume.flank, *_HEAD_ROLL))


def _limp_paw(s: PoseTimeline, leg: int) -> Floats:
    """Where a paw lies from its girdle, once the trunk is on its side."""
    body, girdle = s.body, girdle_of(leg)
    standing = body.heights[girdle] - body.rolling[leg, 0, 0]
    length = standing if body.limbs.struts[girdle] else _SLACK * standing
    length = max(length, _UNFOLDED * body.reach[leg])
    droop = min(body.stance[leg, 0] + body.volume.flank, _DROOP * length)
    out = np.sqrt(length**2 - droop**2)
    ahead = _SPRAWL[leg]
    return np.array([body.stance[leg, 0] - droop, -out * np.cos(ahead), out * np.sin(ahead)])


def _let_go(s: PoseTimeline, leg: int, start: float, end: float, to: Floats) -> None:
    """A leg stops bearing weight, and goes with the trunk."""
    s.lift(leg, start)
    s.move(start - 0.1, start, (leg,), held=to)
    s.move(start, start + 0.6, (leg,), up=HOVER)
    s.move(start, end, (leg,), hold=1.0, air=1.0, flat=0.0, heel=0.0, swivel=0.0)
    s.move(start, end, (leg,), curl=0.45 * (leg in FRONTS), toes=0.4)


def _sprawl(s: PoseTimeline) -> None:
    """A low, wide animal drops onto its belly, askew, with its legs thrown out."""
    body, chest, hips = s.body, _LANDING, _LANDING + 0.2
    hind, front = body.heights - body.proportions.belly
    supple = min(_WRITHE * body.species.trunk.flexibility, 1.0)
    with s.eased(falling):
        s.move(0.6, chest, front=front)
        s.move(0.8, hips, hind=hind)
    with s.eased(bouncing):
        s.accent(chest, chest + _REBOUND, front=_BOUNCE / 2)
        s.accent(hips, hips + _REBOUND, hind=_BOUNCE / 2)
    s.move(0.3, hips + 0.8, rolls=(0.3, 0.55), bend=-0.9 * supple, arch=0.0, low=1.0)
    s.accent(-0.9, chest - 0.2, bend=0.9 * supple, wag=0.8 * _OUT)
    s.accent(chest - 0.4, hips + 1.4, rolls=(0.15, 0.2))
    for leg, start, back in ((RF, 0.3, 0.7), (LF, 0.5, 0.5), (RH, 0.7, 0.9), (LH, 0.8, 0.7)):
        reach, depth = _SLACK * body.reach[leg], (hind, front)[girdle_of(leg)]
        out = body.sockets[leg] + side_of(leg) * reach * np.cos(back)
        _let_go(s, leg, start, start + 1.6, np.array([out, -1.3 * depth, -reach * np.sin(back)]))
        s.lay_paw(leg, start + 1.4, start + 2.4)
    s.move(0.1, chest - 0.2, neck=(0.1, -0.25), head=(0.15, -0.35, 0.0))
    with s.eased(falling):
        s.move(chest - 0.4, _head_landing(s), neck=(-0.4, 0.4), head=(-0.75, 0.1, 1.0))


def _go_limp(s: PoseTimeline) -> None:
    """What follows any landing."""
    s.event(_LANDING, "land")
    with s.eased(bouncing):
        landed = _head_landing(s)
        s.accent(landed, landed + _REBOUND, neck=(0, -0.14), head=(0, -0.1, -0.08))
    s.move(_LANDING, _FALL - 0.6, jaw=0.22, lids=1.0, ears=(0.7, 0.05), dead=1.0)
    if s.value("wrap").any():  # a tail that lies round the body lashes out of the legs' way
        s.sweep(-_STRUCK, _LANDING, wrap=s.home("wrap"))
    else:
        s.accent(0.2, _LANDING + 1.2, tail=0.7 * s.fit.flag * _OUT, wag=0.5 * _OUT)
    s.lay_tail(_LANDING - 0.7, _FALL - 1.0, _LIMP_TAIL)
    s.sweep(_LANDING - 0.4, _FALL - 0.4, wrap=-0.5 * _OUT**2)
    s.rest(_FALL, RIBS, HEAD)
    if not s.body.limbs.struts[HIND]:  # the thigh that it lies on is then no part of the haunch
        s.rest(_FALL, HAUNCH)


def _lie_still(s: PoseTimeline) -> float:
    return _STILL


def _come_round(s: PoseTimeline) -> float:
    """It lifts its head, draws its legs in, and rolls up to lie as its kind does."""
    lying = PoseTimeline(s.body, s.site, s.standing)
    lie_down(lying, "standing")

    def as_it_lies(start: float, end: float, *names: str, leg: int = -1) -> None:
        s.move(start, end, (leg,), **{name: lying.value(name, leg) for name in names})

    s.move(0.0, 1.0, dead=0.0, jaw=0.0)
    as_it_lies(0.2, 1.4, "lids", "ears")
    as_it_lies(0.3, 3.4, "neck", "head")
    s.accent(0.6, 5.0, neck=(0.5, -0.1), head=(0.5, 0.0, 0.0))
    as_it_lies(1.2, 4.6, "hind", "front")
    s.accent(1.0, _WAKING, hind=0.06, front=0.04)  # which gives its legs room to fold
    as_it_lies(1.6, 5.6, "hips", "yaw", "rolls", "bend", "arch", "busy")
    s.sweep(1.0, _WAKING, tail=lying.value("tail"), wrap=lying.value("wrap"))
    for leg in range(4):
        start, is_carried = 0.5 + 0.3 * (leg in HINDS), bool(lying.value("hold", leg))
        s.move(start, start + 1.0, (leg,), up=HOVER)
        as_it_lies(3.6, 6.0, "flat", "swivel", leg=leg)
        if lying.value("air", leg):  # it lies with this paw off its sole
            as_it_lies(start, 4.2, "spot", "floor", "sole", "bed", "heel", "curl", "toes", leg=leg)
            as_it_lies(4.4, 6.2, "hold", "up", leg=leg)
        else:
            s.move(start, 3.8, (leg,), curl=0.0, toes=0.0)
            s.step(leg, 3.8, 6.4, lying.value("spot", leg), high=0.3)
        # The legs are folded first, and then turn over with the trunk.
        if not is_carried:
            lying.pick_up(leg, 0.0, 1.0, left=_from_under(s, leg))
        as_it_lies(start, 4.2, "held", leg=leg)
    s.rest(_WAKING, *(region for _, region in lying.contacts))
    return _WAKING


def _falter(s: PoseTimeline, depth: float) -> None:
    s.accent(0.0, 0.9, front=-0.35 * depth, rolls=(0.1 * depth, 0.25 * depth), lids=1.0)
    s.accent(0.1, 1.0, hind=-0.25 * depth, neck=(0, 0.5 * depth * s.fit.sag), ears=(0.4, 0.8))


DEATH = Choreography(
    _die, _come_round, "lying", _falter, 1.0, _lie_still, usual=_USUAL, handover=_HANDOVER
)
