"""Give stray skin the weights of the skin beside it, so that it makes no spikes.

Skin is stray if it has no weights, or follows a bone that is far from it. Exporters give unweighted
vertices to the root or to a bone of their own, and a slip of the brush gives some to another limb.
Skin that the legs would tear is mended too, as `torn_skin` says.
All distances are in the bind pose, in the space of one skin's meshes.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from purrform.formats.gltf.document import Document
from purrform.formats.gltf.nodes import Tree, read_tree
from purrform.formats.gltf.primitives import read_weights, write_weights
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import unit
from purrform.rig.anatomy_map import Roles
from purrform.rig.joined_mesh import JoinedMesh, components, edges_of, has_skin, read_joined
from purrform.rig.single_animal import floor_level
from purrform.rig.torn_skin import eased_shares, swinging_from

# A vertex is far from its bone if that is so many times as far as the nearest bone of the body:
# for a bone that is no part of the body, for one that is, and for one of those that is remote,
# or is of another leg.
_FAR_OFF_BODY, _FAR_ON_BODY, _FAR_REMOTE = 1.5, 3.0, 2.0
_NEAR = 0.05  # of the skeleton's length: nothing this close is far, or apart
_REMOTE = 0.25  # of the skeleton's length: skin this far off is no part of a bone, or of a paw
_MOSTLY = 0.9  # the share of a patch that must be far from its bone
_FAINT = 0.15  # a lighter weight is the blur of automatic weighting
_BONE_SAMPLES = 5  # points along each bone, to measure distances to


class Mended(NamedTuple):
    model: Document  # the one that was given, if it has no stray skin
    vertices: int  # how many have new weights


def without_strays(model: Document) -> Mended:
    """The model with its stray skin reweighted. It must carry its anatomy map."""
    tree = read_tree(model)
    if not has_skin(tree):
        return Mended(model, 0)
    mesh, roles = read_joined(model, tree), Roles(model, tree)
    mended, count = model, 0
    for index in np.unique(mesh.slots.skins[mesh.slots.skins >= 0]):
        skin = _Skin(mesh, int(index), tree, roles)
        changed, weights = skin.reweighted()
        torn, weights = skin.untorn(weights)
        changed |= torn
        if changed.any():
            mended = model.copy() if mended is model else mended
            skin.write(mended, changed, weights)
            count += int(changed.sum())
    return Mended(mended, count)


class _Skin:
    """The meshes of one glTF skin. Slots and vertices are numbered within it."""

    def __init__(self, mesh: JoinedMesh, index: int, tree: Tree, roles: Roles) -> None:
        slots = np.flatnonzero(mesh.slots.skins == index)
        sizes, own = np.diff(mesh.starts), [p.slots.start == slots[0] for p in mesh.pieces]
        self._pieces = [(p, int(n)) for p, n, o in zip(mesh.pieces, sizes, own, strict=True) if o]
        chosen = np.repeat(own, sizes)
        self._roles, self._points = roles, mesh.points[chosen]
        self._weights = csr_array(mesh.weights[np.flatnonzero(chosen)][:, slots])
        # Vertices are split along seams and sharp edges, so those in one place count as one.
        self._welds = np.unique(self._points, axis=0, return_inverse=True)[1].ravel()
        triangles = (chosen.cumsum() - 1)[mesh.triangles[chosen[mesh.triangles[:, 0]]]]
        self._edges = self._welds[edges_of(triangles)]

        self._nodes: list[int] = mesh.slots.nodes[slots].tolist()
        self._places = np.linalg.pinv(np.nan_to_num(mesh.slots.unbind[slots]))[:, :3, 3]
        lines = [tree.lineage(node) for node in self._nodes]
        self._on_body = np.array([not set(roles.body).isdisjoint(line) for line in lines])
        leg_of = {node: number for number, leg in enumerate(roles.legs) for node in leg.nodes}
        self._holders = [next((n for n in line if n in leg_of), None) for line in lines]
        self._legs = np.array([-1 if n is None else leg_of[n] for n in self._holders])
        # Exporters write any bind matrix for a joint that moves no skin.
        self._used: Bools = self._weights.sum(0) > 0
        self._bones = self._on_body & self._used
        if not self._bones.any():
            self._bones = self._on_body
        slot_of = {node: slot for slot, node in enumerate(self._nodes) if self._used[slot]}
        self._parents = np.array(
            [next((slot_of[n] for n in line[1:] if n in slot_of), -1) for line in lines]
        )
        bones = self._places[self._bones]
        self._size = float(np.ptp(bones, axis=0).max()) if len(bones) else 0.0

    def reweighted(self) -> tuple[Bools, csr_array]:
        """Which vertices have new weights, and the weights of all."""
        if not (self._size and len(self._points)):
            return np.zeros(len(self._points), bool), self._weights
        entries = self._weights.tocoo()
        stray = self._stray_entries(entries.row, entries.col, entries.data)
        weights = csr_array((entries.data * ~stray, (entries.row, entries.col)), entries.shape)
        weights.eliminate_zeros()
        changed = np.bincount(entries.row, stray, len(self._points)) > 0
        bare: Bools = weights.sum(1) < _FAINT
        if not bare.any():
            return changed, weights
        sound = ~bare & (weights @ self._on_body > 0)
        if sound.any():
            givers, given = self._points[sound], weights[np.flatnonzero(sound)]
        else:  # eyes with a skin of their own, say
            givers = self._places[self._bones]
            given = csr_array(np.eye(len(self._nodes))[self._bones])
        donors = self._donors(bare, KDTree(givers), sound)
        rows = np.where(donors < 0, np.arange(len(bare)), len(bare) + donors)
        changed = np.where(bare, donors >= 0, changed)
        return changed, csr_array(vstack([weights, given], "csr")[rows])

    def untorn(self, weights: csr_array) -> tuple[Bools, csr_array]:
        """As `reweighted`, for the skin that those weights would tear."""
        at = {n: p for n, p, b in zip(self._nodes, self._places, self._bones, strict=True) if b}
        chains = [[node for node in leg.nodes if node in at] for leg in self._roles.legs]
        spine = [slot for slot, n in enumerate(self._nodes) if n in self._roles.spine and n in at]
        if not (all(chains) and spine and len(self._edges)):
            return np.zeros(len(self._points), bool), weights
        legs = [np.array([at[node] for node in chain]) for chain in chains]
        down = unit(np.sum([leg[-1] - leg[0] for leg in legs], axis=0))
        starts = [swinging_from(leg, down) for leg in legs]
        swings = np.array(
            [
                [n in chain[start:] for n in self._holders]
                for chain, start in zip(chains, starts, strict=True)
            ],
            float,
        )
        firsts = np.unique(self._welds, return_index=True)[1]
        shares = (weights @ swings.T)[firsts]
        legs = [leg[start:] for leg, start in zip(legs, starts, strict=True)]
        eased = eased_shares(self._points[firsts], self._edges, shares, legs, down)
        lost = ((shares - eased) / shares.clip(1e-9))[self._welds]
        changed: Bools = lost.max(axis=1) > 1e-6
        if not changed.any():
            return changed, weights
        taken = weights.tocoo(copy=True)
        taken.data *= (lost[taken.row] * swings.T[taken.col]).sum(axis=1)
        nearest = np.take(spine, KDTree(self._places[spine]).query(self._points[taken.row])[1])
        given = csr_array((taken.data, (taken.row, nearest)), taken.shape)
        return changed, csr_array(weights - taken + given)

    def write(self, model: Document, changed: Bools, weights: csr_array) -> None:
        start = 0
        for piece, size in self._pieces:
            attributes = piece.spec(model)["attributes"]
            if len(own := np.flatnonzero(changed[start : start + size])):
                slots, values = read_weights(model, attributes)
                slots[own], values[own] = _heaviest(weights[start + own], slots.shape[1])
                write_weights(model, attributes, slots, values)
            start += size

    def _stray_entries(self, vertices: Ints, slots: Ints, weights: Floats) -> Bools:
        """Which weights belong to a patch of skin that is far from its bone."""
        reaches, far = self._reaches(vertices, slots)
        # Finding patches is slow, so it is done only for bones with a far weight that matters.
        suspects = np.isin(slots, slots[far & ((weights >= _FAINT) | ~self._on_body[slots])])
        stray = np.zeros(len(slots), bool)
        if not suspects.any():
            return stray
        slots, weights, reaches = slots[suspects], weights[suspects], reaches[suspects]
        patches, has_border = self._patches(vertices[suspects], slots)
        distant = np.bincount(patches, far[suspects]) >= _MOSTLY * np.bincount(patches)
        slot_of, peaks = np.zeros(len(distant), int), np.zeros(len(distant))
        slot_of[patches] = slots
        np.maximum.at(peaks, patches, weights)
        # A bone of the body keeps its only skin, and loose parts such as stirrups within its reach.
        within_reach = np.bincount(patches, reaches < _REMOTE * self._size) > 0
        within_reach &= self._legs[slot_of] < 0  # but a claw is not worn by another paw
        slips = (has_border | ~within_reach) & (peaks >= _FAINT)
        slips &= np.isin(slot_of, slot_of[~distant])
        stray[suspects] = (distant & (slips | ~self._on_body[slot_of]))[patches]
        return stray

    def _reaches(self, vertices: Ints, slots: Ints) -> tuple[Floats, Bools]:
        """The distance of some vertices from a bone that moves each, and whether that is far."""
        points, own = self._points[vertices], np.zeros(len(slots))
        for slot in np.unique(slots):
            own[slots == slot] = KDTree(self._bone(slot)).query(points[slots == slot])[0]
        bones = [(slot, self._bone(slot)) for slot in np.flatnonzero(self._bones)]
        legs = np.concatenate([np.full(len(samples), self._legs[slot]) for slot, samples in bones])
        far: Bools = own > _NEAR * self._size
        least, nearest = KDTree(np.vstack([samples for _, samples in bones])).query(points[far])
        times = np.where(own[far] > _REMOTE * self._size, _FAR_REMOTE, _FAR_ON_BODY)
        own_legs, nearest_legs = self._legs[slots[far]], legs[nearest]
        times[(own_legs >= 0) & (nearest_legs >= 0)] = _FAR_REMOTE
        times[~self._on_body[slots[far]]] = _FAR_OFF_BODY
        # A paw is often moved by a bone higher up its leg.
        on_own_leg = (own_legs >= 0) & (nearest_legs == own_legs)
        far[far] = (own[far] > times * least) & ~on_own_leg
        return own, far

    def _bone(self, slot: np.integer[Any]) -> Floats:
        """Points from a joint to each of its children. A root does not reach up to the body."""
        children = (self._parents == slot) & self._used & (self._on_body == self._on_body[slot])
        ends = np.vstack([self._places[slot], self._places[children]])
        return np.linspace(self._places[slot], ends, _BONE_SAMPLES).reshape(-1, 3)

    def _patches(self, vertices: Ints, slots: Ints) -> tuple[Ints, Bools]:
        """Label weights alike if they are of one bone and on joined skin.

        Also says whether each patch is joined to other skin.
        """
        shape = self._welds.max() + 1, len(self._nodes)
        keys, of_entry = np.unique(self._welds[vertices] * shape[1] + slots, return_inverse=True)
        numbers = csr_array((np.arange(1, len(keys) + 1), np.divmod(keys, shape[1])), shape)
        edges = self._edges[(np.diff(numbers.indptr) > 0)[self._edges].any(1)]
        both_ways = np.vstack([edges, edges[:, ::-1]])
        here = numbers[both_ways[:, 0]].tocoo()  # each weight at the start of each edge
        ends = both_ways[here.row, 1] * shape[1] + here.col
        there = np.searchsorted(keys, ends).clip(max=len(keys) - 1)
        joined = keys[there] == ends
        patches = components(len(keys), np.column_stack([here.data - 1, there])[joined])
        borders = np.isin(np.arange(patches.max() + 1), patches[here.data[~joined] - 1])
        return patches[of_entry.ravel()], borders

    def _donors(self, bare: Bools, givers: KDTree, sound: Bools) -> Ints:
        """For each bare vertex, the giver that is nearest along the surface; for others, -1."""
        count, edges = self._welds.max() + 1, self._edges
        places, donors = np.zeros((count, 3)), np.full(count, -1)
        places[self._welds] = self._points
        donors[self._welds[sound]] = np.arange(sound.sum())
        wanting = np.isin(np.arange(count), self._welds[bare]) & (donors < 0)

        # A part that is joined to no sound skin starts from where it touches some.
        parts = components(count, edges)
        adrift = np.flatnonzero(wanting & ~np.isin(parts, parts[donors >= 0]))
        gaps, nearest = map(np.asarray, givers.query(places[adrift]))
        touching = gaps <= _NEAR * self._size
        touching &= ~np.isin(parts[adrift], self._floors(places[adrift], parts[adrift], gaps))
        donors[adrift[touching]] = nearest[touching]

        if (donors >= 0).any():
            edges = np.unique(np.sort(edges[wanting[edges].any(1)], axis=1), axis=0)
            spans = np.linalg.norm(places[edges[:, 0]] - places[edges[:, 1]], axis=1)
            graph = csr_array((spans, tuple(edges.T.astype(np.int32))), (count, count))
            starts = np.flatnonzero(donors >= 0)
            found = dijkstra(graph, False, starts, return_predecessors=True, min_only=True)[2]
            donors = np.where(found < 0, -1, donors[found.clip(0)])
        return np.where(bare, donors[self._welds], -1)

    def _floors(self, points: Floats, parts: Ints, gaps: Floats) -> Ints:
        """The parts that are low, if any of those is wide or remote, as no claw or hoof is."""
        at = {n: p for n, p, b in zip(self._nodes, self._places, self._bones, strict=True) if b}
        legs = [[at[n] for n in leg.nodes if n in at] for leg in self._roles.legs]
        if not all(legs):
            return parts[:0]
        paws = np.array([leg[-1] for leg in legs])
        up, ceiling = floor_level(paws, np.mean([leg[0] for leg in legs], axis=0))
        low = ~np.isin(parts, parts[points @ up > ceiling])
        _, firsts, of_point = np.unique(parts, return_index=True, return_inverse=True)
        widths = np.linalg.norm(points - points[firsts][of_point], axis=1)
        is_wide = (widths[low] > np.ptp(paws, axis=0).max() / 2).any()
        return parts[low] if is_wide or (gaps[low] > _REMOTE * self._size).any() else parts[:0]


def _heaviest(weights: csr_array, width: int) -> tuple[Ints, Floats]:
    """The slots and weights of each row's heaviest entries, (rows, width)."""
    entries = weights.tocoo()
    order = np.lexsort((-entries.data, entries.row))
    rows = entries.row[order]
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    kept = ranks < width
    slots, values = np.zeros((weights.shape[0], width), int), np.zeros((weights.shape[0], width))
    slots[rows[kept], ranks[kept]] = entries.col[order][kept]
    values[rows[kept], ranks[kept]] = entries.data[order][kept]
    return slots, values
