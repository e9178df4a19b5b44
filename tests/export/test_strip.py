from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from purrform.export import footfalls
from purrform.export.footfalls import Canvas
from purrform.export.strip import telling_times, write_strip
from purrform.playback.locomotion import GaitSpan
from purrform.playback.plan import plan
from purrform.take.document import Take
from purrform.wand.recording import Recording


def schedule(*gaits):
    """Stances of 0.3 s in strides of 0.5 s, under gaits given as (name, end)."""
    ends = [end for _, end in gaits]
    return SimpleNamespace(
        rig=Take().rig,
        gaits=[
            GaitSpan(start, end, name)
            for (name, end), start in zip(gaits, [0, *ends], strict=False)
        ],
        stances=[np.arange(leg / 8, ends[-1], 0.5)[:, None] + (0, 0.3) for leg in range(4)],
    )


@pytest.fixture(scope="module")
def stroll():
    times = np.linspace(0, 3, 60)
    return plan(Take().with_path(Recording(times, np.outer(times, (0.5, 0, 0)))))


def test_frames_stand_above_the_diagram(stroll, tmp_path):
    calls = []
    write_strip(stroll, tmp_path / "a.png", size=(960, 480), progress=lambda *c: calls.append(c))
    pixels = np.asarray(Image.open(tmp_path / "a.png"))
    assert pixels.shape == (480, 960, 3)
    assert calls == [(done, 8) for done in range(1, 9)]
    for row in np.split(pixels[:330], 2):
        for frame in np.split(row, 4, axis=1):
            assert (frame[..., 0] > frame[..., 2] + 75.0).mean() > 0.04
    bars = np.flatnonzero((pixels == footfalls.SIDE_COLOURS["L"]).all(axis=2).any(axis=1))
    assert bars.min() > 330


@pytest.mark.parametrize("size", [(1, 1), (301, 7), (9, 400), (333, 777)])
def test_any_size_is_honoured(stroll, tmp_path, size):
    write_strip(stroll, tmp_path / "a.png", size=size, span=(1.0, 1.001))
    assert Image.open(tmp_path / "a.png").size == size


def test_bars_lie_at_the_times_of_the_stances():
    sheet, left = Canvas((footfalls.LABEL_WIDTH + 1000, 270), 1.0), footfalls.LABEL_WIDTH
    box = (0, 0, *sheet.image.size)
    footfalls.draw_footfalls(sheet, box, schedule(("walk", 4)), (1, 2), 1, np.array([]))
    bars = (np.asarray(sheet.image)[:, left:] == footfalls.SIDE_COLOURS["L"]).all(axis=2)
    hind, fore = bars[bars.any(axis=1)][[0, -1]]
    assert np.flatnonzero(np.diff(hind)).tolist() == [299, 499, 799]
    assert np.flatnonzero(np.diff(fore)).tolist() == [124, 424, 624, 924]


def test_a_long_take_wraps():
    assert footfalls.lines_wanted(schedule(("walk", 3)), (0, 3), 1864) == 1
    assert footfalls.lines_wanted(schedule(("walk", 120)), (0, 120), 1864) == 3


def test_a_brief_jump_in_a_long_take_gets_a_frame():
    take = schedule(("stand", 1), ("walk", 70), ("jump", 70.4), ("trot", 120))
    times = telling_times(take, (0, 120), 8)
    assert (np.histogram(times, [0, 1, 70, 70.4, 120])[0] > 0).all()
    assert (np.diff(times) > 0).all()


def test_frames_of_one_gait_show_different_parts_of_the_stride():
    times = telling_times(schedule(("walk", 100)), (10, 90), 8)
    assert np.sort(times % 0.5) == pytest.approx(np.arange(8) / 16)
    assert 10 < times[0] < 20
    assert 80 < times[-1] < 90
