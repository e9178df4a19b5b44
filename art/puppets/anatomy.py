"""Eyes, mouths and hands, which both characters have."""

from art.puppets.canvas import INK, Canvas, Tone
from art.puppets.shapes import Frame, oval, path, tube

WHITE = "#fffdf6"
THROAT = Tone("#6b1733", "#6b1733")
TONGUE = Tone("#ff7f8e", "#e05570")
# Open mouths, from the middle of the upper lip.
MOUTHS = {
    "smile": "M-13,-3 C-6,1 5,1.5 11,-1.5 C10,6 5,10.5 -1,10.5 C-8,10.5 -12,4 -13,-3",
    "spent": "M-12,4 C-10,-2 7,-2 10,2 C11,8 5,9 -1,9 C-7,9 -13,10 -12,4",
    "gasp": "M-11,4 C-10,-3 8,-4 10,2 C11,9 6,13 -1,13 C-8,13 -12,10 -11,4",
    "snore": "M-8.5,3 C-8.5,-4 8.5,-4 8.5,3 C8.5,14 -8.5,14 -8.5,3",
}


def eye_frames(head: Frame) -> tuple[Frame, Frame]:
    """The near eye, and the far one, narrowed and mirrored: x is towards the nose in both."""
    size = head.wide
    return head.within(-1 + 3j), Frame(head(23 + 2.5j), head.angle, -0.74 * size, 0.95 * size)


def eye(canvas: Canvas, at: Frame, face: str, iris: str, lid: str, droop: float = 0.0) -> None:
    """`droop` is how far the lid is down when at ease, from 0 to 1."""
    if face in ("snore", "sigh"):
        canvas.stroke(at("M-8.5,1 C-5,8 4,8 7.5,1"), 3.6)
        return
    if face == "spent":
        canvas.stroke(at("M-8,-4 Q0,-2 7,3"), 3.6)
        canvas.stroke(at("M-8,6 Q0,2.5 7,3"), 3.2)
        return
    ahead = 2.2 if at.wide > 0 else -2.2
    droop, slope = (0.42, -2) if face == "gasp" else (droop, 2)
    with canvas.inside(Tone(WHITE, WHITE), at(oval(0j, 7.4, 9)), shade=0, line=1.2):
        canvas.patch(iris, at(oval(ahead + 0.6j, 5.7, 7.6)))
        canvas.patch(INK, at(oval(ahead * 1.2 + 0.6j, 4, 5.7)))
        canvas.patch(WHITE, at(oval(ahead * 0.4 + (7 * droop - 2.8) * 1j, 1.9)))
        if droop:
            y = 18 * droop - 9
            edge = f"M-9,{y - slope} Q0,{y - 1.5} 9,{y + slope}"
            canvas.patch(lid, at(f"{edge} L9,-12 -9,-12"))
            canvas.stroke(at(edge), 3)
    if not droop:
        canvas.stroke(at("M-8.6,0 C-8,-11 5,-12.5 8,-2"), 3.6)
        canvas.stroke(at("M-5,-6 Q-8.5,-4.5 -11,-7"), 2.8)


def mouth(canvas: Canvas, at: Frame, face: str, fangs: bool = False) -> None:
    if face == "sigh":
        canvas.stroke(at("M-11,-1 C-5,3 4,3 10,0"), 2.6)
    else:
        with canvas.inside(THROAT, at(MOUTHS[face]), shade=0, line=1.5):
            canvas.patch(TONGUE.lit, at(oval(-2 + 11j, 7, 4.5)))
            if face == "smile" and not fangs:
                canvas.patch(WHITE, at("M-14,-4 L12,-4 12,1.5 C5,4.5 -6,4 -14,0.5"))
    if face in ("spent", "gasp"):
        long = 21 if face == "spent" else 16
        hang = Frame(at(6j), at.angle * 0.3 - 12)
        tongue = f"M-5.5,0 Q0,-2.5 5.5,0 C9,{long} -8,{long} -5.5,0"
        canvas.form(TONGUE, hang(tongue), shade=2, line=1.7)
        canvas.stroke(hang(f"M0,0 L0.3,{long * 0.45}"), 1.5, "#b23a58")
    if fangs:
        for x in (-4.5, 4.5) if face == "snore" else (-6.5, 5.5):
            fang = at.within(complex(x, 1.2 if face == "sigh" else 0))("M-2.7,0 L2.7,0.3 0.2,7.5 Z")
            canvas.form(Tone(WHITE, WHITE), fang, shade=0, line=1)


def hand(canvas: Canvas, at: Frame, tone: Tone, kind: str) -> None:
    """A "fist", an "open" claw or a hand at "rest", from the wrist with x along the fingers."""
    if kind == "fist":
        knuckles = "M-1,-4.5 C3,-6 9,-7.5 13.5,-6 C16.5,-3 16.5,4 14,7 C9,9 2,7 -1,4.5 Z"
        canvas.form(tone, at(knuckles), shade=2.5)
        for crease in ("M11,-0.3 L17,-0.6", "M10.5,3.8 L16,4"):
            canvas.stroke(at(crease), 1.4)
        thumb = tube(path("M2,-3.5 Q6,-8 11,-5"), (3, 2.9, 2.3), steps=4)
        canvas.form(tone, at(thumb), shade=0, line=1.5)
        canvas.patch(tone.lit, at(oval(2.4 - 0.8j, 4.2, 3.8)))
        return
    digits = {
        "open": ("M2,2 Q3,8 7,11", "M6,-3 Q15,-10 22,-7", "M7,0 Q18,-2 23,3", "M7,2 Q14,4 17,10"),
        "rest": ("M2,-2 Q5,-7 9,-8", "M7,-3 Q13,-4 17,-3", "M7,0 Q13,1 17,2", "M6,3 Q11,5 14,6.5"),
    }[kind]
    fingers = [at(tube(path(digit), (3, 2.4, 1.4), steps=4)) for digit in digits]
    canvas.form(tone, at(oval(5 + 0j, 6.5, 5.2)), *fingers, shade=1)
    if kind == "rest":
        for crease in ("M10,-1.6 L18,-0.5", "M9.5,2.4 L16,4.6"):
            canvas.stroke(at(crease), 1.4)
