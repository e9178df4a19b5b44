"""A take: only what the user did, as an immutable value. Every edit returns a new take."""

import math
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from itertools import count
from typing import Any, NamedTuple, TypeVar

from purrform.actions.catalogue import duration_for, names_for
from purrform.arguments import checked
from purrform.body.loader import load_rig
from purrform.body.model import measure
from purrform.body.species import species_of
from purrform.errors import PurrformError, counted, require_known, require_within
from purrform.layers.clips import LONGEST, Clip, Layer, Place, check_layer_count
from purrform.layers.tools import subject_of
from purrform.locomotion.style import ForcedGait, Style, style_of
from purrform.locomotion.trajectory.requests import ON_THE_MOVE, PAUSING
from purrform.rig.model import Rig
from purrform.stage.stage import Stage
from purrform.take.courses import detached
from purrform.take.paths import LINK_START, Action, Join, Jump, Look, Mark, Path, Target, force_gait
from purrform.take.scheduling import Schedule, Setting, schedule
from purrform.take.timeline import Timeline
from purrform.wand.recording import Recording

Item = TypeVar("Item", bound=Path | Action | Layer | Clip | Mark | Look)
Value = TypeVar("Value")


class _Timing:
    """The schedule last worked out for a take or any edit of it, from which the next starts."""

    latest: Schedule | None = None


class _Index(NamedTuple):
    """What an edit that only adds something needs of the rest, so that it need not look at it."""

    layers: dict[str, int]  # by name
    numbers: dict[str, int]  # for a stem of layers' names, one below which none is free
    stays: tuple[Place, ...]  # the places of clips and looks at which the animal must stand


@checked
@dataclass(frozen=True)
class Take:
    """An animal on a stage, the paths that it follows one after another, and its acting.

    Wherever an edit takes a time for a place, it is seconds into the take as it now plays. It is
    stored as a `Place`, and stays at that spot through later edits.
    """

    rig: Rig = field(default_factory=load_rig, repr=False)
    stage: Stage = field(default_factory=Stage)
    _: KW_ONLY
    paths: tuple[Path, ...] = ()
    actions: tuple[Action, ...] = ()  # and pauses
    layers: tuple[Layer, ...] = ()
    marks: tuple[Mark, ...] = ()
    looks: tuple[Look, ...] = ()
    starts_moving: bool = False  # whether it opens in mid-stride
    ends_moving: bool = False
    # Files that somebody added to the take's .purr, by name. They are saved with it.
    attachments: tuple[tuple[str, bytes], ...] = field(default=(), compare=False)
    _timing: _Timing = field(default_factory=_Timing, compare=False)
    _index: _Index = field(init=False, compare=False)

    def __post_init__(self) -> None:
        check_layer_count(len(self.layers))
        names: dict[str, int] = {}
        for layer in self.layers:
            self._check_layer(layer, names)
            names[layer.name] = len(names)
        for path in self.paths:
            self._check_gaits(path)
        acted = [clip.at for layer in self.layers for clip in layer.clips]
        acted += [place for look in self.looks for place in (look.start, look.end)]
        for place in [*acted, *(each.at for each in self.actions), *(m.at for m in self.marks)]:
            self._check_place(place)
        object.__setattr__(self, "_index", _Index(names, {}, _stays(acted)))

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
        if not self.paths or join == "separate":
            path.refuse_link()
        self._check_gaits(path)
        return _evolved(self, paths=(*self.paths, path))

    @checked
    def edit_path(self, index: int, **changes: Any) -> "Take":
        """Change any of the arguments that `with_path` was given. The acting stays in place."""
        return replace(self, paths=self._edited(self.paths, index, changes))

    @checked
    def without_path(self, index: int) -> "Take":
        """Remove a path, with all that starts on it or on the link after it. The rest stays put."""
        index = _checked(self.paths, index)
        paths, gone, last = list(self.paths), self.paths[index], max(index - 1, 0)
        if index + 1 < len(paths):
            after = detached(self.paths, index + 1, measure(self.rig).size)
            paths[index + 1] = replace(
                after,
                join="separate" if index and gone.join == "separate" else after.join,
                jumps=tuple(jump for jump in after.jumps if jump.at >= 0),
                gaits=force_gait(after, None, -1, 0),
            )

        def kept(place: Place) -> Place | None:
            if place.goes_with(index):
                return None
            return replace(place, path=place.path - (place.path > index))

        end = Place(last, float(paths[last].recording.times[-1]))
        looks = tuple(
            replace(look, end=end) if look.end.goes_with(index) else look for look in self.looks
        )
        take = _evolved(self, looks=looks, paths=(*paths[:index], *paths[index + 1 :]))
        return take._with_places(kept)

    @checked
    def with_ends(
        self, *, starts_moving: bool | None = None, ends_moving: bool | None = None
    ) -> "Take":
        """Open or close the take in mid-stride, or standing. What is not given stays as it is."""
        changes = {"starts_moving": starts_moving, "ends_moving": ends_moving}
        return _evolved(
            self, **{k: bool(value) for k, value in changes.items() if value is not None}
        )

    @checked
    def with_jump(
        self, at: float | Place, height: float = 0.25, length: float | None = None
    ) -> "Take":
        """Add a jump to the path that `at` is on. Where the animal stands, it jumps on the spot."""
        take, place = self, self._place(at)
        if place.stay is not None and not length:
            place, move = self._timeline().parted_at(place)
            take, length = self._with_places(move), 0.0
        jumps = (*self._path_of(place).jumps, Jump(place.time, height, length))
        return take.edit_path(place.path, jumps=jumps)

    @checked
    def with_gait(self, gait: str | None, start: float | Place, end: float | Place) -> "Take":
        """Force a gait from one place to another, across any joins. None leaves it to the speed."""
        near, far, paths = self._place(start), self._place(end), list(self.paths)
        self._check_order("A forced gait", near, far)
        for index in range(near.path, far.path + 1):
            path = paths[index]
            first = near.time if index == near.path else LINK_START * (path.join != "separate")
            last = far.time if index == far.path else float(path.recording.times[-1])
            paths[index] = replace(path, gaits=force_gait(path, gait, first, last))
        return replace(self, paths=tuple(paths))

    @checked
    def with_action(self, name: str, at: float | Place, duration: float | None = None) -> "Take":
        """Sit, eat, attack and so on. A moving animal stops first, unless it is to pant.

        Unless it is given a `duration`, an action lasts as long as is usual for this animal.
        """
        self._check_action(name)
        duration = duration_for(self.rig, name) if duration is None else duration
        place = self._place(at, duration if name in ON_THE_MOVE else None)
        return _evolved(self, actions=(*self.actions, Action(name, place, duration)))

    @checked
    def with_pause(self, at: float | Place, duration: float = 2.0) -> "Take":
        """Stop, and stand for a time. A pause is kept among the `actions`."""
        return self.with_action(PAUSING, at, duration)

    @checked
    def edit_action(self, index: int, **changes: Any) -> "Take":
        if isinstance(name := changes.get("name"), str):
            self._check_action(name)
        return replace(self, actions=self._edited(self.actions, index, changes))

    @checked
    def without_action(self, index: int) -> "Take":
        return replace(self, actions=_without(self.actions, index))

    @checked
    def with_mark(self, at: float | Place, time: float) -> "Take":
        """Be at a place `time` seconds into the take. The speeds since the last mark adjust."""
        return _evolved(self, marks=(*self.marks, Mark(self._place(at), time)))

    @checked
    def edit_mark(self, index: int, **changes: Any) -> "Take":
        return replace(self, marks=self._edited(self.marks, index, changes))

    @checked
    def without_mark(self, index: int) -> "Take":
        return replace(self, marks=_without(self.marks, index))

    @checked
    def with_look(self, target: Target, start: float | Place, end: float | Place) -> "Take":
        """Look at a point (x, y, z), at "bird" or "post", or at a block by its number."""
        look = self._look(Look(target, Place(), Place()), start, end)
        return self._adding(_stays([look.start, look.end]), looks=(*self.looks, look))

    @checked
    def edit_look(self, index: int, **changes: Any) -> "Take":
        index, rest = _checked(self.looks, index), dict(changes)
        old = self.looks[index]
        start, end = rest.pop("start", old.start), rest.pop("end", old.end)
        look = self._look(self._edited((old,), 0, rest)[0], start, end)
        return replace(self, looks=(*self.looks[:index], look, *self.looks[index + 1 :]))

    @checked
    def without_look(self, index: int) -> "Take":
        return replace(self, looks=_without(self.looks, index))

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
        names, numbers, stays = self._index
        if name is None:
            stem = " ".join(str(part) for part in (tool, leg, joint) if part)[:190]
            for number in count(numbers.get(stem, 1)):
                if (name := stem if number == 1 else f"{stem} {number}") not in names:
                    numbers = numbers | {stem: number}
                    break
        layer = Layer(str(name), tool, leg=leg, joint=joint)
        check_layer_count(len(names) + 1)
        self._check_layer(layer, names)
        index = _Index(names | {layer.name: len(names)}, numbers, stays)
        take = _evolved(self, layers=(*self.layers, layer), _index=index)
        return take if recording is None else take.with_clip(-1, recording, at=at, **clip)

    @checked
    def edit_layer(self, layer: int | str, **changes: Any) -> "Take":
        """Change fields of a layer, which is given by its index or its name."""
        if changes.keys() & {"tool", "joint"}:
            changes = {"role": None, **changes}
        return replace(self, layers=self._edited(self.layers, self._layer_index(layer), changes))

    @checked
    def without_layer(self, layer: int | str) -> "Take":
        return replace(self, layers=_without(self.layers, self._layer_index(layer)))

    @checked
    def with_clip(
        self, layer: int | str, recording: Recording, *, at: float | Place = 0.0, **clip: Any
    ) -> "Take":
        index, layers = self._layer_index(layer), list(self.layers)
        (added,) = self._edited((Clip(recording),), 0, {"at": at, **clip})
        layers[index] = _evolved(layers[index], clips=(*layers[index].clips, added))
        return self._adding(_stays([added.at]), layers=tuple(layers))

    @checked
    def edit_clip(self, layer: int | str, index: int = -1, **changes: Any) -> "Take":
        """Move (`at`), trim, retime (`speed`), loop, smooth or exaggerate (`gain`) a clip."""
        return self.edit_layer(layer, clips=self._edited(self._clips(layer), index, changes))

    @checked
    def without_clip(self, layer: int | str, index: int = -1) -> "Take":
        return self.edit_layer(layer, clips=_without(self._clips(layer), index))

    @checked
    def place_at(self, seconds: float) -> Place:
        """Where the animal is at a time in the take."""
        return self._place(seconds)

    @checked
    def place_near(self, x: float, z: float) -> Place:
        """The first place at which the route comes nearest to a point of the ground, in metres."""
        if not math.isfinite(x + z):
            raise PurrformError(f"A point needs finite numbers of metres, not {x!r} and {z!r}.")
        return self._timeline().place_near(x, z)

    @checked
    def time_of(self, place: Place) -> float:
        """The time in the take at which a place is reached."""
        return self._timeline().time_of(self._place(place))

    def _stranded(self) -> list[Place]:
        """The places on links that are gone, since a join has become a cut."""
        places = [Place(n, jump.at) for n, path in enumerate(self.paths) for jump in path.jumps]
        places += [clip.at for layer in self.layers for clip in layer.clips]
        places += [*(each.at for each in self.actions), *(mark.at for mark in self.marks)]
        places += [look.start for look in self.looks]
        cuts = {0, *(n for n, path in enumerate(self.paths) if path.join == "separate")}
        return [place for place in places if place.time < 0 and place.path in cuts]

    def _timeline(self) -> Timeline:
        setting = Setting(self.rig, self.stage, self.paths, self.starts_moving, self.ends_moving)
        placed = self.actions, self._index.stays, self.marks
        self._timing.latest = latest = schedule(setting, *placed, self._timing.latest)
        return latest.timeline

    def _place(self, at: float | Place, lasting: float | None = None) -> Place:
        if isinstance(at, Place):
            self._check_place(at)
            return at
        require_within("A time in the take, in seconds,", at, 0, LONGEST)
        return self._timeline().place_at(at, lasting)

    def _with_places(self, move: Callable[[Place], Place | None]) -> "Take":
        """Move the place of every action, clip, mark and look; or remove what is given none."""

        def moved(items: Iterable[Any]) -> tuple[Any, ...]:
            return tuple(replace(each, at=at) for each in items if (at := move(each.at)))

        ends = ((look, move(look.start), move(look.end)) for look in self.looks)
        return replace(
            self,
            actions=moved(self.actions),
            layers=tuple(replace(layer, clips=moved(layer.clips)) for layer in self.layers),
            marks=moved(self.marks),
            looks=tuple(replace(look, start=a, end=b) for look, a, b in ends if a and b),
        )

    def _adding(self, stays: tuple[Place, ...], **changes: Any) -> "Take":
        return _evolved(
            self, _index=self._index._replace(stays=self._index.stays + stays), **changes
        )

    def _look(self, look: Look, start: float | Place, end: float | Place) -> Look:
        near, far = self._place(start), self._place(end)
        self._check_order("A look", near, far)
        if not isinstance(end, Place):  # one that lies within a stand keeps the animal there
            is_within = near.stay is not None and (near.path, near.time) == (far.path, far.time)
            far = self._place(end, 0.0) if is_within else far
        return replace(look, start=near, end=far)

    def _path_of(self, place: Place) -> Path:
        return self.paths[_checked(self.paths, place.path)]

    def _check_order(self, what: str, start: Place, end: Place) -> None:
        first, last = self.time_of(start), self.time_of(end)
        if first >= last:
            raise PurrformError(f"{what} from {first:g} to {last:g} s must end after it starts.")

    def _check_place(self, place: Place) -> None:
        if place.path >= max(len(self.paths), 1):
            raise PurrformError(
                f"Something is placed on path {place.path}, but paths are numbered from 0 "
                f"and the take has {len(self.paths)}."
            )

    def _check_action(self, name: str) -> None:
        require_known("action", name, (*names_for(self.rig), PAUSING))

    def _check_gaits(self, path: Path) -> None:
        for span in path.gaits:
            require_known("gait", span.gait, species_of(self.rig).gaits)

    def _check_layer(self, layer: Layer, names: dict[str, int]) -> None:
        subject_of(layer, self.rig)
        if layer.name in names:
            raise PurrformError(f"Two layers are called {layer.name!r}. Rename one.")

    def _layer_index(self, layer: int | str) -> int:
        if isinstance(layer, str):
            if layer not in self._index.layers:
                require_known("layer", layer, self._index.layers)
            return self._index.layers[layer]
        return _checked(self.layers, layer)

    def _clips(self, layer: int | str) -> tuple[Clip, ...]:
        return self.layers[self._layer_index(layer)].clips

    def _edited(
        self, items: tuple[Item, ...], index: int, changes: dict[str, Any]
    ) -> tuple[Item, ...]:
        index, changes = _checked(items, index), dict(changes)
        old: Any = items[index]
        for name in changes:
            require_known("setting", name, [each.name for each in fields(old)])
        if "style" in changes:
            changes["style"] = style_of(changes["style"])
        at = changes.pop("at", None) if changes.get("at") is not None else None
        new: Any = replace(old, **changes)
        is_acted = isinstance(new, Clip) or (isinstance(new, Action) and new.name in ON_THE_MOVE)
        if at is not None:
            new = replace(new, at=self._place(at, new.duration if is_acted else None))
        elif is_acted and self.paths and new.at.stay is not None and new.duration != old.duration:
            new = replace(new, at=self._timeline().held_for(new.at, new.duration))
        return (*items[:index], new, *items[index + 1 :])


def _evolved(value: Value, **changes: Any) -> Value:
    """As `replace`, for changes that have been checked: it does not check all the rest again."""
    other = copy(value)
    vars(other).update(changes)
    return other


def _stays(places: Iterable[Place]) -> tuple[Place, ...]:
    return tuple(place for place in places if place.stay)


def _checked(items: tuple[Item, ...], index: int) -> int:
    if not -len(items) <= index < len(items):
        raise PurrformError(f"There is no number {index} among {len(items)}; they count from 0.")
    return index % len(items)


def _without(items: tuple[Item, ...], index: int) -> tuple[Item, ...]:
    index = _checked(items, index)
    return (*items[:index], *items[index + 1 :])
