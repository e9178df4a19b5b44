import math

import pytest
from readers import Player

from purrform import write
from purrform.body.loader import load_rig
from purrform.errors import PurrformError
from purrform.export.animate import animate
from purrform.playback.plan import plan
from purrform.take.document import Take
from purrform.wand.curve_file import curve_from_points

LINE = curve_from_points([0, 1, 2], [(0, 0), (0, 0.5), (0, 1)])


@pytest.fixture(scope="module")
def planned():
    return plan(Take(rig=load_rig()).with_path(LINE))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.dae", {}, r"\.glb, \.bvh"),
        ("a", {}, r"\.glb, \.bvh"),
        ("absent/a.glb", {}, "no folder"),
        ("a" * 300 + ".glb", {}, "Cannot write"),
        *[("a.glb", {"fps": fps}, "frame rate") for fps in (0, -1, math.nan, math.inf)],
        *[("a.png", {"size": s}, "8,192") for s in ((0, 9), (8193, 9))],
        *[("a.png", {"size": s}, "size must be a list of 2 whole") for s in ((9.5, 9), (9,))],
        *[("a.bvh", {"span": s}, "span") for s in ((1, 1), (-1, 1), (0, 99), (math.nan, 1))],
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_requests_are_refused_and_leave_nothing(planned, tmp_path, name, options, message):
    with pytest.raises(PurrformError, match=message):
        write(planned, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a.glb", "a.bvh"])
def test_an_interrupted_export_keeps_the_old_file(planned, tmp_path, name):
    def interrupt(done, total):
        raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write(planned, tmp_path / name, progress=interrupt)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_folder_is_not_replaced(planned, tmp_path):
    (tmp_path / "a.glb").mkdir()
    with pytest.raises(PurrformError, match="not an ordinary file"):
        write(planned, tmp_path / "a.glb")


def test_a_link_is_written_through(planned, tmp_path):
    (tmp_path / "link.glb").symlink_to("real.glb")
    write(planned, tmp_path / "link.glb")
    assert (tmp_path / "real.glb").read_bytes().startswith(b"glTF")


@pytest.mark.parametrize(("name", "magic"), [("A.GLB", b"glTF"), ("a.Bvh", b"HIERARCHY")])
def test_the_suffix_picks_the_writer_and_progress_finishes(planned, tmp_path, name, magic):
    calls = []
    notes = write(planned, tmp_path / name, size=(64, 64), progress=lambda *c: calls.append(c))
    assert (tmp_path / name).read_bytes().startswith(magic)
    assert calls[-1][0] == calls[-1][1]
    assert "no picture size" in notes[0]


def test_animate_applies_speed_and_height(tmp_path):
    times = [n / 10 for n in range(81)]
    curve = curve_from_points(times, [(0, 0.3 * time) for time in times])
    animate(curve, tmp_path / "slow.glb")
    animate(curve, tmp_path / "fast.glb", speed=2, height=0.5)
    slow, fast = Player(tmp_path / "slow.glb"), Player(tmp_path / "fast.glb")
    assert slow.times[-1] - fast.times[-1] == pytest.approx(4, abs=1)
    assert load_rig(tmp_path / "fast.glb").hip_height == pytest.approx(0.5)


def test_animate_does_not_ignore_a_scale_for_a_recording(tmp_path):
    with pytest.raises(PurrformError, match="omit scale"):
        animate(LINE, tmp_path / "a.glb", scale=2)
