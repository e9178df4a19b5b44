"""Diffuse heat from each bone, through the voxels within the skin and along the skin itself.

Each bone in turn is held at 1 and the others at 0. Heat passes from a voxel only to the skin that
is nearest it, and never through the air, so limbs that touch do not warm each other.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.sparse import block_array, csr_array, diags_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import lengths
from purrform.rig.autorig.armature import Armature
from purrform.rig.autorig.skinning.patches import Patches
from purrform.rig.autorig.voxels import Voxels, voxelise

_VOXELS = 40_000  # in the solid, roughly, which bounds the time of solving
_FIRST_LOOK, _FINEST = 48, 160  # voxels along the longest side: to learn the volume, and at most
_SAMPLES, _MOST_SAMPLES = 8, 400_000  # points of skin on a voxel's face, and in all
# Lengths in voxels.
_CLEAR = 0.6  # from the skin to a voxel within it: over a half, so no two meet across the skin
_BONE_STEP = 0.5  # between the points of a bone
_THIN = 2.0  # a bone that is nearer than this to the skin heats it directly

_CORE = 0.4  # of the way from a bone to the skin: voxels within this are part of the bone
_SKULL = 0.55  # the same for the head
_RING = 12  # the points of skin that a point of a thin bone heats
_SUPPORTED = 0.25  # the share of a piece's area that must have flesh or bone under it

# Conductances, where that between two voxels is 1.
_HELD = 100.0  # from a bone to each voxel of its core
_KEEL = 1.0  # from a point of the spine to each voxel under it
_RING_HEAT = 8.0  # from a point of a thin bone to its points of skin, together
_SKIN = 0.4  # along the skin, from one side of a square to the other
_UNDER_SKIN = 0.67  # from a voxel's open face to the skin, which is about 1.5 voxels away


class _Skin(NamedTuple):
    """Points that are spread evenly over the surface."""

    tree: KDTree
    shares: csr_array  # (points, patches), of the corners of each one's triangle


def diffuse(patches: Patches, armature: Armature) -> Floats:
    """(patches, joints): the heat of each bone. A piece that none reaches has zeros."""
    voxels, skin, inside = _flesh(patches)
    count = int(inside.sum())
    numbers = np.full(inside.shape, -1)
    numbers[inside] = np.arange(count)
    centres = voxels.centres(np.argwhere(inside))
    within = _between_voxels(numbers)
    open_faces = 6 - within.sum(1)
    outer = np.flatnonzero(open_faces)
    nearest = np.asarray(skin.tree.query(centres[outer])[1])
    touching = csr_array((_UNDER_SKIN * open_faces[outer], (outer, nearest)), (count, skin.tree.n))
    across = touching @ skin.shares
    graph = csr_array(block_array([[_SKIN * patches.conductance, across.T], [across, within]]))

    points, joints = _bone_points(armature, voxels.pitch)
    depths = np.asarray(skin.tree.query(points)[0])
    is_thin = (depths < _THIN * voxels.pitch) | ~inside[tuple(voxels.cells(points).T)]
    shape = skin.tree.n, len(armature.names)
    on_skin = skin.shares.T @ _rings(skin.tree, points[is_thin], joints[is_thin], shape)
    cores = np.zeros((count, shape[1]))
    if not is_thin.all():
        gaps, which = map(np.asarray, KDTree(points[~is_thin]).query(centres))
        held = gaps <= (_CORE * depths[~is_thin][which]).clip(0.75 * voxels.pitch)
        cores[held, joints[~is_thin][which[held]]] = _HELD
    if "head" in armature.names:
        # The skull reaches back past the head's joint, and ears and horns grow from there.
        head = armature.names.index("head")
        skull = ~is_thin & (joints == head)
        is_within = (cdist(centres, points[skull]) < _SKULL * depths[skull]).any(1)
        cores[is_within] = _HELD * (np.arange(shape[1]) == head)
    keel, owners = _keel(armature, points, joints, voxels, numbers)
    cores[keel, owners] += _KEEL
    heat = steady(graph, np.vstack([on_skin.toarray(), cores]))[: len(patches.areas)]

    # A mane or a saddle may be warmed at one spot, but must follow all the skin that it lies on.
    under = (across.sum(0) + on_skin.sum(1)) * voxels.pitch**2
    support, areas = (np.bincount(patches.pieces, each) for each in (under, patches.areas))
    is_loose = (support < _SUPPORTED * areas) & (support < support.max())
    heat[is_loose[patches.pieces]] = 0.0
    return heat


def steady(graph: csr_array, sources: Floats) -> Floats:
    """The heat at each node of a graph of conductances, once it has settled.

    `sources`, (nodes, joints), is each node's conductance to each bone. Nodes with no path to any
    get zeros.
    """
    parts, held = connected_components(graph, directed=False)[1], sources.sum(1)
    warmed = np.flatnonzero(np.bincount(parts, held)[parts] > 0)
    system = csr_array(diags_array(graph.sum(1) + held) - graph)[warmed][:, warmed]
    # It is symmetric and positive, so it needs no pivoting, which would spoil the sparse order.
    factors = splu(system.tocsc(), "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})
    heat = np.zeros(sources.shape)
    heat[warmed] = factors.solve(sources[warmed])
    return heat.clip(0)


def _flesh(patches: Patches) -> tuple[Voxels, _Skin, Bools]:
    """The voxels, points on the skin, and which voxels are clear within that."""
    surface = patches.surface
    rough = voxelise(surface.places, surface.triangles, surface.size / _FIRST_LOOK)
    pitch = max(rough.pitch * (rough.solid.sum() / _VOXELS) ** (1 / 3), surface.size / _FINEST)
    voxels = voxelise(surface.places, surface.triangles, pitch)
    inside = ndimage.binary_erosion(voxels.solid)
    skin, reach = _sampled(patches, voxels.pitch), _CLEAR * voxels.pitch
    gaps = skin.tree.query(voxels.centres(np.argwhere(inside)), distance_upper_bound=reach)[0]
    inside[inside.copy()] = np.isinf(gaps)
    return voxels, skin, inside


def _sampled(patches: Patches, pitch: float) -> _Skin:
    surface = patches.surface
    running = surface.areas.cumsum()
    count = int(np.clip(_SAMPLES * running[-1] / pitch**2, _RING, _MOST_SAMPLES))
    steps = np.arange(count) + 0.5
    corners = surface.triangles[running.searchsorted(steps * running[-1] / count)]
    # Steps of two irrational sizes fill a square evenly, and that is folded into a triangle.
    u, v = (np.outer(steps, (0.7548776662, 0.5698402910)) % 1).T
    u, v = np.where(u + v > 1, (1 - u, 1 - v), (u, v))
    shares = np.column_stack([u, v, 1 - u - v])
    points = np.einsum("sc,scx->sx", shares, surface.places[corners])
    rows = np.arange(count).repeat(3), patches.of_places[corners].ravel()
    return _Skin(KDTree(points), csr_array((shares.ravel(), rows), (count, len(patches.areas))))


def _between_voxels(numbers: Ints) -> csr_array:
    """A conductance of 1 through each face that two numbered voxels share."""
    slabs = (np.moveaxis(numbers, axis, 0) for axis in range(3))
    pairs = np.hstack([np.stack([each[:-1].ravel(), each[1:].ravel()]) for each in slabs])
    pairs = pairs[:, pairs.min(0) >= 0]
    one_way = csr_array((np.ones(pairs.shape[1]), tuple(pairs)), (numbers.max() + 1,) * 2)
    return csr_array(one_way + one_way.T)


def _bone_points(armature: Armature, pitch: float) -> tuple[Floats, Ints]:
    """Points along all the bones, and the joint whose bone each is on."""
    bones = armature.bones
    starts = armature.positions[bones]
    spans = armature.positions[armature.ends[bones]] - starts
    counts = np.ceil(lengths(spans) / (_BONE_STEP * pitch)).clip(1, 4 * _FINEST).astype(int)
    along = np.concatenate([(np.arange(count) + 0.5) / count for count in counts])
    points = starts.repeat(counts, 0) + along[:, None] * spans.repeat(counts, 0)
    return points, bones.repeat(counts)


def _rings(skin: KDTree, points: Floats, joints: Ints, shape: tuple[int, int]) -> csr_array:
    """The conductance from points of bones to the points of skin that are nearest each."""
    nearest = np.asarray(skin.query(points, _RING)[1]).ravel()
    values = np.full(len(nearest), _RING_HEAT / _RING)
    return csr_array((values, (nearest, joints.repeat(_RING))), shape)


def _keel(
    armature: Armature, points: Floats, joints: Ints, voxels: Voxels, numbers: Ints
) -> tuple[Ints, Ints]:
    """The voxels under the spine, and the joint that each is under.

    They stand for the ribs, without which the belly would be nearer to the legs.
    """
    on_spine = np.isin(joints, [armature.names.index(name) for name in armature.anatomy["spine"]])
    drops = np.outer(np.arange(_FINEST) * voxels.pitch, armature.axes[1])
    cells = voxels.cells((points[on_spine, None] - drops).reshape(-1, 3))
    under = numbers[tuple(cells.T)].reshape(-1, _FINEST)
    unbroken = voxels.solid[tuple(cells.T)].reshape(under.shape).cumprod(1) > 0
    rows, columns = np.nonzero(unbroken & (under >= 0))
    return under[rows, columns], joints[on_spine][rows]
