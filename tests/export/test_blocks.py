"""Clips are played, and keys converted, a block at a time, which must leave no seam."""

import numpy as np
import pytest

import purrform
from purrform.export import bvh
from purrform.layers import sampling
from purrform.layers.tools import TOOLS, subject_of
from purrform.rig.retarget import node_tracks


@pytest.mark.parametrize(("module", "name"), [(bvh, "cat.bvh"), (node_tracks, "cat.glb")])
def test_the_size_of_a_block_changes_no_byte(tmp_path, monkeypatch, module, name):
    times = np.arange(0, 8, 0.1)
    circles = 0.6 * np.column_stack([np.sin(2 * times), np.cos(2 * times)])  # the heading winds on
    plan = purrform.plan(purrform.Take().with_path(purrform.curve_from_points(times, circles)))
    purrform.write(plan, tmp_path / name, fps=20)
    whole = (tmp_path / name).read_bytes()
    monkeypatch.setattr(module, "_BLOCK", 7)
    purrform.write(plan, tmp_path / name, fps=20)
    assert (tmp_path / name).read_bytes() == whole


@pytest.mark.parametrize("tool", ["tail-wag", "spine", "head-aim", "path-translation"])
def test_a_clip_played_in_blocks_has_no_seam(monkeypatch, tool):
    times = np.arange(0, 6, 0.05)
    hand = purrform.Recording(times, 0.1 * np.sin(np.outer(times, [1.0, 2.3, 3.1])))
    take = (
        purrform.Take().with_path(hand).with_layer(tool, hand).edit_clip(0, loops=2, smoothing=0.1)
    )
    layer = take.layers[0]
    given = layer.clips[0], TOOLS[tool], subject_of(layer, take.rig)
    whole = sampling.play(*given).values
    monkeypatch.setattr(sampling, "_BLOCK", 100)
    assert sampling.play(*given).values == pytest.approx(whole, abs=1e-6)
