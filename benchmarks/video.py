"""Film takes at 720p, and watch the memory of short and long videos.

The peer is PyAV converting and encoding the same frames, ready drawn, at x264's own defaults.
Run with `uv run python benchmarks/video.py`.
"""

import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

import av
from processes import PURRFORM, cost
from timing import FPS, Result, timed

import purrform
from purrform.stage.stage import STAGES

FRAMES = 96
LEAST_FPS = 12
MOST_TIME = 2  # times that of the peer
MOST_GROWTH = 1.1  # of memory, with ten times the frames


def encode(frames: list[av.VideoFrame], path: Path) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", FPS, width=1280, height=720)
        for frame in (*frames, None):
            container.mux(stream.encode(frame))


def speed(curve: str, stage: str, folder: Path) -> Result:
    take = purrform.Take(stage=STAGES[stage]).with_path(purrform.read_curve(curve))
    plan, path = purrform.plan(take), folder / "film.mp4"
    purrform.write(plan, path, fps=1)  # loads the solver, and the shaders of every view
    # The frames are spread over the take, since some views cost more than others.
    wall, processor = timed(partial(purrform.write, plan, path, fps=FRAMES / plan.duration))
    with av.open(str(path)) as film:
        some = islice(film.decode(video=0), FRAMES // 4)
        frames = [av.VideoFrame.from_image(each.to_image()) for each in some]
    peer = 4 * timed(partial(encode, frames, folder / "peer.mp4"))[1]
    print(f"{stage}: {FRAMES / wall:.1f} fps, {1000 * processor / FRAMES:.0f} ms of processor each")
    return Result(
        f"720p video, {stage} stage",
        f"{LEAST_FPS} fps, and {MOST_TIME} x encoding",
        f"{FRAMES / wall:.1f} fps",
        FRAMES / wall >= LEAST_FPS and processor <= MOST_TIME * peer,
        f"{processor / peer:.1f} x the time of encoding alone",
    )


def memory(kind: str, folder: Path) -> Result:
    """Kept whole, the longer video's frames would add 50 MB."""
    command = (*PURRFORM, "animate", "sample:tour", "-o", folder / f"film.{kind.lower()}")
    few, many = (cost(*command, "--size", "810x450", "--fps", fps).megabytes for fps in (1, 10))
    return Result(
        f"{kind} with ten times the frames",
        "constant memory",
        f"{many:.0f} MB",
        many < MOST_GROWTH * few,
        f"{many / few:.2f} x the shorter one",
    )


def main() -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        return [
            speed("sample:tour", "flat", folder),
            speed("sample:playroom", "playroom", folder),
            *(memory(kind, folder) for kind in ("MP4", "GIF")),
        ]


if __name__ == "__main__":
    print(*main(), sep="\n")
