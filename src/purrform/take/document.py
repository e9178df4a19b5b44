"""A take: only what the user did, as an immutable value. Every edit returns a new take."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import Any, TypeVar

from purrform.arguments import checked
from purrform.body.proportions import species_of
from purrform.errors import PurrformError, counted, require_known, require_within
from purrform.layers.clips import LONGEST, Clip, Layer, Place
from purrform.layers.tools import subject_of
from purrform.locomotion.style import ForcedGait, Style, style_of
from purrform.rig.loader import load_rig
from purrform.rig.model import Rig
from purrform.stage.stage import Stage
from purrform.take.paths import Action, Join, Jump, Path
from purrform.take.timeline import Timeline, timeline
from purrform.wand.recording import Recording

MAX_LAYERS = 500
Item = TypeVar("Item", bound=Path | Action | Layer | Clip)


class _Timing:
    """The timeline last worked out for a take or any edit of it, with what it was made from.

    Placing a clip needs the timeline and does not change it, so a run of such edits shares one.
    """

    latest: tuple[object, Timeline] | None = None


@checked
@dataclass(frozen=True)
class Take:
    """An animal on a stage, the paths that it follows one after another, and its acting.

    Wherever an edit takes `at`, it is seconds into the take as it now plays. It is stored as a
    place on a path, and stays with that place through later edits.
    """

    rig: Rig = field(default_factory=load_rig, repr=False)
    stage: Stage = field(default_factory=Stage)
    _: KW_ONLY
    paths: tuple[Path, ...] = ()
    actions: tuple[Action, ...] = ()
    layers: tuple[Layer, ...] = ()
    # Files that somebody added to the take's .purr, by name. They are saved with it.
    attachments: tuple[tuple[str, bytes], ...] = field(default=(), compare=False)
    _timing: _Timing = field(default_factory=_Timing, compare=False)

    def __post_init__(self) -> None:
        if len(self.layers) > MAX_LAYERS:
            raise PurrformError(
                f"{len(self.layers)} layers is over the limit of {MAX_LAYERS} for a take. "
                "Put several clips in one layer."
            )
        names: set[str] = set()
        for layer in self.layers:
            subject_of(layer, self.rig)
            if layer.name in names:
                raise PurrformError(f"Two layers are called {layer.name!r}. Rename one.")
            names.add(layer.name)
        for span in (span for path in self.paths for span in path.gaits):
            require_known("gait", span.gait, species_of(self.rig).gaits)
        clips = [clip for layer in self.layers for clip in layer.clips]
        for place in [*(clip.at for clip in clips), *(action.at for action in self.actions)]:
            if place.path >= max(len(self.paths), 1):
                raise PurrformError(
                    f"Something is placed on path {place.path}, but paths are numbered from 0 "
                    f"and the take has {len(self.paths)}."
                )

    def __repr__(self) -> str:
        parts = {"path": self.paths, "action": self.actions, "layer": self.layers}
        counts = ", ".join(counted(len(items), noun) for noun, items in parts.items())
        return f"<Take of {self.rig.source.name!r}: {counts}>"

    @checked
    def with_path(
        self,
        recording: Recording,
        *,
        speed: float = 1.0,
        jumps: Iterable[Jump] = (),
        find_jumps: bool = True,
        join: Join = "blend",
        style: Style | str = "plain",
        gaits: Iterable[ForcedGait] = (),
    ) -> "Take":
        """Add a path, played `speed` times as fast as it was recorded.

        With `find_jumps`, each W in the wand's height adds to `jumps`. `join` says how the path
        follows the last one: "blend" carries on without stopping, crossing any gap on foot;
        "extend" first moves and turns it to start where the last one ends; "separate" ends the
        last one standing, and cuts to this one's start. `style` may name a preset.
        """
        path = Path(recording, speed, tuple(jumps), find_jumps, join, style_of(style), tuple(gaits))
        return replace(self, paths=(*self.paths, path))

    @checked
    def edit_path(self, index: int, **changes: Any) -> "Take":
        """Change any of the arguments that `with_path` was given. The acting stays in place."""
        return replace(self, paths=self._edited(self.paths, index, changes))

    @checked
    def without_path(self, index: int) -> "Take":
        """Remove a path, and the clips and actions that start on it."""
        paths = _without(self.paths, index)
        index %= len(self.paths)

        def kept(item: Clip | Action) -> Any:
            return replace(item, at=replace(item.at, path=item.at.path - (item.at.path > index)))

        actions = tuple(kept(action) for action in self.actions if action.at.path != index)
        layers = tuple(
            replace(layer, clips=tuple(kept(c) for c in layer.clips if c.at.path != index))
            for layer in self.layers
        )
        return replace(self, paths=paths, actions=actions, layers=layers)

    @checked
    def with_action(self, name: str, at: float | Place, duration: float = 4.0) -> "Take":
        """Sit, lie, sleep, stretch or pant. For all but the last, a moving animal stops first."""
        return replace(self, actions=(*self.actions, Action(name, self._place(at), duration)))

    @checked
    def edit_action(self, index: int, **changes: Any) -> "Take":
        return replace(self, actions=self._edited(self.actions, index, changes))

    @checked
    def without_action(self, index: int) -> "Take":
        return replace(self, actions=_without(self.actions, index))

    @checked
    def with_layer(
        self,
        tool: str,
        recording: Recording | None = None,
        *,
        at: float | Place = 0.0,
        name: str | None = None,
        leg: str | None = None,
        joint: str | None = None,
        **clip: Any,
    ) -> "Take":
        """Add a layer, with a first clip if there is a recording. `clip` sets that one's fields."""
        if name is None:
            stem = " ".join(str(part) for part in (tool, leg, joint) if part)[:190]
            used = {layer.name for layer in self.layers}
            numbered = (f"{stem} {number}" for number in range(2, len(used) + 3))
            name = next(free for free in (stem, *numbered) if free not in used)
        take = replace(self, layers=(*self.layers, Layer(name, tool, leg=leg, joint=joint)))
        return take if recording is None else take.with_clip(-1, recording, at=at, **clip)

    @checked
    def edit_layer(self, layer: int | str, **changes: Any) -> "Take":
        """Change fields of a layer, which is given by its index or its name."""
        if changes.keys() & {"tool", "joint"}:
            changes = {"role": None, **changes}
        return replace(self, layers=self._edited(self.layers, self._index(layer), changes))

    @checked
    def without_layer(self, layer: int | str) -> "Take":
        return replace(self, layers=_without(self.layers, self._index(layer)))

    @checked
    def with_clip(
        self, layer: int | str, recording: Recording, *, at: float | Place = 0.0, **clip: Any
    ) -> "Take":
        added = self._edited((Clip(recording),), 0, {"at": at, **clip})
        return self.edit_layer(layer, clips=self._clips(layer) + added)

    @checked
    def edit_clip(self, layer: int | str, index: int = -1, **changes: Any) -> "Take":
        """Move (`at`), trim, retime (`speed`), loop, smooth or exaggerate (`gain`) a clip."""
        return self.edit_layer(layer, clips=self._edited(self._clips(layer), index, changes))

    @checked
    def without_clip(self, layer: int | str, index: int = -1) -> "Take":
        return self.edit_layer(layer, clips=_without(self._clips(layer), index))

    def _timeline(self) -> Timeline:
        inputs = self.rig, self.stage, self.paths, self.actions
        known = self._timing.latest
        if known is None or known[0] != inputs:
            known = self._timing.latest = inputs, timeline(*inputs)
        return known[1]

    def _place(self, at: float | Place) -> Place:
        if isinstance(at, Place):
            return at
        require_within("A time in the take, in seconds,", at, 0, LONGEST)
        return self._timeline().place_at(at)

    def _index(self, layer: int | str) -> int:
        if isinstance(layer, str):
            names = [each.name for each in self.layers]
            require_known("layer", layer, names)
            return names.index(layer)
        return _checked(self.layers, layer)

    def _clips(self, layer: int | str) -> tuple[Clip, ...]:
        return self.layers[self._index(layer)].clips

    def _edited(
        self, items: tuple[Item, ...], index: int, changes: dict[str, Any]
    ) -> tuple[Item, ...]:
        index = _checked(items, index)
        changes = dict(changes)
        for name, value in changes.items():
            require_known("setting", name, [each.name for each in fields(items[index])])
            if name == "at":
                changes[name] = self._place(value)
            elif name == "style":
                changes[name] = style_of(value)
        return (*items[:index], replace(items[index], **changes), *items[index + 1 :])


def _checked(items: tuple[Item, ...], index: int) -> int:
    if not -len(items) <= index < len(items):
        raise PurrformError(f"There is no number {index} among {len(items)}; they count from 0.")
    return index % len(items)


def _without(items: tuple[Item, ...], index: int) -> tuple[Item, ...]:
    index = _checked(items, index)
    return (*items[:index], *items[index + 1 :])
