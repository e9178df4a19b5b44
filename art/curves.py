"""Write the sample curves: `uv run python art/curves.py`.

Each is a route through waypoints, travelled at a changing speed by a wand carried at 1 m.
"""

from pathlib import Path

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline

FOLDER = Path(__file__).resolve().parent.parent / "src" / "purrform" / "assets" / "curves"
RATE = 30  # samples a second
CARRIED = 1.0  # metres
DIP = 0.15  # metres
HOUSE = [
    *[(0, 0), (0, 1), (0, 2), (-0.1, 2.8), (-0.45, 3.9), (-0.6, 4.9)],
    *[(-0.25, 5.5), (0.4, 5.72), (0.66, 6.0), (0.62, 6.45)],
]


def eased(times, keys):
    """Values that ease between (time, value) keys, level at each."""
    when, values = np.transpose(keys)
    index, part = np.divmod(np.interp(times, when, np.arange(len(keys))), 1)
    return np.interp(index + part * part * (3 - 2 * part), np.arange(len(keys)), values)


def curve(waypoints, speeds, jumps=()):
    """Rows of time, x, y, z.

    `waypoints` are (x, z). `speeds` are (time, metres a second) keys; the route is resized to
    the distance that they cover. `jumps` are the (time, rise) of the middle peak of each W.
    """
    times = np.arange(round(speeds[-1][0] * RATE) + 1) / RATE
    travelled = cumulative_trapezoid(eased(times, speeds), times, initial=0)
    chords = np.r_[0, np.linalg.norm(np.diff(waypoints, axis=0), axis=1).cumsum()]
    route = CubicSpline(chords, waypoints, bc_type="natural")(np.linspace(0, chords[-1], 4000))
    along = np.r_[0, np.linalg.norm(np.diff(route, axis=0), axis=1).cumsum()]
    resize = travelled[-1] / along[-1]
    x, z = (np.interp(travelled, resize * along, resize * axis) for axis in route.T)
    y = np.full(len(times), CARRIED)
    for peak, rise in jumps:
        shape = [(-0.55, 0), (-0.3, -DIP), (0, rise), (0.3, -DIP), (0.55, 0)]
        y += eased(times - peak, shape)
    return np.stack([times, x, y, z], axis=1)


def samples():
    turn = np.linspace(0, 2 * np.pi, 25)
    return {
        "tour": curve(
            [(0, 0), (0.1, 1.5), (1, 4), (3.2, 6.6), (7, 8.4), (11, 8.6), (14, 8.4), (17, 8.8)],
            [
                *[(0, 0), (0.5, 0.6), (2.8, 0.6), (3.4, 1.5), (5.2, 1.5), (6.2, 4), (8, 4)],
                *[(8.9, 2), (10.6, 2), (11.4, 0.6), (11.8, 0.6), (12.4, 0)],
            ],
            jumps=[(9.7, 0.3)],
        ),
        "figure-eight": curve(
            np.stack([np.sin(2 * turn), 2 * np.sin(turn)], axis=1),
            [(0, 0), (0.6, 0.6), (2, 0.6), (2.8, 1.5), (9, 1.5), (10, 0.6), (11, 0.6), (11.6, 0)],
        ),
        "jump": curve(
            [(0, 0), (0, 1)],
            [(0, 0), (1, 1.7), (6, 1.7), (7, 0)],
            jumps=[(2.3, 0.15), (4.8, 0.45)],
        ),
        "stroll": curve(
            [(0, 0), (0.3, 1), (0, 2), (-0.8, 2.6), (-1.8, 2.4), (-2.4, 1.6)],
            [(0, 0), (0.6, 0.55), (4.4, 0.55), (5, 0), (7, 0), (7.6, 0.5), (11, 0.5), (11.6, 0)],
        ),
        # For `--stage house`: up the stairs, under the table and onto the sofa.
        "house": (1, 1, 0, 1)
        * curve(
            HOUSE,
            [(0, 0), (0.6, 0.55), (5.2, 0.55), (6, 0.7), (11.35, 0.7), (12.1, 0)],
        ),
        # Straight along z for 6.7 m: up the ramp at 1.5 m, over the platform, and down by 5.3 m.
        "playroom": curve(
            [(0, 0), (0, 1)],
            [(0, 0), (0.6, 0.6), (5.4, 0.6), (6.2, 1.3), (7.8, 1.3), (8.4, 0.6), (9, 0)],
        ),
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, rows in samples().items():
        rounded = rows.round(4) + 0.0  # adding zero turns -0.0 into 0.0
        np.savetxt(FOLDER / f"{name}.csv", rounded, "%.4f", ",", header="time,x,y,z", comments="")
