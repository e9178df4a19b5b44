import numpy as np
import pytest
from PIL import Image, ImageSequence

from purrform.export import gif


@pytest.mark.parametrize("fps", [1, 7, 15, 29.97, 30, 50, 60, 1000])
@pytest.mark.parametrize("duration", [0.3, 1.234, 3600])
def test_delays_keep_time_and_are_never_too_short_for_a_browser(duration, fps):
    ticks = gif.frame_ticks(duration, fps)
    assert ticks[-1] / 100 == pytest.approx(duration, abs=0.005)
    assert np.diff(ticks).min() >= 2
    assert len(ticks) - 1 == pytest.approx(duration * min(fps, 50), abs=1)


def test_frames_read_back_true_and_what_is_still_does_not_flicker(tmp_path):
    random = np.random.default_rng(1)
    shade = np.tile(np.linspace((120, 100, 80), (220, 200, 180), 200), (40, 1, 1)).astype("u1")
    frames = [shade.copy() for _ in range(5)]
    for index, frame in enumerate(frames[:3]):
        frame[30:, 10 * index : 10 * index + 2] = random.integers(0, 256, (10, 2, 3))
    gif.write_with_palette(tmp_path / "a.gif", frames, np.cumsum([0, 3, 4, 3, 3, 4]), frames)
    with Image.open(tmp_path / "a.gif") as image:
        read = [
            (np.asarray(f.convert("RGB")), f.info["duration"])
            for f in ImageSequence.Iterator(image)
        ]
    pixels = np.array([frame for frame, _ in read], float)
    assert [delay for _, delay in read] == [30, 40, 30, 30, 40]
    assert abs(pixels - frames).max() <= 1
    assert (pixels[:, :30] == pixels[0, :30]).all()
