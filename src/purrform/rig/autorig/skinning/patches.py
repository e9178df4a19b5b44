"""A surface cut into small patches, so that the cost of solving on it is bounded.

A patch is the joined skin within one cell of a grid. Surfaces that only touch stay apart.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, eye_array

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths
from purrform.rig.autorig.welded import Welded, cell_keys
from purrform.rig.joined_mesh import components

_CONDUCTANCES = (0.05, 2.0)  # the least and most of a link, where that of a square grid's is 1
_BLEND_RADIUS = 1.4  # cells, within which a vertex takes something from a neighbouring patch


@dataclass(frozen=True, eq=False)
class Patches:
    surface: Welded
    pitch: float  # the side of a cell
    of_places: Ints  # (places,), the patch of each
    centres: Floats  # (patches, 3)
    areas: Floats  # (patches,)
    links: Ints  # (links, 2), the patches that an edge joins

    @cached_property
    def pieces(self) -> Ints:
        """For each patch, the number of the loose piece of the mesh that it is on."""
        return components(len(self.centres), self.links)

    @cached_property
    def conductance(self) -> csr_array:
        """(patches, patches): how readily heat passes along the surface between each two."""
        first, second = self.links.T
        spans = lengths(self.centres[first] - self.centres[second]).clip(1e-3 * self.pitch)
        shares = self.areas / np.bincount(self.links.ravel(), minlength=len(self.areas)).clip(1)
        values = (2 * (shares[first] + shares[second]) / spans**2).clip(*_CONDUCTANCES)
        one_way = csr_array((values, (first, second)), (len(self.areas),) * 2)
        return csr_array(one_way + one_way.T)

    def blend(self, places: slice) -> csr_array:
        """(places, patches): spreads the patches' values smoothly over some of the places."""
        own, points = self.of_places[places], self.surface.places[places]
        near = csr_array(self.conductance + eye_array(len(self.areas)))[own].tocoo()
        gaps = lengths(points[near.row] - self.centres[near.col]) / (_BLEND_RADIUS * self.pitch)
        shares = (1 - gaps**2).clip(0) ** 2 + 1e-6 * (near.col == own[near.row])
        shares /= np.bincount(near.row, shares)[near.row]
        return csr_array((shares, (near.row, near.col)), near.shape)


def patches_of(surface: Welded, pitch: float) -> Patches:
    cells, (ends, uses, _) = cell_keys(surface.places, pitch), surface.edges
    joins = [ends[cells[ends[:, 0]] == cells[ends[:, 1]]]]
    # The open borders in a cell are joined, which closes cracks and gathers loose triangles.
    borders = np.unique(ends[uses == 1])
    _, firsts, of_borders = np.unique(cells[borders], return_index=True, return_inverse=True)
    joins.append(np.column_stack([borders, borders[firsts][of_borders]]))
    of_places = components(len(cells), np.vstack(joins))

    counts = np.bincount(of_places)
    centres = np.column_stack([np.bincount(of_places, x) / counts for x in surface.places.T])
    areas = np.bincount(of_places[surface.triangles].ravel(), surface.areas.repeat(3) / 3)
    low, high = np.sort(of_places[ends], axis=1).T
    links = np.divmod(np.unique((low * len(counts) + high)[low != high]), len(counts))
    least = 1e-6 * pitch**2
    return Patches(
        surface, pitch, of_places, centres, np.maximum(areas, least), np.column_stack(links)
    )
