"""The bird's string as it is seen: straight when taut, and a sagging curve when slack.

It is one mesh that hangs down -Y from the arm's tip, turned to point at the bird and bent by four
morph targets. So a GLB animates it with one node, and pictures show the very same shape.
"""

import numpy as np

from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.rig.model import Material
from purrform.stage import post as sizes
from purrform.stage.ground import Stage
from purrform.stage.post import Post
from purrform.stage.shapes import Mesh, lathe, paint

TARGETS = ("bow_x", "bow_y", "bow_z", "shorten")
_RADIUS = 0.0026  # heights of the post
_ROWS = 17
_GIVE = 0.004  # share of the string by which a fast swing seems slack between steps


def cord_model(post: Post) -> tuple[Mesh, Material, Floats]:
    """The taut string, its material, and each target's move of each vertex, (4, vertices, 3)."""
    length = _length(post)
    mesh = lathe(_RADIUS * post.height, np.linspace(-length, 0, _ROWS), 6)
    along = -mesh.positions[:, 1] / length
    moves = np.zeros((len(TARGETS), len(along), 3))
    moves[range(3), :, range(3)] = length * 4 * along * (1 - along)
    moves[3, :, 1] = length * along
    return mesh, paint("string", 0xB5473F), moves


def cord_pose(
    post: Post, stage: Stage, positions: Floats, rotations: Floats
) -> tuple[Floats, Floats]:
    """For poses of the bird: the string's rotations (n, 4) and its targets' weights (n, 4)."""
    tip, length = post.tip(stage), _length(post)
    up = np.array([0.0, 1.0, 0.0])
    chords = positions + quaternions.rotate(rotations, sizes.LOOP * post.height * up) - tip
    spans = lengths(chords)
    ways = chords / np.maximum(spans, 1e-12)[:, None]
    turns = np.column_stack([-ways[:, 2], 0 * spans, ways[:, 0], 1 - ways[:, 1]])
    turns[lengths(turns) < 1e-6] = 1, 0, 0, 0  # straight up
    turns /= lengths(turns)[:, None]

    # It sags straight down, but bows aside as it nears the vertical, to stay clear of the bird.
    aside = 0.8 * post.ahead[::-1] * (1, 0, -1) - 0.6 * post.ahead
    sags = 2.5 * ways[:, 1:2] ** 4 * aside - up
    sags /= lengths(sags)[:, None]
    slack = np.maximum((1 - _GIVE) * length - spans, 0.0)
    bows = sags * _depths(chords, sags, slack)[:, None]
    local = quaternions.rotate(quaternions.inverse(turns), bows)
    return turns, np.column_stack([local / length, 1 - spans / length])


def _length(post: Post) -> float:
    return post.string - sizes.LOOP * post.height


def _depths(chords: Floats, sags: Floats, slack: Floats) -> Floats:
    """How far each parabola must bow to be longer than its chord by the slack, by bisection."""
    loose, depths = np.flatnonzero(slack), np.zeros(len(slack))
    if not len(loose):
        return depths
    wanted = lengths(chords[loose]) + slack[loose]
    slopes = 4 * np.linspace(-1, 1, 2 * _ROWS - 1)[1::2, None] * sags[loose, None]
    low, high = np.zeros(len(loose)), wanted / 2
    for _ in range(16):
        middle = (low + high) / 2
        short = lengths(chords[loose, None] + middle[:, None, None] * slopes).mean(axis=1) < wanted
        low, high = np.where(short, middle, low), np.where(short, high, middle)
    depths[loose] = low
    return depths
