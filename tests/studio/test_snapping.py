"""Ramps follow the platform that they meet."""

import math
from dataclasses import asdict, replace

import pytest

from purrform import Block, Stage
from purrform.studio.edits import carried

UP, PLATFORM, DOWN = Stage.playroom().blocks
RAISED = replace(PLATFORM, height=0.5)


def test_both_ramps_follow_a_platform_and_undo_with_it(client):
    def heights():
        return [Block(**each).heights for each in client.state["blocks"]]

    before = heights()
    for height in (0.5, 0.1):
        client.change(
            "edit_block", block=client.id_of("block", 1), spec=asdict(PLATFORM) | {"height": height}
        )
        assert heights() == [(0, height), (height, height), (height, 0)]
    client.ask("undo")
    client.ask("undo")
    assert heights() == before


@pytest.mark.parametrize(
    ("ramp", "heights"),
    [
        (replace(UP, x=-1.3, z=3.4, heading=math.pi / 2), (0, 0.5)),  # against a side
        (replace(UP, x=1.0), (0, 0.5)),  # by a part of its width
        (replace(DOWN, far_height=0.8), (0.5, 0.8)),  # by its low end
        (replace(UP, z=2.05), (0, 0.3)),  # a gap
        (replace(UP, far_height=0.25), (0, 0.25)),  # a lip
        (replace(UP, x=1.15), (0, 0.3)),  # corner to corner
        (replace(UP, heading=math.pi), (0, 0.3)),  # facing away
        (replace(UP, height=0.3), (0.3, 0.3)),  # another platform
    ],
)
def test_only_an_end_that_met_the_platform_follows(ramp, heights):
    assert carried(ramp, PLATFORM, RAISED).heights == heights


def test_a_platform_that_is_moved_away_leaves_its_ramps():
    assert carried(UP, PLATFORM, replace(RAISED, x=5)) == UP
