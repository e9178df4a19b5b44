import numpy as np
import pytest
from beasts import beast
from games import Game
from PIL import Image, ImageSequence
from readers import validator_complaints

from purrform import (
    PurrformError,
    Take,
    TakeLoop,
    curve_from_points,
    load_rig,
    plan,
    write_clips,
    write_loop,
)

WAG = curve_from_points([0, 0.3, 0.9, 1.2], [[0, 0], [0.2, 0], [-0.2, 0], [0, 0]])
LIFT = curve_from_points([0, 0.4, 0.8, 1.2], [[0, 0, 0], [0, 0.15, 0.1], [0, 0.15, 0], [0, 0, 0]])
TIMES = np.linspace(0, 8, 161)


def walking(x=0.0, z=0.6 * TIMES, rig=None):
    curve = curve_from_points(TIMES, np.column_stack([x + 0 * z, 0 * z, z]))
    return Take(rig or load_rig()).with_path(curve)


def looped(folder, take, start, end, **options):
    notes = write_loop(TakeLoop(take, start, end), folder / "a.glb", **options)
    return Game(folder / "a.glb"), notes


def span_of(note):
    return [float(word) for word in note.split() if word[0].isdigit()]


@pytest.fixture(scope="module")
def dog(tmp_path_factory):
    """Found without a map, in centimetres, with rolled bones and paws that hang from the root."""
    return load_rig(beast(tmp_path_factory.mktemp("dog"), loose=["paws"], rolls=2, unit=100).path)


@pytest.fixture(scope="module")
def soles(tmp_path_factory):
    return looped(tmp_path_factory.mktemp("stand"), walking(), 0, 0.3)[0].find_soles("take-loop")


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize(
    ("take", "span"),
    [
        (walking(), (2.1, 4.3)),
        (walking(np.cos(0.6 * TIMES), np.sin(0.6 * TIMES)), (2, 5)),
        (walking(np.cos(1.5 * TIMES), np.sin(1.5 * TIMES)), (2, 6.2)),  # a whole circle
        (walking(0.5 * np.sin(1.5 * TIMES)), (1, 7)),
        (walking(z=0.3 * TIMES + 0.03 * TIMES**2), (2, 6)),  # the ends differ in speed
        (walking().with_action("sit", 3, 3), (0, 8)),
        (walking().with_layer("leg-ik-local", LIFT, at=9.2, leg="LF"), (9.1, 10.5)),
    ],
)
def test_a_span_closes_without_sliding(tmp_path, soles, take, span, in_place):
    game, _ = looped(tmp_path, take, *span, in_place=in_place)
    gap, jolt = game.join("take-loop", "take-loop")
    slide, hover = game.footing("take-loop", soles)
    assert (gap < 1e-3, jolt < 1.4, slide < 0.02, hover < 0.03) == (True,) * 4


def test_a_span_snaps_to_whole_strides_and_keeps_its_acting(tmp_path):
    take = walking().with_layer("tail-wag", WAG, at=1, loops=5).with_layer("head-aim", WAG, at=2.5)
    planned = plan(take)
    game, (note,) = looped(tmp_path, take, 2.1, 5.6)
    landings = planned.stances[0][:, 0]
    start, end = (landings[np.abs(landings - time).argmin()] for time in span_of(note))
    assert span_of(note) == pytest.approx([start, end], abs=0.006)
    assert (start, end) == pytest.approx((2.1, 5.6), abs=0.7)

    player, (place, _) = game.players["take-loop"], planned.track(start)
    assert game.clips["take-loop"]["speed"] == pytest.approx(0.6, rel=0.02)
    early = player.times[: len(player.times) // 2]
    joints = player.positions(early, list(take.rig.binding.nodes)) + place
    times = start + early * (end - start) / player.times[-1]
    np.testing.assert_allclose(joints, planned.pose(times).world()[0], atol=1e-4)
    assert np.abs(joints - plan(walking()).pose(times).world()[0]).max() > 0.05
    assert validator_complaints(game.path) == []


def test_a_paw_that_acting_lifts_is_not_listed_as_down(tmp_path):
    take = walking().with_layer("leg-ik-local", LIFT, at=9.6, leg="LF")
    clip = looped(tmp_path, take, 9.2, plan(take).duration)[0].clips["take-loop"]
    assert clip["contacts"]["RF"] == [[0, clip["duration"]]]
    assert sum(up - down for down, up in clip["contacts"]["LF"]) < clip["duration"] - 1


def test_a_tail_up_clip_leaves_nothing_to_a_plain_one(tmp_path, dog):
    plain = walking(rig=dog)
    raised = plain.with_layer("tail-wag", LIFT, at=2, loops=3)
    loops = [TakeLoop(raised, 2, 5, "proud"), TakeLoop(plain, 2, 5, "plain-loop")]
    write_clips(dog, tmp_path / "a.glb", loops=loops, standard=False)
    players = Game(tmp_path / "a.glb").players
    proud, after = players["proud-loop"], players["plain-loop"]
    after.tracks = proud.tracks | after.tracks  # an engine leaves what a clip does not key
    alone = looped(tmp_path, plain, 2, 5)[0].players["take-loop"]
    expected = alone.matrices(alone.times)
    np.testing.assert_allclose(after.matrices(after.times), expected, atol=1e-3)
    assert np.abs(proud.matrices(proud.times) - expected)[..., 1, 3].max() > 5  # centimetres


def test_a_loop_of_twelve_frames_has_thirteen_keys_and_twelve_pictures(tmp_path, dog):
    take = walking(rig=dog)
    start, end = span_of(looped(tmp_path, take, 3, 3.6)[1][-1])
    fps = 12 / (end - start)
    game, _ = looped(tmp_path, take, 3, 3.6, fps=fps, in_place=True)
    for keys in game.players["take-loop"].tracks.values():
        assert len(keys) == 13
        np.testing.assert_array_equal(keys[0], keys[12])
    write_loop(TakeLoop(take, 3, 3.6), tmp_path / "a.gif", fps=fps, size=(96, 64))
    with Image.open(tmp_path / "a.gif") as gif:
        frames = np.array([each.convert("RGB") for each in ImageSequence.Iterator(gif)], float)
    steps = np.abs(frames - np.roll(frames, 1, axis=0)).mean(axis=(1, 2, 3))
    assert len(frames) == 12
    assert 0.7 * steps[1:].min() < steps[0] < 1.3 * steps[1:].max()


def test_loops_that_cannot_be_made_are_refused(tmp_path):
    take, path = walking(), tmp_path / "a.glb"
    cut = take.with_path(take.paths[0].recording, join="separate")
    with pytest.raises(PurrformError, match="crosses the cut"):
        write_loop(TakeLoop(cut, 5, 12), path)
    for span in ((3, 2), (2, 99), (float("nan"), 3)):
        with pytest.raises(PurrformError, match="not part of the take"):
            write_loop(TakeLoop(take, *span), path)
    with pytest.raises(PurrformError, match="cannot be called"):
        TakeLoop(take, 2, 3, "a/b")
    with pytest.raises(PurrformError, match="Two clips would be called take-loop"):
        write_clips(None, path, loops=[TakeLoop(take, 2, 3)] * 2, standard=False)
    with pytest.raises(PurrformError, match=r"\.glb, \.fbx, \.gif"):
        write_loop(TakeLoop(take, 2, 3), tmp_path / "a.mp4")
    assert not list(tmp_path.iterdir())
    assert span_of(write_loop(TakeLoop(cut, 12, 14), path)[0]) == pytest.approx([12, 14], abs=0.5)


def test_a_whole_walk_between_two_stands_loops_without_stopping(tmp_path):
    take = walking()
    run = max(plan(take).gaits, key=lambda span: span.end - span.start)
    game, (note,) = looped(tmp_path, take, run.start, run.end)
    start, end = span_of(note)
    assert run.start < start < end < run.end
    assert game.clips["take-loop"]["speed"] == pytest.approx(0.6, rel=0.05)
