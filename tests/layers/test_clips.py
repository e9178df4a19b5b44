from dataclasses import replace

import numpy as np
import pytest
from curves import standing, steady, wand, waving
from measures import Measured
from readers import Player

import purrform
from purrform import PurrformError, Take
from purrform.layers.tools import TOOLS
from purrform.playback.live.frames import pose_live

TIMES = np.arange(0, 12, 1 / 120)
GLANCE = wand({0: (0, 0, 0), 1: (0.2, 0, 0), 2: (0.1, 0, 0)})


def opening(take):
    """How far layers have turned the jaw left, which nothing else does, at each of `TIMES`."""
    return 2 * np.arcsin(purrform.plan(take).pose(TIMES).rotations[:, take.rig.anatomy.jaw, 1])


@pytest.fixture
def take():
    return Take().with_path(standing(11)).with_layer("joint", GLANCE, joint="jaw", at=2, name="a")


def peak(take):
    turn = opening(take)
    return TIMES[turn.argmax()], turn.max()


def test_a_clip_starts_from_nothing_and_eases_out(take):
    turn = opening(take)
    assert abs(turn[(TIMES <= 2) | (TIMES > 4.7)]).max() < 1e-7
    assert peak(take) == pytest.approx((3.05, 0.4), abs=0.02)
    assert abs(np.diff(turn)).max() < 0.01


def test_a_clip_can_hold_its_last_pose(take):
    assert opening(take.edit_clip("a", hold=True))[TIMES > 4.2] == pytest.approx(0.2, abs=0.001)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"at": 5.0}, (6.05, 0.4)),
        ({"trim": (0.5, 2.0)}, (2.55, 0.4)),
        ({"speed": 0.5}, (4.05, 0.4)),
        ({"gain": 1.5}, (3.05, 0.6)),
        ({"reach": 0.8}, (3.05, 0.2)),
    ],
    ids=str,
)
def test_clip_edits(take, edit, expected):
    edited = take.edit_clip("a", **edit)
    assert peak(edited) == pytest.approx(expected, abs=0.03)
    assert abs(np.diff(opening(edited))).max() < 0.03


def test_a_loop_repeats_without_a_pop(take):
    turn = opening(take.edit_clip("a", loops=3))
    assert turn[(TIMES > 4.5) & (TIMES < 6)] == pytest.approx(
        turn[(TIMES > 2.5) & (TIMES < 4)], abs=0.002
    )
    assert abs(np.diff(turn)).max() < 0.012
    assert abs(turn[TIMES > 8.7]).max() < 1e-7


def test_smoothing_takes_out_a_tremor(take):
    tremor = np.outer(0.03 * np.sin(30 * GLANCE.times), [1, 0, 0])
    shaky = take.edit_clip("a", recording=replace(GLANCE, positions=GLANCE.positions + tremor))
    rough, smoothed = (
        np.diff(opening(shaky.edit_clip("a", smoothing=s)), 2).std() for s in (0, 0.12)
    )
    assert smoothed < 0.15 * rough


def test_a_heading_turns_the_wands_axes(take):
    pushed = wand({0: (0, 0, 0), 1: (0, 0, 0.2), 2: (0, 0, 0.1)})
    assert peak(take.edit_clip("a", recording=pushed, heading=np.pi / 2)) == pytest.approx(
        peak(take)
    )


def test_layers_and_clips_add_up_by_weight_mute_and_solo(take):
    both = take.with_layer("joint", GLANCE, joint="jaw", at=2, name="b").edit_layer("b", weight=0.5)
    assert peak(both)[1] == pytest.approx(0.6, abs=0.01)
    assert peak(both.edit_layer("a", mute=True))[1] == pytest.approx(0.2, abs=0.01)
    assert peak(both.edit_layer("a", solo=True))[1] == pytest.approx(0.4, abs=0.01)
    assert peak(both.without_layer("a"))[1] == pytest.approx(0.2, abs=0.01)
    assert peak(take.with_clip("a", GLANCE, at=2))[1] == pytest.approx(0.8, abs=0.01)
    assert peak(take.without_clip("a"))[1] < 1e-7


def test_acting_stays_with_its_place_when_the_path_changes():
    def where(take):
        return purrform.plan(take).track(peak(take)[0] - 1.05)[0][0, 2]

    take = Take().with_path(steady(0.6, 10)).with_layer("joint", GLANCE, joint="jaw", at=6)
    faster = take.edit_path(0, speed=2)
    assert peak(faster)[0] < peak(take)[0] - 2
    assert where(faster) == pytest.approx(where(take), abs=0.03)


def test_removing_a_path_removes_only_its_own_acting():
    take = Take().with_path(steady(1, 3)).with_path(steady(1, 6), join="separate")
    take = take.with_layer("head-aim", GLANCE, at=1).with_clip(0, GLANCE, at=7)
    (clip,) = take.without_path(0).layers[0].clips
    assert clip.at == replace(take.layers[0].clips[1].at, path=0)


@pytest.mark.parametrize("tool", sorted(TOOLS))
@pytest.mark.parametrize("at", [3.0, 8.0])
def test_a_clip_extends_the_take_and_changes_nothing_before_it_starts(tool, at):
    target = {"leg": {"leg": "RH"}, "joint": {"joint": "spine_2"}}.get(TOOLS[tool].needs, {})
    take = Take().with_path(steady(1.0, 4.0))
    plain = purrform.plan(take)
    acted = purrform.plan(take.with_layer(tool, waving(0, 30.0), at=at, **target))
    assert at + 30 < acted.duration < at + 31
    assert acted.gaits[-1].end == acted.duration
    before = np.linspace(0, min(at, plain.duration), 300)
    assert acted.pose(before).rotations == pytest.approx(plain.pose(before).rotations, abs=1e-7)
    assert acted.pose(before).shifts == pytest.approx(plain.pose(before).shifts, abs=1e-7)
    assert np.ptp(Measured(acted, 25, 30).motion.shifts[:, take.rig.anatomy.belly, 1]) > 0.002


@pytest.mark.parametrize("tool", sorted(TOOLS))
def test_a_live_frame_is_the_frame_that_the_finished_take_has(tool):
    target = {"leg": {"leg": "LF"}, "joint": {"joint": "head"}}.get(TOOLS[tool].needs, {})
    take, hand = Take().with_path(steady(0.6)).with_layer("head-aim", waving(1)), waving(2)
    finished = take.with_layer(tool, hand, at=0.5, **target)
    before, after, layer = purrform.plan(take), purrform.plan(finished), finished.layers[-1]
    for count in (20, 100, 333):
        so_far = purrform.Recording(
            hand.times[:count], hand.positions[:count], hand.orientations[:count]
        )
        live = replace(layer, clips=(replace(layer.clips[0], recording=so_far),))
        now = 0.5 + so_far.times[-1] - 0.02
        assert pose_live(before, live, now).rotations == pytest.approx(
            after.pose(now).rotations, abs=1e-5
        )


def test_a_frame_posed_alone_is_that_frame_of_an_export(tmp_path):
    take = Take().with_path(steady(1.2, 4.0)).with_layer("spine", waving(1))
    plan = purrform.plan(take.with_layer("leg-ik-global", waving(2), leg="RF", at=1))
    purrform.write(plan, tmp_path / "cat.glb", fps=30)
    player = Player(tmp_path / "cat.glb")
    for frame in (150, 3, 77):
        alone = plan.pose(frame / 30).world()[0][0]
        assert player.positions([frame / 30], list(plan.rig.binding.nodes))[0] == pytest.approx(
            alone, abs=1e-5
        )


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda take: take.edit_clip("a", trim=(1, 9)), "between 0 and 2"),
        (lambda take: take.edit_clip("a", loops=1e5), "one hour"),
        (lambda take: take.edit_clip("a", sped=2), "Did you mean speed"),
        (lambda take: take.edit_clip("a", 3, gain=2), "no number 3 among 1"),
        (lambda take: take.edit_clip("a", at=-1), "from 0 to 3600"),
        (lambda take: take.edit_layer("b", mute=True), "no layer 'b'. Choose from a"),
        (lambda take: take.edit_layer("a", weight=float("nan")), "weight"),
        (lambda take: take.with_layer("spine", name="a"), "Two layers"),
        (lambda take: purrform.plan(take.edit_clip("a", at=3599, loops=9)), "one hour"),
        (lambda take: replace(take, layers=take.layers * 501), "limit of 500"),
    ],
)
def test_mistakes_get_a_clear_error(take, mistake, words):
    with pytest.raises(PurrformError, match=words):
        mistake(take)
