"""Write the studio's sample takes and their thumbnails: `uv run python art/takes.py`.

They are performed as a user would, with paths and clips, so each can be taken apart and edited.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline, PchipInterpolator

import purrform
from purrform import Jump, Stage, Take
from purrform.render.camera import Camera
from purrform.render.props import bird_poses
from purrform.render.renderer import Renderer

FOLDER = Path(__file__).resolve().parent.parent / "src" / "purrform" / "assets" / "takes"
RATE = 30  # samples a second
THUMBNAIL = (448, 252)
ROOM = Stage.playroom()
PERCH = ROOM.post.perch(ROOM)


@dataclass(frozen=True)
class Sample:
    """Its thumbnail is taken at `moment`, from `bearing` degrees left of the nose."""

    name: str
    about: str
    take: Take
    moment: float
    bearing: float = 55
    distance: float = 1.45


def route(*waypoints):
    """A path through (x, z, metres a second), which slows to a halt at its end."""
    points = np.array(waypoints, float)
    chords = np.r_[0, np.linalg.norm(np.diff(points[:, :2], axis=0), axis=1).cumsum()]
    along = np.linspace(0, chords[-1], 3000)
    plan = CubicSpline(chords, points[:, :2], bc_type="natural")(along)
    metres = np.r_[0, np.linalg.norm(np.diff(plan, axis=0), axis=1).cumsum()]
    seconds = cumulative_trapezoid(1 / np.interp(along, chords, points[:, 2]), metres, initial=0)
    times = np.linspace(0, seconds[-1], round(seconds[-1] * RATE))
    x, z = (np.interp(times, seconds, axis) for axis in plan.T)
    return purrform.curve_from_points(times, np.c_[x, 0 * x, z])


def passing(path, x, z):
    """When a path is nearest to a place."""
    return float(path.times[np.linalg.norm(path.positions - (x, 0, z), axis=1).argmin()])


def act(*keys):
    """A wand that starts at rest and moves through (seconds, left, up, forward)."""
    rows = np.array([(0, 0, 0, 0), *keys], float)
    times = np.linspace(0, rows[-1, 0], round(rows[-1, 0] * 2 * RATE) + 1)
    return purrform.curve_from_points(times, PchipInterpolator(rows[:, 0], rows[:, 1:])(times))


def swish(period, width, lift=0.0):
    return act((period / 4, width, lift, 0), (period * 3 / 4, -width, lift, 0), (period, 0, 0, 0))


def arrival(take):
    """When the animal has taken its last step."""
    return max(float(stances[-1, 0]) for stances in purrform.plan(take).stances)


def timed(take, gait):
    return next(span for span in purrform.plan(take).gaits if span.name == gait)


def tour():
    path = route(
        *[(0, 0, 0.5), (0, 1.2, 0.65), (0, 2.2, 0.8), (0, 3.4, 1.4), (0, 5.2, 1.6)],
        *[(0.9, 7, 1.7), (3, 7.4, 2.4), (4.6, 5.4, 3.6), (4.7, 2.5, 4), (4.5, -0.5, 3.6)],
        *[(3.4, -2.2, 2), (1.8, -2.1, 1.4), (1, -1, 0.7), (0.8, -0.2, 0.5)],
    )
    take = Take(stage=ROOM).with_path(path, jumps=[Jump(passing(path, 4.7, 2), 0.4)])
    end = arrival(take)
    take = take.with_action("pant", end, 4.5).with_action("sit", end + 0.6, 4.5)
    leap = timed(take, "jump")
    moment = 0.6 * leap.start + 0.4 * leap.end
    return Sample("Grand tour", "Walk, trot, gallop and leap", take, moment, 62, 1.35)


def happy():
    path = route(
        *[(0, 0, 0.6), (0.7, 0.7, 0.7), (1.6, 0.6, 0.7), (2, -0.3, 0.7), (1.4, -1.1, 0.7)],
        *[(0.4, -1.3, 0.7), (-0.5, -1.6, 0.7), (-1.3, -1.3, 0.6)],
    )
    look = act(
        *[(0.5, 0.22, 0.12, 0), (1.6, 0.25, 0.16, 0), (2.3, -0.05, 0.24, 0), (3.2, 0, 0.22, 0)],
        *[(3.9, -0.28, 0.1, 0), (5.2, -0.25, 0.14, 0), (6, 0.12, 0.18, 0), (7, 0, 0, 0)],
    )
    take = (
        Take(stage=ROOM)
        .with_path(path, style="happy")
        .with_layer("tail-wag", swish(1.0, 0.16, 0.05), at=0.7, loops=10, name="Tail")
        .with_layer("head-aim", look, at=1.4, name="Head")
        .with_layer("path-translation", swish(1.0, -0.16), at=1.2, loops=7, name="Body")
    )
    return Sample("Happy walk", "Tail up, nose in the air", take, 2.6, 50)


def bird():
    x, _, z = PERCH
    creep = route((x + 1.7, z - 1.3, 0.5), (x + 1, z - 1.05, 0.35), (x + 0.45, z - 0.6, 0.3))
    close = route((x + 0.45, z - 0.6, 0.4), (x + 0.21, z - 0.27, 0.4))
    take = Take(stage=ROOM).with_path(creep, style="sneak").with_path(close)
    there = arrival(take)
    take = take.with_layer("tail-wag", swish(0.7, 0.2, -0.1), at=there, loops=10, name="Tail")
    for wait, leg, side in ((1.2, "RF", -1), (3.4, "LF", 1), (5.4, "RF", -1)):
        swat = act(
            *[(0.3, 0.05 * side, 0.2, 0.08), (0.55, 0.12 * side, 0.3, 0.18)],
            *[(0.7, -0.1 * side, 0.29, 0.3), (0.9, -0.05 * side, 0.12, 0.14), (1.25, 0, 0, 0)],
        )
        lunge = act((0.5, 0, -0.03, -0.12), (0.75, 0, 0.1, 0.08), (1.3, 0, -0.04, -0.16))
        times = there + wait + np.arange(0, 1.2, 0.01)  # strike as the bird swings back
        at = times[np.linalg.norm(purrform.plan(take).bird(times)[0] - PERCH, axis=1).argmin()]
        paw = "Left front paw" if leg == "LF" else "Right front paw"
        take = with_clip(take, paw, "leg-ik-local", swat, at - 0.7, leg)
        take = with_clip(take, "Body", "path-translation", lunge, at - 0.7)
    plan = purrform.plan(take)
    times = np.arange(there, there + 8.5, 1 / RATE)
    swing, heading = plan.bird(times)[0] - PERCH, plan.track(there)[1][0]
    across = swing[:, 0] * np.cos(heading) - swing[:, 2] * np.sin(heading)
    watch = purrform.curve_from_points(times, np.c_[across, 1.5 * swing[:, 1], 0 * times])
    take = take.with_layer("head-aim", watch, at=there, name="Head")
    hits = [hit.time for hit in purrform.plan(take).hits() if hit.part == "RF"]
    return Sample("Bird hunter", "Sneak up, and swat", take, hits[0] - 0.06, -68, 1.75)


def with_clip(take, name, tool, recording, at, leg=None):
    if all(layer.name != name for layer in take.layers):
        take = take.with_layer(tool, name=name, leg=leg)
    return take.with_clip(name, recording, at=float(at))


def lookout():
    take = Take(stage=ROOM).with_path(route((0, 0.4, 0.7), (0, 2, 0.9), (0, 3.45, 0.6)))
    top = arrival(take)
    rear = act(
        *[(0.4, 0, -0.12, 0), (1.1, 0, 0.46, 0), (2, 0.1, 0.45, 0), (3, -0.1, 0.46, 0)],
        *[(3.8, 0, 0.45, 0), (5.6, 0.04, 0.44, 0), (6.2, 0, 0, 0)],
    )
    scan = act(
        *[(0.9, 0, 0.05, 0), (1.3, 0.36, 0, 0), (2.1, 0.34, 0.04, 0), (2.5, -0.36, 0, 0)],
        *[(3.3, -0.34, 0.05, 0), (3.8, 0.1, 0.06, 0), (5.6, 0.14, 0.1, 0), (6.3, 0, 0, 0)],
    )
    wave = act(
        *[(0.35, 0.14, 0.2, 0.08), (0.6, 0.24, 0.17, 0.08), (0.85, 0.1, 0.21, 0.1)],
        *[(1.1, 0.24, 0.17, 0.08), (1.35, 0.1, 0.21, 0.1), (1.8, 0, 0, 0)],
    )
    take = (
        take.with_layer("spine", rear, at=top + 0.2, name="Back")
        .with_layer("head-aim", scan, at=top + 0.2, name="Head")
        .with_layer("leg-ik-local", wave, at=top + 3.9, leg="LF", name="Left front paw")
        .with_layer("tail-wag", swish(1.6, 0.15), at=top + 1.4, loops=3, name="Tail")
    )
    return Sample("Lookout", "Up on the hind legs, waving", take, top + 4.55, 12, 1.85)


def zoomies():
    path = route(
        *[(-3.4, 3.4, 1.2), (-2, 3.4, 1.7), (-0.7, 3.4, 1.5), (0.7, 3.4, 1.4), (2.2, 3.3, 1.6)],
        *[(3.8, 2, 2.6), (3.4, -0.2, 3.2), (1, -1.2, 3.4), (-1.6, -1.4, 3), (-3, -2.4, 2)],
        *[(-2.4, -3.6, 1.8), (-0.8, -3.4, 1.8), (0.6, -2.8, 1.5), (1.2, -2.2, 0.6)],
    )
    hops = [Jump(passing(path, 0.6, -1.2), 0.3), Jump(passing(path, -0.8, -3.4), 0.22)]
    take = Take(stage=ROOM).with_path(path, jumps=hops, style="happy")
    end = arrival(take)
    take = take.with_action("lie", end - 0.3, 4).with_action("pant", end - 0.3, 4)
    take = take.with_layer("tail-wag", swish(0.8, 0.2), at=end + 0.6, loops=4, name="Tail")
    leap = timed(take, "jump")
    return Sample("Zoomies", "Onto the platform and away", take, leap.end - 0.14, -60, 1.7)


def nap():
    path = route((0.9, -0.6, 0.45), (0.5, -0.1, 0.45), (0.45, 0.45, 0.4), (0.7, 0.75, 0.35))
    take = Take(stage=ROOM).with_path(path)
    there = arrival(take)
    take = take.with_action("stretch", there + 0.2, 4.5).with_action("sleep", there + 4.7, 9)
    return Sample("Cat nap", "Stretch, yawn and curl up", take, there + 10, 50, 0.85)


def thumbnail(sample, plan):
    positions, turns = plan.pose(sample.moment).world()
    middle = (positions[0, 1:].min(axis=0) + positions[0, 1:].max(axis=0)) / 2
    turn = plan.track(sample.moment)[1][0] + np.radians(sample.bearing)
    eye = middle + sample.distance * np.array([np.sin(turn), 0.22, np.cos(turn)])
    (toy,) = bird_poses(plan, np.array([sample.moment]))
    with Renderer(plan.rig, plan.stage, THUMBNAIL) as renderer:
        return Image.fromarray(renderer.draw(positions[0], turns[0], Camera(eye, middle), toy))


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    cards = []
    for perform in (tour, happy, bird, lookout, zoomies, nap):
        sample = perform()
        key, plan = sample.name.lower().replace(" ", "-"), purrform.plan(sample.take)
        purrform.save(sample.take, FOLDER / f"{key}.purr")
        thumbnail(sample, plan).save(FOLDER / f"{key}.webp", quality=85)
        seconds = round(plan.duration, 1)
        cards.append({"key": key, "name": sample.name, "about": sample.about, "duration": seconds})
        print(key, f"{seconds} s", *plan.notes, sep="; ")
    (FOLDER / "index.json").write_text(json.dumps(cards, indent=2) + "\n", encoding="utf-8")
