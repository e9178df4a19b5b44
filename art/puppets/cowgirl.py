"""The cowgirl: hat, braid, neckerchief, waistcoat and boots."""

from art.puppets.anatomy import WHITE, eye, eye_frames, hand, mouth
from art.puppets.canvas import Canvas, Tone
from art.puppets.shapes import Frame, Shape, bow, heading, mix, oval, path, strand, tube
from art.puppets.skeleton import Foot, Limb, Pose, Swing

SKIN = Tone("#ffcfa3", "#eda379")
HAIR = Tone("#cf5a28", "#9c3a20")
HAT = Tone("#f0bd6a", "#cc8d45")
SHIRT = Tone("#fff4dc", "#e3c9ac")
WAISTCOAT = Tone("#1fb0a3", "#15807f")
SCARF = Tone("#f03e3e", "#b92438")
JEANS = Tone("#4a86d8", "#3561b0")
LEATHER = Tone("#b86a35", "#8c4727")
GOLD = Tone("#ffd84d", "#e0a22e")
HAY = Tone("#f2d264", "#d1a33e")
SOLE = "#54291f"


def awake(canvas: Canvas, pose: Pose) -> Frame:
    """Gives where the head is."""
    head, trail, lag = pose.head, pose.trail, pose.lag
    if pose.swings:
        start, end = mix(122, 178, trail) + 6 * lag, mix(112, 182, trail) + 28 * lag
        _braid(canvas, strand(head(-28 + 6j), 52, start, end, -14 * lag * trail))
        _arm(canvas, pose, near=False)
    _legs(canvas, pose)
    if not pose.swings:  # the far hand lies on its knee
        _arm(canvas, pose, near=False)
    _trunk(canvas, pose)
    _arm(canvas, pose, near=True)
    if pose.swings:
        _scarf_ends(canvas, pose)
    _neckerchief(canvas, pose)
    if not pose.swings:
        _braid(canvas, strand(head(-29 + 6j), 50, 178 + 10 * lag, 108 + 22 * lag))
    hat = head.within(complex(-3, -24.5 - 2.5 * lag), -6 - 4 * trail - 4 * lag)
    _head(canvas, head, pose.face, hat)
    return head


def asleep(canvas: Canvas, breath: int) -> Frame:
    """Against a bale of hay, with her hat pulled down. `breath` is 0 out and 1 in."""
    pose = Pose(
        -5 - 13j,
        lean=-39,
        nod=mix(-2, -20, breath),
        feet=(Foot(35), Foot(79, 0, -58 - 14 * breath)),
        swings=(Swing(2, 112 + 14 * breath, 0, "rest"), Swing(0, 0)),
        arch=mix(-1, 6, breath),
        face="snore" if breath else "sigh",
    )
    _bale(canvas)
    _legs(canvas, pose)
    _trunk(canvas, pose)
    _arm(canvas, pose, near=True)
    _neckerchief(canvas, pose)
    head = pose.head
    _braid(canvas, strand(head(-27 + 10j), 42, 122 + 20 * breath, 92 + 24 * breath))
    _head(canvas, head, pose.face, head.within(complex(1, mix(-17, -22, breath)), 7 - 5 * breath))
    return head


def _head(canvas: Canvas, head: Frame, face: str, hat: Frame) -> None:
    canvas.form(HAT.on(False), hat("M-50,-6 C-50,24 48,22 51,-8 Z"), shade=0)
    back = "M-28,-22 C-42,-8 -40,16 -25,25 L20,14 C30,18 38,14 40,8 C36,2 40,-12 29,-22 Z"
    canvas.form(HAIR.on(False), head(back), shade=0)
    cheeks = (
        "M-29,-8 C-29,-36 32,-36 32,-8 C32,-2 32,3 34,9 C37,23 24,34 8,34 C-12,34 -29,24 -29,-8"
    )
    with canvas.inside(SKIN, head(cheeks), shade=4):
        blush = "#ff8a7a" if face in ("spent", "gasp") else "#ffab8e"
        canvas.patch(blush, head(oval(-10 + 17j, 6.5, 4.2)))
        canvas.patch(blush, head(oval(31 + 15.5j, 4.5, 3.8)))
        for freckle in (-13 + 16j, -9 + 18.5j, -7.5 + 15j, 29 + 15j, 32 + 16.5j):
            canvas.patch("#c9683f", head(oval(freckle, 0.9)))
    for at in eye_frames(head):
        eye(canvas, at, face, "#2f9a6a", SKIN.shadow)
        brow = "M-7,-10 Q1,-11 6,-15" if face in ("spent", "gasp") else "M-7,-13 Q0,-17.5 6,-14"
        canvas.stroke(at.within(6j if face in ("sigh", "snore") else 0j)(brow), 2.6, HAIR.shadow)
    canvas.stroke(head("M14.5,9.5 C19,11 19,14.5 14,15"), 2, "#a8502f")
    mouth(canvas, head.within(11 + 20.5j, -3, 0.9), face)
    fringe = (
        "M-28,-23 C-16,-34 18,-35 29,-24 C35,-18 36,-10 33,-3 C31,-11 27,-17 20,-20 "
        "C18,-16 14,-13 9,-12 L10,-18 C2,-17 -6,-16 -12,-14 C-13,-4 -16,5 -20,12 "
        "L-24,6 -35,8 C-38,-4 -35,-16 -28,-23"
    )
    canvas.form(HAIR, head(fringe), shade=3, line=1.7)
    canvas.stroke(head("M-19,-14 Q-20,-4 -24,2"), 2, HAIR.shadow)
    canvas.stroke(head("M-26,-15 Q-30,-8 -30,0"), 2.6, "#f08a4b")
    canvas.form(SKIN, head(oval(-26 + 11j, 5.5, 6.5)), shade=2, line=2)
    canvas.stroke(head("M-24,8.5 Q-29,9 -25.5,14"), 1.6, "#a8502f")
    _hat(canvas, hat)


def _hat(canvas: Canvas, hat: Frame) -> None:
    crown = (
        "M-27,0 C-27,-14 -24,-28 -17,-33 C-11,-37 -5,-30 2,-30 C8,-30 12,-37 18,-34 "
        "C24,-29 27,-14 27,0 Z"
    )
    with canvas.inside(HAT, hat(crown), shade=7):
        canvas.patch(WAISTCOAT.lit, hat("M-30,-14 Q0,-7 30,-15 L30,2 -30,2"), line=1.8)
        canvas.stroke(hat("M2,-31 Q5,-25 3,-18"), 2.6, HAT.shadow)
    brim = (
        "M-53,-17 C-46,-19 -42,-7 -26,-5 C-10,-2 12,-2 28,-6 C42,-9 47,-21 54,-18 "
        "C58,-3 38,6 2,6 C-36,6 -58,-1 -53,-17"
    )
    canvas.form(HAT, hat(brim), shade=3)


def _braid(canvas: Canvas, spine: Shape) -> None:
    def along(share: float) -> Frame:
        return Frame(spine.at(share), heading(spine.at(share) - spine.at(share - 0.08)))

    tuft = "M0,-3 C5,-10 14,-9 21,-3 L15,-1.5 19,4 C11,9 4,8 0,3 Z"
    canvas.form(HAIR, along(0.86)(tuft), shade=3)
    plaits = [along(0.14 + 0.2 * n).within(0j, 0, 1 - 0.09 * n) for n in range(4)]
    with canvas.inside(HAIR, *(plait(oval(0j, 8.5, 8)) for plait in plaits), shade=3):
        for plait in plaits[:-1]:
            canvas.stroke(plait("M4,-8 Q8,-2 4,2"), 1.7)
            canvas.stroke(plait("M5,8 Q4,2 -2,-1"), 1.7)
    canvas.form(WAISTCOAT, along(0.88)(oval(0j, 2.6, 5.2)), shade=0, line=2)


def _scarf_ends(canvas: Canvas, pose: Pose) -> None:
    way, flap = mix(160, 192, pose.trail) + 6 * pose.lag, 22 * pose.lag
    for length, spread in ((21, -30), (27, 0)):
        end = strand(pose.neck(-12 + 1j), length, way + spread, way + spread + flap)
        canvas.form(SCARF.on(not spread), tube(end, (2, 4.8, 4, 0.6), steps=6), shade=2)


def _neckerchief(canvas: Canvas, pose: Pose) -> None:
    neck, flap = pose.neck, 10 * pose.trail + 8 * pose.lag
    tip = f"{10 + flap * 0.2},{21 - flap * 0.2}"
    cloth = f"M-14,-4 L16,-4 C20,4 17,14 {tip} C0,15 -10,9 -15,4 Z"
    with canvas.inside(SCARF, neck(cloth), shade=3):
        for spot in (3 + 9j, 12 + 8j, 9 + 14j):
            canvas.patch(WHITE, neck(oval(spot, 1.4)))


def _trunk(canvas: Canvas, pose: Pose) -> None:
    body = pose.body
    chest = "M-12,-8 C-11,-20 -17,-32 -14,-42 C-10,-52 10,-52 14,-42 C19,-30 13,-20 13,-8 Z"
    with canvas.inside(SHIRT, body(chest)):
        near = "M-22,-54 L1,-54 C1,-38 8,-26 4,-15 C-4,-12 -10,-14 -22,-16 Z"
        far = "M12,-54 C12,-38 11,-26 13,-14 L24,-14 24,-54 Z"
        canvas.form(WAISTCOAT, body(near), body(far), shade=0, line=1.6)
        canvas.patch(WAISTCOAT.shadow, body("M-22,-50 L-9,-50 C-13,-36 -5,-24 -7,-13.5 L-22,-16"))
    canvas.form(LEATHER, body("M-13,-11 Q0,-8 13.5,-11 L14,-6 Q0,-3 -14,-6 Z"), shade=0, line=1.8)
    canvas.form(GOLD, body(oval(8 - 7.5j, 4.6, 4)), shade=1.5, line=1.6)


def _legs(canvas: Canvas, pose: Pose) -> None:
    for near in (False, True):
        leg = pose.leg(near)
        seat = [pose.body("M-13,-9 L13,-9 C16,2 10,10 0,10 C-12,11 -18,2 -13,-9")] if near else []
        canvas.form(JEANS.on(near), tube(leg.spine, (11, 10, 7.6, 6.6, 4.5)), *seat, shade=4)
        _boot(canvas, leg, pose.feet[not near])


def _boot(canvas: Canvas, leg: Limb, foot: Foot) -> None:
    shoe = (
        "M-9,0 L-10,-8 C-10,-13 -7,-17 -5,-17 L5,-17 C8,-12 13,-11 17,-10 "
        "C20,-9 23,-8 25,-7 C25,-2 20,0 15,0 L9,0 C5,0 3,-3 0,-3.5 L0,0 Z"
    )
    shaft = (
        "M2,-6 C-5,-6 -11,-8 -18,-10 C-20,-6 -18,-2 -14.5,0 C-18,2 -20,6 -18,10 C-11,8 -5,6.5 2,7 Z"
    )
    with canvas.inside(LEATHER.on(leg.near), foot(shoe), leg.tip(shaft), shade=3):
        sole = "M-12,-5.5 L0,-5.5 C4,-5.5 6,-2.4 10,-2.4 L15,-2.4 Q22,-2.4 27,-5 L27,0 12,0 -12,0"
        canvas.patch(SOLE, foot(sole))
        trim = "M-14,-9 Q-15,-3 -9.5,0 Q-15,3 -14,9"
        canvas.stroke(leg.tip(trim), 2.2, GOLD.on(leg.near).lit)


def _arm(canvas: Canvas, pose: Pose, near: bool) -> None:
    arm = pose.arm(near)
    canvas.form(SHIRT.on(near), tube(arm.spine, (6.8, 6.8, 5.6, 5.2, 4)), shade=3)
    hand(canvas, pose.wrist(near), SKIN.on(near), pose.grip(near))
    cuff = "M-6,-6 L0,-6.2 Q1.5,0 0,6.2 L-6,6 Q-5,0 -6,-6"
    canvas.form(WAISTCOAT.on(near), arm.tip(cuff), shade=0, line=1.9)


def _bale(canvas: Canvas) -> None:
    bale = (
        "M-98,0 C-104,-2 -105,-10 -104,-18 L-108,-22 -104,-23 C-105,-34 -104,-42 -100,-45 "
        "L-105,-52 -97,-47.5 -96,-54 -92,-48 C-78,-50 -50,-50 -36,-47 C-28,-44 -28,-6 -32,0 Z"
    )
    with canvas.inside(HAY, path(bale), shade=6):
        for start in (-101 - 36j, -80 - 30j, -102 - 14j, -78 - 10j, -58 - 20j):
            canvas.stroke(bow(start, start + 15 - 1j, -1), 2, "#b9852e")
        for x in (-90, -58):
            canvas.stroke(bow(x - 64j, x + 6j, 3), 3.6, LEATHER.shadow)
