"""A model's own animations are read back as the motion that they show."""

import numpy as np
import pytest
from beasts import beast
from curves import planned, steady

import purrform
from purrform.rig.retarget.model_clips import animation_names, model_clip


@pytest.mark.parametrize("is_cat", [True, False])
def test_an_exported_take_is_read_back_joint_for_joint(tmp_path, is_cat):
    plan = planned(
        steady(0.6, 1.5), rig=purrform.load_rig(None if is_cat else beast(tmp_path).path)
    )
    purrform.write(plan, tmp_path / "walk.glb")
    rig = purrform.load_rig(tmp_path / "walk.glb")
    assert len(animation_names(rig)) == 1
    clip = model_clip(rig, 0)
    wanted, found = plan.pose(clip.times).world()[0], clip.world()[0]
    assert np.ptp(found[:, 1, 2]) > 0.5
    assert found[:, 1:] == pytest.approx(wanted[:, 1:], abs=0.002 * rig.hip_height)
