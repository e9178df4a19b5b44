"""The stage that `--stage` and `--stage-scale` ask for: a built-in one, or a ground's file."""

import os
from dataclasses import replace
from pathlib import Path

from purrform.errors import PurrformError, spelled
from purrform.stage.ground import GROUND_SUFFIXES, Ground, load_ground
from purrform.stage.stage import HOUSE, STAGES, Stage

StageLike = str | os.PathLike[str] | Stage | Ground


def is_file(text: str) -> bool:
    """Whether some text is meant as a file's name, and not as that of a built-in stage."""
    return bool(Path(text).suffix) or "/" in text


def ground_file(chosen: StageLike | None) -> Path | None:
    """The file that holds the chosen stage's ground, if it is yet to be read."""
    if isinstance(chosen, str) and not is_file(chosen):
        return HOUSE if stage_name(chosen) == HOUSE.stem else None
    return Path(chosen) if isinstance(chosen, str | os.PathLike) else None


def stage_name(text: str) -> str:
    try:
        return spelled("stage", text, [*STAGES, HOUSE.stem])
    except PurrformError as error:
        kinds = ", ".join(GROUND_SUFFIXES)
        raise PurrformError(f"{error} Or name a ground's file: {kinds}.") from None


def as_stage(chosen: StageLike, scale: float | None = None, up: str = "y") -> Stage:
    """`scale` and `up` are as in `load_ground`. A scale replaces that of a loaded ground."""
    if file := ground_file(chosen):
        return Stage(ground=load_ground(file, scale=1.0 if scale is None else scale, up=up))
    if isinstance(chosen, Ground):
        chosen = Stage(ground=chosen)
    stage = chosen if isinstance(chosen, Stage) else STAGES[stage_name(str(chosen))]
    if scale is None:
        return stage
    if stage.ground is None:
        raise PurrformError(
            "A stage's scale is for a ground from a file, and this stage has none. "
            "Name one with --stage FILE, or leave out --stage-scale."
        )
    return replace(stage, ground=replace(stage.ground, scale=scale))
