"""Keys are converted a block at a time, which must leave no seam."""

import numpy as np
import pytest

import purrform
from purrform.export import bvh
from purrform.rig import tracks


@pytest.mark.parametrize(("module", "name"), [(bvh, "cat.bvh"), (tracks, "cat.glb")])
def test_the_size_of_a_block_changes_no_byte(tmp_path, monkeypatch, module, name):
    times = np.arange(0, 8, 0.1)
    circles = 0.6 * np.column_stack([np.sin(2 * times), np.cos(2 * times)])  # the heading winds on
    plan = purrform.plan(purrform.Take().with_path(purrform.curve_from_points(times, circles)))
    purrform.write(plan, tmp_path / name, fps=20)
    whole = (tmp_path / name).read_bytes()
    monkeypatch.setattr(module, "_BLOCK", 7)
    purrform.write(plan, tmp_path / name, fps=20)
    assert (tmp_path / name).read_bytes() == whole
