"""Builds the one closed, weighted mesh of the body."""

from dataclasses import dataclass

import numpy as np

from art import head
from art.eyelids import add_eyelids
from art.fields import mix, ramp, unit
from art.remeshing import mesh_left_half, vertex_normals
from art.skeleton import INDEX, MIRROR, PLACE, TWINS, from_head, to_head
from art.weights import body_weights
from purrform.geometry.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Skin:
    points: Floats  # at rest
    sculpted: Floats  # the same vertices with the mouth open
    normals: Floats
    triangles: Ints
    weights: Floats  # (vertices, joints)


def _longest_edge(p: Floats) -> Floats:
    """Fine in the face and paws, and where the legs fold."""
    face = np.linalg.norm(p - from_head(np.array([0, -12, 42])), axis=1)
    sizes = np.minimum(np.interp(face, (24, 52, 105), (3.0, 5.2, 11)), 5.6 + 0.045 * p[:, 1])
    sizes = np.minimum(sizes, np.interp(head.to_ear(to_head(p))[:, 1], (-10, 10, 36), (12, 4.8, 3)))
    for name in ("wrist_L", "hock_L", "shin_L", "forearm_L", "tail_1"):
        sizes = np.minimum(sizes, 5.2 + 0.08 * np.linalg.norm(p - PLACE[name], axis=1))
    return np.asarray(sizes)


def build_skin() -> Skin:
    sculpted, triangles = mesh_left_half(head.skin, _longest_edge)
    # The field's soles are flat to within rounding; contact needs them exactly so.
    sculpted[:, 1] *= ramp(sculpted[:, 1], 0.15, 0.5)
    sculpted, triangles, lids = add_eyelids(sculpted, triangles)
    used, renumbered = np.unique(triangles, return_inverse=True)
    sculpted, lids, triangles = sculpted[used], lids[used], renumbered.reshape(-1, 3)

    weights = body_weights(sculpted, triangles)
    jaw = head.jaw_share(sculpted)
    for name, share in (
        ("jaw", jaw),
        ("ear_L", head.ear_share(sculpted)),
        ("eyelid_upper_L", np.maximum(lids, 0)),
        ("eyelid_lower_L", np.maximum(-lids, 0)),
    ):
        weights *= 1 - share[:, None]
        weights[:, INDEX[name]] += share
    points = head.shut_mouth(sculpted, triangles, jaw)

    side = sculpted[:, 0] > 0
    twins = np.where(side, len(side) + np.cumsum(side) - 1, np.arange(len(side)))
    triangles = np.vstack([triangles, twins[triangles][:, ::-1]])
    points, sculpted = (np.vstack([p, p[side] * MIRROR]) for p in (points, sculpted))
    weights = np.vstack([weights, weights[side][:, TWINS]])
    normals = vertex_normals(points, triangles)
    # Lid skin is shaded as part of the ball that it slides over, so it looks right shut as well.
    for eye in "LR":
        lid = (
            weights[:, INDEX[f"eyelid_upper_{eye}"]]
            + 0.2 * weights[:, INDEX[f"eyelid_lower_{eye}"]]
        )
        normals = unit(mix(normals, unit(points - PLACE[f"eye_{eye}"]), ramp(lid, 0, 0.35)))
    return Skin(points, sculpted, normals, triangles, weights)
