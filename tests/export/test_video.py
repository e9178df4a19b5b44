import dataclasses

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from purrform.errors import PurrformError
from purrform.export.video import write_video
from purrform.playback.plan import plan
from purrform.render.follow_camera import FollowCamera
from purrform.render.renderer import Renderer
from purrform.take.document import Take
from purrform.wand.recording import Recording


def straight(metres, seconds):
    times = np.linspace(0, seconds, 100)
    return plan(
        Take().with_path(Recording(times, np.outer(times / seconds, (0.6, 0, 0.8)) * metres))
    )


@pytest.fixture(scope="module")
def stroll():
    return straight(0.1, 0.2)


def decode(path):
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        frames = list(container.decode(stream))
        return stream.codec_context.name, stream.average_rate, frames


def ginger(pixels):
    return pixels[..., 0] > pixels[..., 2] + 75.0


def test_the_animal_is_in_every_frame_of_a_long_path(tmp_path):
    run = straight(20, 6)
    write_video(run, tmp_path / "a.mp4", fps=2, size=(160, 90))
    frames = decode(tmp_path / "a.mp4")[2]
    assert len(frames) == pytest.approx(2 * run.duration, abs=0.5)
    for frame in frames:
        coat = ginger(frame.to_ndarray(format="rgb24"))
        assert coat.mean() > 0.03
        assert coat.sum() == coat[1:-1, 1:-1].sum()


def test_an_odd_size_is_made_even_with_a_note(stroll, tmp_path):
    notes = write_video(stroll, tmp_path / "a.mp4", size=(641, 361), span=(0, 0.05))
    assert [(f.width, f.height) for f in decode(tmp_path / "a.mp4")[2]] == [(642, 362)] * 3
    assert len(notes) == 1
    assert "642x362" in notes[0]


@pytest.mark.parametrize(("suffix", "codec"), [("mp4", "h264"), ("webm", "vp9")])
def test_a_video_shows_the_span_in_true_colours(stroll, tmp_path, suffix, codec):
    path, calls = tmp_path / f"a.{suffix}", []
    notes = write_video(stroll, path, span=(0.5, 0.55), progress=lambda *call: calls.append(call))
    assert (notes, calls) == ([], [(1, 3), (2, 3), (3, 3)])
    name, _, frames = decode(path)
    assert name == codec
    assert [frame.time for frame in frames] == pytest.approx([0, 1 / 60, 2 / 60], abs=0.001)
    first = frames[0]
    assert (first.format.name, first.colorspace, first.color_range) == ("yuv420p", 1, 1)

    positions, turns = stroll.pose(np.array([0.5])).world()
    with Renderer(stroll.rig, stroll.stage, (1280, 720)) as renderer:
        drawn = renderer.draw(positions[0], turns[0], FollowCamera(stroll, 16 / 9).at(0.5))
    # Older PyAV, which macOS gets, heeds the source's colour space only if the other differs.
    decoded = first.to_ndarray(format="rgb24", src_colorspace="ITU709", dst_colorspace="ITU601")
    errors = decoded - drawn.astype(float)
    assert abs(errors).mean() < 3
    assert abs(errors[ginger(drawn)].mean(axis=0)).max() < 3


def test_an_mp4_can_play_before_it_has_all_arrived(stroll, tmp_path):
    write_video(stroll, tmp_path / "a.mp4", fps=2, size=(32, 32))
    data = (tmp_path / "a.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


@pytest.mark.parametrize("fps", [15, 30, 60])
def test_a_gif_loops_and_lasts_as_long_as_the_take(stroll, tmp_path, fps):
    stroll = dataclasses.replace(stroll, duration=0.513)  # the shorter, the harder to match
    notes = write_video(stroll, tmp_path / "a.gif", fps=fps, size=(33, 21))
    with Image.open(tmp_path / "a.gif") as image:
        assert (image.size, image.info["loop"]) == ((33, 21), 0)
        delays = [frame.info["duration"] for frame in ImageSequence.Iterator(image)]
    assert sum(delays) / 1000 == pytest.approx(stroll.duration, rel=0.02)
    assert min(delays) >= 20
    assert ["50 frames" in note for note in notes] == [True] * (fps > 50)


def test_an_oversized_video_is_refused_before_it_is_begun(stroll, tmp_path):
    with pytest.raises(PurrformError, match="8,192"):
        write_video(stroll, tmp_path / "a.mp4", size=(8193, 100))
    assert not list(tmp_path.iterdir())
