"""The vampire: widow's peak, fangs, high collar, red-lined cape and coffin."""

from itertools import pairwise

from art.puppets.anatomy import eye, eye_frames, hand, mouth
from art.puppets.canvas import Canvas, Tone
from art.puppets.shapes import Frame, Shape, bow, limb, mix, oval, path, strand, tube
from art.puppets.skeleton import Limb, Pose

# His blacks are violets, so that he shows against a night sky.
SKIN = Tone("#e4f0f2", "#b0bfdc")
HAIR = Tone("#4a4080", "#383066")
SUIT = Tone("#7a70cc", "#5a4fa6")
CAPE = Tone("#5d48ac", "#453488")
LINING = Tone("#e8304a", "#ab1c40")
LINEN = Tone("#ffffff", "#cfcbe8")
SHOE = Tone("#554a94", "#40377a")
GOLD = Tone("#ffd84d", "#e0a22e")
WOOD = Tone("#b06c40", "#7d4530")
STONE = Tone("#9aa3b8", "#717a96")
SHEEN = "#a198ea"


def awake(canvas: Canvas, pose: Pose) -> Frame:
    """Gives where the head is."""
    _cape(canvas, pose)
    _collar(canvas, pose.head.within(-3 + 31j, 3 * pose.lag))
    if pose.swings:
        _arm(canvas, pose, near=False)
    _legs(canvas, pose)
    if not pose.swings:  # the far hand lies on its knee
        _arm(canvas, pose, near=False)
    _trunk(canvas, pose.body)
    _arm(canvas, pose, near=True)
    _head(canvas, pose.head, pose.face, pose.lag)
    return pose.head


def asleep(canvas: Canvas, breath: int) -> Frame:
    """In a coffin that is propped on a headstone. `breath` is 0 out and 1 in."""
    box = Frame(80 - 37j, -56)
    _coffin(canvas, box)
    for side in (1, -1):
        near = side < 0
        leg = box(bow(7 * side - 64j, 6.5 * side - 24j))
        canvas.form(SUIT.on(near), tube(leg, (9, 7, 5), steps=4), shade=3)
        toe = box.within(7 * side - 26j, -side * (16 + 12 * breath))
        with canvas.inside(SHOE, toe("M-6,0 C-10,9 -5,17 0,22 C5,17 10,9 6,0 Z"), shade=2):
            canvas.patch(LINEN.lit, toe("M-10,-2 L10,-2 10,9 Q0,4 -10,9"), line=1.4)
    chest = Frame(box(-60j), box.angle, 1.2 + 0.25 * breath, 1.13 + 0.1 * breath)
    _collar(canvas, Frame(chest(2 - 47j), box.angle, 0.78, 0.8))
    _trunk(canvas, chest.within(-3 + 0j))
    arms = {}
    for side in (1, -1):
        joints = (16 * side - 36j, 21 * side - 7j, -7 * side - (22 + 3 * breath) * 1j)
        arms[side] = Limb(*map(chest, joints), near=True)
        sleeve = limb(*map(chest, joints), softness=0.35)
        canvas.form(SUIT, tube(sleeve, (6.5, 6, 5.4, 5, 4.4), steps=14), shade=3)
    for side, arm in arms.items():
        _hand(canvas, arm, Frame(arm.end, arm.tip.angle + 8 * side, 1.1, 1.1 * side), "rest")
    head = Frame(chest(-48j) + box(3 - 30j) - box.origin, box.angle + mix(21, 4, breath), 0.9, 0.9)
    _head(canvas, head, "snore" if breath else "sigh", 0)
    return head


def _head(canvas: Canvas, head: Frame, face: str, lag: float) -> None:
    jaw = (
        "M-30,-8 C-30,-42 32,-44 32,-9 C32,-3 31,2 33.5,8 C35.5,21 26,35 13,39 C-6,38 -30,22 -30,-8"
    )
    canvas.form(SKIN, head(jaw), shade=4.5)
    flick = -3 * lag
    hair = (
        f"M-25,18 C-33,13 -37,2 -37,-8 C-42,-11 -46,-16 -48,{flick - 23} L-38,-24 "
        f"C-42,-29 -44,-34 -44,{flick - 41} C-38,-38 -32,-38 -27,-40 C-6,-50 28,-47 33.5,-20 "
        "L32.5,-13 C31,-23 28,-28 24,-27 C19,-26 15,-20 12,-12 C8,-21 1,-29 -8,-27 "
        "C-18,-24 -17,-8 -18,7 L-23,2 Z"
    )
    with canvas.inside(HAIR, head(hair), shade=4):
        canvas.stroke(head("M12,-27 C6,-38 -8,-39 -24,-34"), 4.2, SHEEN)
        canvas.stroke(head("M19,-33 Q17,-39 9,-41.5"), 2.8, SHEEN)
        canvas.stroke(head("M-21,-12 Q-26,-20 -36,-19"), 3, SHEEN)
    canvas.form(SKIN, head("M-22,5 C-26,-1 -34,-2 -42,-7 C-41,6 -35,18 -24,17 Z"), shade=2, line=2)
    canvas.stroke(head("M-35,1 Q-28,4 -27,12"), 2, "#7f84b8")
    brow = {
        "smile": "M-11,-11 Q-6,-20 8,-9.5",
        "spent": "M-10,-8 Q0,-9 6,-16",
        "gasp": "M-10,-10 Q0,-11 5,-18",
        "snore": "M-10,-8 Q-3,-17 6,-11",
        "sigh": "M-10,-6 Q-3,-13 6,-7",
    }[face]
    for at in eye_frames(head):
        eye(canvas, at, face, LINING.lit, "#a98fd6", droop=0.27)
        canvas.stroke(at(brow), 4.2)
    mouth(canvas, head.within(10 + 21.3j, -5, 1.05), face, fangs=True)
    nose = "M13,7 C14.5,10 18,13 20,15.5 C18,17 15,17 12.5,16.5"
    canvas.patch(SKIN.lit, head(nose))
    canvas.stroke(head(nose), 2.1)


def _collar(canvas: Canvas, neck: Frame) -> None:
    wings = (
        "M-12,7 C-30,2 -46,-8 -59,-31 C-44,-27 -20,-36 0,-36 C20,-36 38,-28 55,-35 "
        "C48,-12 30,0 12,7 Z"
    )
    with canvas.inside(CAPE, neck(wings), shade=0):
        canvas.form(LINING, neck.within(1 - 3.6j)(wings), shade=0, line=1)


def _cape(canvas: Canvas, pose: Pose) -> None:
    """It fans out on ribs like a bat's wing. The outside shows between the first two."""
    trail, lag = pose.trail, pose.lag
    ribs = []
    for share in (0, 0.3, 0.55, 0.78, 1):
        if pose.swings:
            start = mix(mix(126, 186, trail), mix(90, 114, trail), share) - 5 * lag
            end = mix(mix(104, 184, trail), mix(86, 140, trail), share) + 17 * lag
            length = mix(100, 90, share) - 12 * trail * (1 - share)
        else:  # it lies along his back, and hangs from there
            start, end = mix(140, 100, share) + pose.lean, mix(86, 90, share) + 16 * lag
            length = mix(112, 76, share)
        root = pose.body(complex(mix(-12, 2, share), -46))
        ribs.append(strand(root, length, start, end, 13 * lag * trail))
    hem = [bow(a.at(1), b.at(1), -4.5) for a, b in pairwise(ribs)]
    with canvas.inside(LINING, ribs[0].then(*hem, ribs[-1].backwards()), shade=0):
        for n in (1, 3):
            fold = _between(ribs[n], ribs[n + 1], 0.5)
            pleat = ribs[n].then(bow(ribs[n].at(1), fold.at(1)), fold.backwards())
            canvas.patch(LINING.shadow, pleat)
    canvas.form(CAPE, ribs[0].then(hem[0], ribs[1].backwards()), shade=5)
    canvas.stroke(Shape(_between(ribs[0], ribs[1], 0.25).points[3:-3]), 2.6, SHEEN)


def _between(a: Shape, b: Shape, share: float) -> Shape:
    return Shape(tuple(mix(p, q, share) for p, q in zip(a.points, b.points, strict=True)))


def _trunk(canvas: Canvas, body) -> None:
    coat = (
        "M-12,-2 C-10,-18 -17,-32 -15,-42 C-10,-52 11,-52 15,-42 C20,-30 12,-18 13,-4 L7,1 2,-4 Z"
    )
    with canvas.inside(SUIT, body(coat), shade=4):
        front = "M-4,-52 C-3,-36 3,-20 2,-4 L7,2 14,-4 C12,-20 18,-34 14,-52 Z"
        canvas.form(LINEN, body(front), shade=0, line=1.4)
        waistcoat = "M0,-28 L8,-20 15,-28 C13,-18 13,-12 14,-4 L7,2 2,-4 Q3,-16 0,-28"
        canvas.form(LINING, body(waistcoat), shade=0, line=1.4)
        for y in (-14j, -7j):
            canvas.patch(GOLD.lit, body(oval(7.6 + y, 1.5)))
    canvas.form(GOLD, body(oval(8 - 35j, 4.2)), shade=1.4, line=1.5)
    canvas.patch(LINING.lit, body(oval(8.2 - 35j, 1.9)))


def _legs(canvas: Canvas, pose: Pose) -> None:
    shoe = (
        "M-9,0 L-9.5,-8 C-9,-13 -6,-16 -5,-18 L4.5,-18 C6,-12 12,-9.5 18,-8.5 "
        "C22,-7.5 25,-7 28,-7 C27,-2 21,0 15,0 L9,0 C5,0 2,-2.5 -1,-3 L-1,0 Z"
    )
    for near in (False, True):
        leg, foot = pose.leg(near), pose.feet[not near]
        seat = [pose.body("M-11,-9 L12,-9 C14,2 9,9 0,9 C-10,10 -15,2 -11,-9")] if near else []
        canvas.form(SUIT.on(near), tube(leg.spine, (10, 8.6, 6.4, 5.8, 4.2)), *seat, shade=3.5)
        with canvas.inside(SHOE.on(near), foot(shoe), shade=2):
            spat = "M-12,-20 L14,-20 12,-11 C8,-8 7,-6 6,-4.5 Q-2,-8 -12,-7 Z"
            canvas.form(LINEN.on(near), foot(spat), shade=0, line=1.3)
            canvas.stroke(foot("M13,-6.5 Q19,-4.5 24,-6.5"), 2.2, SHEEN)


def _arm(canvas: Canvas, pose: Pose, near: bool) -> None:
    arm = pose.arm(near)
    canvas.form(SUIT.on(arm.near), tube(arm.spine, (6.8, 6.2, 5, 4.8, 4.2)), shade=3)
    _hand(canvas, arm, pose.wrist(near), pose.grip(near))


def _hand(canvas: Canvas, arm: Limb, wrist: Frame, grip: str) -> None:
    hand(canvas, wrist, SKIN.on(arm.near), grip)
    cuff = "M-4,-5 L1,-7 Q2,0 1,7 L-4,5 Z"
    canvas.form(LINEN.on(arm.near), arm.tip(cuff), shade=0, line=1.8)


def _coffin(canvas: Canvas, box: Frame) -> None:
    stone = "M-92,0 L-92,-58 C-92,-92 -42,-92 -42,-58 L-42,0 Z"
    with canvas.inside(STONE, path(stone), shade=6):
        for y in (-34j, -24j):
            canvas.stroke(bow(-79 + y, -53 + y), 3, STONE.shadow)
    rim = [box(p) for p in (25, -25, -56 - 140j, -35 - 202j, 35 - 202j, 56 - 140j)]
    depth = -5 - 1j * rim[1].imag
    for a, b in pairwise(rim[1:4]):
        canvas.form(WOOD.on(False), _polygon(a, b, b + depth, a + depth), shade=0)
    for share in (0.25, 0.7):
        middle = mix(rim[1], rim[2], share) + depth * 0.5
        handle = tube(bow(middle + 8 + 2.5j, middle - 8 - 2.5j), (2, 2), steps=2)
        canvas.form(GOLD, handle, shade=0, line=1.4)
    canvas.form(WOOD, _polygon(*rim), shade=0)
    bed = (19 - 7j, -19 - 7j, -48.5 - 140j, -30 - 195j, 30 - 195j, 48.5 - 140j)
    canvas.form(Tone(LINING.shadow, "#7c1436"), _polygon(*map(box, bed)), shade=7, line=1.8)


def _polygon(*corners: complex) -> Shape:
    first, *others = (bow(a, b) for a, b in pairwise((*corners, corners[0])))
    return first.then(*others)
