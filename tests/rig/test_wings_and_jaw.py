"""Wings that were modelled spread are folded, and a jaw that was modelled open is shut."""

from dataclasses import replace

import appendages as a
import numpy as np
import pytest
from appendages import adorned, skin_of

from purrform import load_rig
from purrform.formats.gltf.writer import write_document


def slope(rig, joints):
    """Of a jaw's skin from its hinge, in radians below level."""
    _, up, ahead = skin_of(rig, joints).mean(0) - rig.skeleton.rest[joints[0]] / rig.hip_height
    return np.arctan2(-up, ahead)


@pytest.mark.parametrize(
    ("named", "bones", "rise"), [(True, 4, 0.3), (False, 4, 1.2), (False, 1, 0)]
)
def test_spread_wings_fold_along_the_body(tmp_path, named, bones, rise):
    wings = [replace(w, bones=bones, reach=(w.reach[0], rise, 0)) for w in a.WINGS]
    rig, joints = adorned(tmp_path, wings, named=named)
    left, right = (skin_of(rig, joints[wing.name]) for wing in wings)
    assert 0.1 < left[:, 0].mean() < left[:, 0].max() < 0.6
    assert 0.5 < left[:, 1].min() < left[:, 1].max() < 1.5
    assert left[:, 2].min() < -0.5
    np.testing.assert_allclose(left.mean(0), right.mean(0) * (-1, 1, 1), atol=0.01)


def test_wings_fold_as_a_clip_holds_them_and_not_as_one_beats_them(tmp_path):
    raised = {"wing_L0": [(0, 0, 1.4)] * 2, "wing_R0": [(0, 0, -1.4)] * 2}
    beating = {name: [keys[0], (0, 0, 0)] for name, keys in raised.items()}
    for clip, is_upright in ((raised, True), (beating, False)):
        rig, joints = adorned(tmp_path, a.WINGS, named=False, clips=[clip])
        skin = skin_of(rig, joints["wing_L"])
        assert skin[:, 0].max() < 0.6
        assert (skin[:, 1].max() > 2.5) == is_upright


def test_a_damaged_clip_is_passed_over(tmp_path):
    rig, joints = adorned(tmp_path, a.WINGS, clips=[{"wing_L0": [(0, 0, 1.4)] * 2}])
    model = rig.source.model.copy()
    model.json["animations"][0]["channels"][0]["sampler"] = 99
    write_document(model, tmp_path / "damaged.glb")
    assert skin_of(load_rig(tmp_path / "damaged.glb"), joints["wing_L"])[:, 0].max() < 0.6


def test_other_parts_stay_as_they_were_modelled(tmp_path):
    folded = [replace(w, reach=(np.sign(w.reach[0]) * 0.2, 0, -1.2)) for w in a.WINGS]
    rods = [a.TRUNK, *a.HORNS, *a.TUSKS, *a.LOP_EARS, a.SADDLE, a.jaw(0.0), *folded]
    rig, _ = adorned(tmp_path, rods, named=False)
    np.testing.assert_allclose([abs(link.rotation[3]) for link in rig.binding.links], 1, atol=1e-6)


@pytest.mark.parametrize("named", [True, False])
def test_an_open_jaw_is_shut(tmp_path, named):
    assert abs(slope(*only_jaw(tmp_path, named=named))) < 0.2


def test_a_short_lower_lip_is_shut_if_it_is_named_as_the_mouth(tmp_path):
    lip = replace(a.jaw(0.7), name="mouth", start=(0, -0.14, 0.25), reach=(0, -0.09, 0.1))
    rig, joints = adorned(tmp_path, [lip])
    assert slope(rig, joints["mouth"]) < 0.45


def test_a_jaw_shuts_as_far_as_its_clips_shut_it(tmp_path):
    by_shape = 0.7 - slope(*only_jaw(tmp_path))
    for lift, wanted in ((0.92 * by_shape, 0.92 * by_shape), (0.2, by_shape)):
        clip = {"jaw0": [(0.1, 0, 0), (-lift, 0, 0)]}
        assert slope(*only_jaw(tmp_path, clips=[clip])) == pytest.approx(0.7 - wanted, abs=0.01)


def only_jaw(folder, **options):
    rig, joints = adorned(folder, [a.jaw(0.7)], **options)
    return rig, joints["jaw"]
