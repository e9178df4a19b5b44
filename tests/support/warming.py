"""Loads all that a studio needs as it is imported, and compiles the kernels if need be."""

import uvicorn.protocols.websockets.websockets_sansio_impl  # noqa: F401

import purrform.cli
import purrform.studio.server
from purrform.studio.planned_take import warm_up

warm_up(purrform.load_rig())
if __name__ == "__main__":  # the tests of grounds would otherwise each compile these
    through_a_wall = purrform.curve_from_points([0, 6], [[0, 0], [3, 0]])
    purrform.plan(purrform.Take(stage=purrform.Stage.house()).with_path(through_a_wall)).pose(3)
