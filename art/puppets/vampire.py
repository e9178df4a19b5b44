"""The vampire, blocked in."""

from art.puppets.canvas import Tone
from art.puppets.shapes import Frame, bow, oval, tube

CLOTH, SKIN = Tone("#6a55b0", "#553355"), Tone("#ffd0a8", "#e8a078")


def awake(canvas, pose):
    for near in (False, True):
        canvas.form(CLOTH.on(near), tube(pose.leg(near).spine, (11, 8, 6)))
        canvas.form(CLOTH.on(near), pose.feet[not near]("M-9,0 L-7,-16 L6,-16 L22,0 Z"))
        canvas.form(CLOTH.on(near), tube(pose.arm(near).spine, (7, 6, 5)))
        if not near:
            canvas.form(CLOTH, tube(bow(pose.hips, pose.neck(0j)), (14, 14)))
    canvas.form(SKIN, pose.head(oval(0j, 35)))
    return pose.head


def asleep(canvas, breath):
    canvas.form(CLOTH, oval(20 - 22j, 60, 18 + 4 * breath))
    canvas.form(SKIN, oval(-50 - 40j, 35))
    return Frame(-50 - 40j)
