import numpy as np
import pytest
from curves import standing, wand
from measures import Measured, names

import purrform
from purrform.batch.make import write_npz
from purrform.batch.wander import wander


@pytest.mark.parametrize(
    ("height", "preset", "seconds", "more"),
    [(None, None, 30, set()), (1.2, "horse", 80, {"canter"})],
)
def test_every_wander_has_each_gait_and_keeps_its_timing(height, preset, seconds, more):
    rig, ends = purrform.load_rig(height=height, preset=preset), set()
    for seed in range(5):
        plan = purrform.plan(wander(rig, seed, seconds))
        assert {"walk", "trot", "gallop", "jump", *more} <= set(names(plan))
        assert {"stand", "sit"} & set(names(plan)[1:-1])
        assert plan.notes == ()
        assert plan.gaits[-1].name == "stand"
        assert plan.gaits[-1].start < seconds <= plan.duration
        places, headings = plan.track(np.linspace(0, seconds, 300))
        turns = np.diff(np.unwrap(headings))
        assert min(turns[turns > 0].sum(), -turns[turns < 0].sum()) > 1
        ends.add(tuple(places[-1].round(1)))
    assert len(ends) == 5


def test_a_long_wander_stays_near_home():
    rig = purrform.load_rig()
    places = wander(rig, 3, 900).paths[0].recording.positions
    assert 40 < np.linalg.norm(places, axis=1).max() / rig.hip_height < 150


def test_the_arrays_are_the_motion_and_the_contacts_are_true(tmp_path):
    plan = purrform.plan(wander(purrform.load_rig(), 1, 30))
    seen = Measured(plan)
    assert seen.faults() == {}
    write_npz(plan, tmp_path / "a.npz", 120, 30)
    with np.load(tmp_path / "a.npz", allow_pickle=False) as file:
        data = dict(file)
    frames = slice(0, 7201, 2)
    assert data["times"] == pytest.approx(seen.times[frames])
    assert abs(data["positions"] - seen.points[frames]).max() < 1e-4
    assert tuple(data["joint_names"]) == plan.rig.skeleton.names
    assert (data["parents"] == plan.rig.skeleton.parents).all()
    assert (data["contacts"] == seen.down[frames]).mean() > 0.93
    assert seen.down[frames][data["contacts"]].mean() > 0.99
    assert data["contacts"][data["gaits"] == "jump"].sum(axis=1).min() == 0


def test_a_paw_that_acting_lifts_has_no_contact(tmp_path):
    lift = wand({0: (0, 0, 0), 0.5: (0, 0.3, 0.2), 1.5: (0, 0.3, 0.2), 2: (0, 0, 0)})
    take = purrform.Take().with_path(standing(3)).with_layer("leg-ik-local", lift, leg="LF", at=0.5)
    write_npz(purrform.plan(take), tmp_path / "a.npz", 10, 3)
    with np.load(tmp_path / "a.npz") as data:
        assert data["contacts"][0].all()
        assert list(data["paw_names"][~data["contacts"][15]]) == ["LF"]
