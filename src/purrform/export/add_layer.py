"""Add a layer to a saved take, in one call. The engine is imported once the files are read."""

from contextlib import nullcontext
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from purrform.arguments import checked
from purrform.errors import PurrformError, located, require_within, spelled
from purrform.files.atomic import check_writable, editing, replacing
from purrform.files.guard import guarded, refuse_input, same_file
from purrform.layers.catalogue import TOOL_SUMMARIES
from purrform.layers.clips import LONGEST, Clip, Layer
from purrform.rig.skeleton import LEG_NAMES
from purrform.take.purr.archive import write_archive
from purrform.take.purr.file import SUFFIX, files_of, load
from purrform.wand.curve_file import as_recording, read_wand
from purrform.wand.recording import Recording, is_still

if TYPE_CHECKING:
    from purrform.take.document import Take


@checked
@dataclass(frozen=True)
class AddedLayer:
    """What `add_layer` did. Times are seconds of the take."""

    name: str
    start: float
    end: float  # of the clip; its pose then eases out, or holds
    duration: float  # of the take, with the layer
    growth: float  # how much longer the layer made it
    notes: tuple[str, ...]


def add_layer(
    take: str | PathLike[str],
    tool: str,
    wand: str | PathLike[str] | Recording,
    *,
    at: float = 0.0,
    leg: str | None = None,
    joint: str | None = None,
    scale: float | None = None,
    up: str | None = None,
    name: str | None = None,
    weight: float = 1.0,
    hold: bool = False,
    loops: float = 1.0,
    output: str | PathLike[str] | None = None,
) -> AddedLayer:
    """Add a layer of one clip to a .purr, in place or as `output`, if the result can be planned.

    `scale` and `up` are as in `read_wand`, and the rest as in `Take.with_layer`, except that the
    tool, leg and joint may be in any case. Calls on one file take turns, so none loses its layer.
    """
    source = Path(take)
    target = source if output is None else Path(output)
    in_place = output is None or same_file(source, target)
    if not in_place:
        _check_elsewhere(target)
    tool = spelled("tool", tool, TOOL_SUMMARIES)
    leg = None if leg is None else spelled("leg", leg, LEG_NAMES)
    require_within("The layer's start, in seconds,", at, 0, LONGEST)
    with guarded():  # the take itself is meant to be replaced
        recording = as_recording(wand, read_wand, scale, up)
        refuse_input(target)
    # The document's own checks of the settings, made before the slow work.
    clip = Clip(recording, loops=loops, hold=hold)
    Layer(tool if name is None else name, tool, weight=weight)

    with editing(source) if in_place else nullcontext(lambda: None) as check_unchanged:
        before = load(source)
        check_writable(target)

        from purrform.playback.plan import plan

        with located(f"Cannot add the layer to {source}"):
            joint = None if joint is None else _joint(joint, before)
            after = before.with_layer(
                tool, recording, at=at, name=name, leg=leg, joint=joint, loops=loops, hold=hold
            ).edit_layer(-1, weight=weight)
            planned, was = plan(after), plan(before)
        with replacing(target) as draft:
            write_archive(draft, files_of(after, target))
            check_unchanged()
    fresh = [note for note in planned.notes if note not in was.notes]
    notes = tuple(dict.fromkeys((*recording.notes, *fresh, *_doubts(after))))
    duration, growth = planned.duration, planned.duration - was.duration
    return AddedLayer(after.layers[-1].name, at, at + clip.duration, duration, growth, notes)


def _check_elsewhere(target: Path) -> None:
    if target.suffix.lower() != SUFFIX:
        raise PurrformError(
            f"{target} cannot hold a take. End its name with {SUFFIX}; "
            "purrform animate makes other files from that."
        )
    check_writable(target)


def _joint(name: str, take: "Take") -> str:
    """The rig's own spelling. A name that it lacks is left for the take to refuse."""
    try:
        return spelled("joint", name, take.rig.skeleton.names)
    except PurrformError:
        return name


def _doubts(take: "Take") -> list[str]:
    notes = []
    if is_still(take.layers[-1].clips[0].recording):
        notes.append("The wand neither moves nor turns, so the layer does nothing.")
    if solo := next((layer for layer in take.layers if layer.solo), None):
        notes.append(f"The new layer will not play while {solo.name!r} is solo.")
    return notes
