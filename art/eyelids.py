"""Opens the left eye in the skin and lines the opening with rings of lid that can slide shut.

A place round the eye is a pair of angles in degrees: outwards along the lids' hinge, and upwards
about it. Lengths are in head space.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.transform import Rotation

from art.fields import emerge, ramp, unit
from art.head import skull
from art.remeshing import edges_of
from art.skeleton import EYE_CENTRE, from_head, to_head
from purrform.geometry.arrays import Floats, Ints

EYE_RADIUS = 16.0
_AXES = Rotation.from_euler("zy", (6, 23), degrees=True).as_matrix()
_HALF_WIDTH, _ABOVE, _BELOW = 42.0, 34.5, 30.0
_MIDDLE = np.array([0.0, -3.0])
_MEETING = 13.0  # how far below the middle the shut lids meet
_SPOKES = 36

# Rotation vectors that shut the left lids; the upper laps a little over the lower.
CLOSE_UPPER = _AXES[:, 0] * np.radians(_ABOVE + _MEETING + 3)
CLOSE_LOWER = _AXES[:, 0] * -np.radians(_BELOW - _MEETING)

# From the outermost ring in: share of the way from the opening to the face, height above the
# eyeball, and how closely the ring follows its lid.
_RINGS = (
    (1.0, 2.0, 0.0),
    (0.78, 2.0, 0.1),
    (0.58, 2.0, 0.36),
    (0.4, 2.0, 0.68),
    (0.25, 1.8, 0.95),
    (0.11, 1.5, 1.0),
    (0.02, 0.9, 1.0),
    (0.0, -0.6, 1.0),
)


def _directions(angles: Floats) -> Floats:
    out, up = np.radians(angles).T
    local = np.column_stack([np.sin(out), np.cos(out) * np.sin(up), np.cos(out) * np.cos(up)])
    return np.asarray(local @ _AXES.T)


def _angles(q: Floats) -> Floats:
    x, y, z = unit((q - EYE_CENTRE) @ _AXES).T
    return np.asarray(np.degrees(np.column_stack([np.arcsin(x), np.arctan2(y, z)])))


def _opening(turn: Floats) -> tuple[Floats, Floats]:
    """The almond's outline, anticlockwise from the outer corner, and its openness, -1 to 1."""
    across, rise = np.cos(turn), np.sin(turn)
    openness = rise * (0.62 + 0.38 * np.abs(rise))
    lean = -0.07 * rise * np.abs(rise)  # the upper lid peaks nearer the nose
    height = openness * np.where(rise > 0, _ABOVE, _BELOW)
    return _MIDDLE + np.column_stack([_HALF_WIDTH * (across + lean), height]), openness


def _ring(turn: Floats, outward: float) -> Floats:
    """An outline between the opening (0) and the face (1). The nose leaves little room."""
    margin = 16 + 6 * np.sin(turn) + 8 * np.cos(turn) + 3 * np.sin(turn) ** 2
    spokes = np.column_stack([np.cos(turn), np.sin(turn)])
    return np.asarray(_opening(turn)[0] + spokes * outward * margin[:, None])


def lid_edge(turn: Floats) -> Floats:
    """Points on the edge of the opening."""
    return np.asarray(EYE_CENTRE + _directions(_opening(turn)[0]) * (EYE_RADIUS + 0.9))


def _bearing(angles: Floats) -> Floats:
    x, y = (angles - _MIDDLE).T
    return np.asarray(np.arctan2(y, x) % (2 * np.pi))


def _cut(q: Floats, triangles: Ints, outline: Floats) -> tuple[Ints, list[int]]:
    """The triangles clear of an outline, and the hole's vertices, anticlockwise."""
    angles = _angles(q)
    sizes = np.linalg.norm(outline - _MIDDLE, axis=1)
    limit = np.interp(_bearing(angles), _bearing(outline), sizes, period=2 * np.pi)
    inside = np.linalg.norm(angles - _MIDDLE, axis=1) < limit + 4
    inside &= np.linalg.norm(q - EYE_CENTRE, axis=1) < 1.6 * EYE_RADIUS
    # Rays from the eye also graze the muzzle; keep only the patch that covers the eye itself.
    links = edges_of(triangles)
    links = links[inside[links].all(1)]
    graph = coo_array((np.ones(len(links)), tuple(links.T)), (len(q), len(q)))
    patches = connected_components(graph, directed=False)[1]
    inside = patches == np.bincount(patches[inside]).argmax()
    gone = inside[triangles].any(1) & (q[triangles, 0] > 0).all(1)
    gone |= np.isin(triangles, triangles[gone]).all(1)  # teeth that would jut into the hole
    kept = set(map(tuple, edges_of(triangles[~gone]).tolist()))
    following = {a: b for a, b in edges_of(triangles[gone]).tolist() if (b, a) in kept}
    loop = [min(following, key=_bearing(angles).__getitem__)]
    while len(loop) < len(following):
        loop.append(following[loop[-1]])
    return triangles[~gone], loop


def _stitch(q: Floats, outer: list[int], inner: list[int]) -> list[tuple[int, int, int]]:
    """Triangles between two loops that start side by side, in order of bearing."""
    ahead, behind = (
        [*np.unwrap((_bearing(_angles(q[[*loop[1:], loop[0]]])) + 0.5) % (2 * np.pi)), np.inf]
        for loop in (outer, inner)
    )
    outer, inner = [*outer, outer[0]], [*inner, inner[0]]
    triangles = []
    while len(outer) > 1 or len(inner) > 1:
        if ahead[-len(outer)] < behind[-len(inner)]:
            triangles.append((outer.pop(0), outer[0], inner[0]))
        else:
            triangles.append((outer[0], inner[1], inner.pop(0)))
    return triangles


def add_eyelids(points: Floats, triangles: Ints) -> tuple[Floats, Ints, Floats]:
    """The mesh with lids, and each vertex's weight: positive upper lid, negative lower."""
    turn = np.linspace(0, 2 * np.pi, _SPOKES, endpoint=False)
    openness = _opening(turn)[1]
    triangles, loop = _cut(to_head(points), triangles, _ring(turn, 1))
    places = [to_head(points)]
    pulls: list[Floats] = [np.zeros(len(points))]
    for outward, height, follow in _RINGS:
        directions = _directions(_ring(turn, outward))
        face = np.linalg.norm(emerge(skull, EYE_CENTRE, directions) - EYE_CENTRE, axis=1)
        pull = openness * follow
        # Blended skinning cuts corners, so half-weighted skin stands further off the eyeball.
        clearance = 3.2 * np.maximum(pull, 0) * (1 - pull) + 0.3 * openness
        lid = EYE_RADIUS + height + clearance * (height > 0)
        radius = lid + (np.minimum(face, 1.5 * EYE_RADIUS) - lid) * ramp(np.array(outward), 0, 0.9)
        places.append(EYE_CENTRE + directions * radius[:, None])
        pulls.append(pull)
    q = np.vstack([*places, EYE_CENTRE])
    rings = len(points) + np.arange(len(_RINGS) * _SPOKES).reshape(-1, _SPOKES)
    beside = np.roll(rings, -1, 1)
    centre = np.full(_SPOKES, len(q) - 1)  # closes the socket, inside the eyeball
    faces = [
        triangles,
        np.array(_stitch(q, loop, rings[0].tolist())),
        np.stack([rings[:-1], beside[:-1], beside[1:]], -1).reshape(-1, 3),
        np.stack([rings[:-1], beside[1:], rings[1:]], -1).reshape(-1, 3),
        np.column_stack([rings[-1], beside[-1], centre]),
    ]
    return from_head(q), np.vstack(faces), np.concatenate([*pulls, [0]])
