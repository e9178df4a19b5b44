import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import purrform
from purrform.geometry.curves import arc_length
from purrform.take import edits
from purrform.take.paths import force_gait, jumps_of

NOD = purrform.curve_from_points([0, 0.4, 0.8], [[0, 0], [0.2, 0], [0, 0]])
LINE = purrform.curve_from_points([0, 10], [[0, 0, 0], [0, 0, 6]])
HIP = purrform.Take().rig.hip_height


def handles(take, index=0):
    points = edits.on_stage(take)[index]
    return points[list(edits.handles(take.paths[index].recording, HIP))]


def fine_line():
    return purrform.curve_from_points(
        np.linspace(0, 10, 301), np.linspace([0, 0, 0], [0, 0, 6], 301)
    )


def test_a_bend_goes_through_its_target_at_the_old_speed_and_keeps_its_handle():
    take = purrform.Take().with_path(fine_line())
    middle = len(handles(take)) // 2
    target = handles(take)[middle] + (0.9, 0)
    bent = edits.bend(take, 0, middle, np.array([0.9, 0]))
    recording = bent.paths[0].recording
    speeds = np.diff(arc_length(recording.positions)) / np.diff(recording.times)
    assert speeds == pytest.approx(0.6, rel=1e-3)
    assert recording.positions[[0, -1]] == pytest.approx(LINE.positions)
    assert np.linalg.norm(handles(bent) - target, axis=1).min() < 0.02


def test_pulling_the_end_of_a_two_point_path_leaves_its_start():
    bent = edits.bend(purrform.Take().with_path(LINE), 0, 1, np.array([1.0, 0]))
    assert bent.paths[0].recording.positions[[0, -1]] == pytest.approx(
        np.array([[0, 0, 0], [1, 0, 6]])
    )


def test_what_is_placed_after_a_bend_stays_at_its_place():
    take = purrform.Take().with_path(
        fine_line(), jumps=[purrform.Jump(7.5)], gaits=[purrform.ForcedGait("trot", 7, 9)]
    )
    take = take.with_layer("head-aim", NOD, at=purrform.Place(0, 8.0))
    take = take.with_action("pant", at=purrform.Place(0, 9.0))
    bent = edits.bend(take, 0, 1, np.array([1.0, 0]))
    path = bent.paths[0]
    times = [
        path.jumps[0].at,
        path.gaits[0].start,
        bent.layers[0].clips[0].at.time,
        bent.actions[0].at.time,
    ]
    assert times[0] > 7.6
    along = np.interp(times, path.recording.times, path.recording.positions[:, 2])
    assert along == pytest.approx([4.5, 4.2, 4.8, 5.4])


def test_bending_an_attached_path_does_not_move_the_rest_of_it():
    sideways = purrform.curve_from_points(
        np.linspace(0, 6, 99), np.linspace([9, 0, 9], [13, 0, 9], 99)
    )
    take = purrform.Take().with_path(LINE).with_path(sideways, join="extend")
    bent = edits.bend(take, 1, 1, np.array([0.3, 0]))
    assert edits.on_stage(bent)[1][[0, -1]] == pytest.approx(np.array([[0, 6], [0, 10]]))


def test_a_jump_made_by_a_w_survives_a_bend():
    take = purrform.Take().with_path(purrform.read_curve("sample:jump"))
    found = jumps_of(take.paths[0], take.stage)
    bent = edits.bend(take, 0, 0, np.array([0.3, 0]))
    assert found
    assert [jump.height for jump in jumps_of(bent.paths[0], take.stage)] == [
        j.height for j in found
    ]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 2**32 - 1))
def test_any_bend_of_any_scribble_gives_a_sound_recording(seed):
    random = np.random.default_rng(seed)
    steps = random.normal(0, 0.3, (12, 2)) * (random.random((12, 1)) > 0.3)
    take = purrform.Take().with_path(purrform.curve_from_points(np.arange(12) / 2, steps.cumsum(0)))
    handle = random.integers(len(handles(take)))
    recording = edits.bend(take, 0, handle, random.normal(0, 2, 2)).paths[0].recording
    assert (np.diff(recording.times) > 0).all()
    assert np.isfinite(recording.positions).all()


def test_forcing_a_gait_cuts_it_out_of_those_already_forced():
    path = purrform.Take().with_path(LINE, gaits=[purrform.ForcedGait("trot", 1, 9)]).paths[0]
    spans = [(g.gait, g.start, g.end) for g in force_gait(path, "walk", 3, 5)]
    assert sorted(spans) == [("trot", 1, 3), ("trot", 5, 9), ("walk", 3, 5)]
    assert force_gait(path, None, 0, 10) == ()
