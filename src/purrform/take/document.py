"""A take: only what the user did, as an immutable value."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from purrform.errors import PurrformError
from purrform.rig.loading import load_rig
from purrform.rig.model import Rig
from purrform.stage.ground import Stage
from purrform.wand.recording import Recording

Join = Literal["blend", "extend", "separate"]


def _require_positive(what: str, value: float) -> None:
    if not (math.isfinite(value) and value > 0):
        raise PurrformError(f"{what} must be a number above 0, not {value}.")


@dataclass(frozen=True)
class Jump:
    """A jump placed on a path, highest where the wand was `at` seconds into its recording.

    `height` is how far the trunk rises, in metres. `length` is the ground covered in the air; by
    default the path's own speed decides it.
    """

    at: float
    height: float = 0.25
    length: float | None = None

    def __post_init__(self) -> None:
        _require_positive("A jump's height", self.height)
        if self.length is not None:
            _require_positive("A jump's length", self.length)


@dataclass(frozen=True)
class Path:
    recording: Recording
    speed: float
    jumps: tuple[Jump, ...]
    find_jumps: bool
    join: Join

    def __post_init__(self) -> None:
        _require_positive("A path's speed", self.speed)
        if self.join not in get_args(Join):
            raise PurrformError(
                f"No join is called {self.join!r}. Use {', '.join(get_args(Join))}."
            )
        end = float(self.recording.times[-1])
        for jump in self.jumps:
            if not 0 <= jump.at <= end:
                raise PurrformError(
                    f"A jump at {jump.at:g} s is outside its path, which lasts {end:.2f} s."
                )


@dataclass(frozen=True)
class Take:
    """An animal, a stage, and the paths that it follows one after another."""

    rig: Rig = field(default_factory=load_rig, repr=False)
    stage: Stage = field(default_factory=Stage)
    paths: tuple[Path, ...] = field(default=(), kw_only=True)

    def with_path(
        self,
        recording: Recording,
        *,
        speed: float = 1.0,
        jumps: Iterable[Jump] = (),
        find_jumps: bool = True,
        join: Join = "blend",
    ) -> "Take":
        """A copy with one more path, played `speed` times as fast as it was recorded.

        With `find_jumps`, each W in the wand's height adds to `jumps`. `join` says how the path
        follows the last one: "blend" carries on without stopping, crossing any gap on foot;
        "extend" first moves and turns it to start where the last one ends; "separate" ends the
        last one standing, and cuts to this one's start.
        """
        path = Path(recording, speed, tuple(jumps), find_jumps, join)
        return replace(self, paths=(*self.paths, path))
