"""Put what a stroke has acted into a take: as new clips, or as a retake of the last attempt."""

from collections.abc import Sequence
from dataclasses import replace

from purrform.layers.clips import Clip, Layer
from purrform.studio.identities import Edited
from purrform.studio.messages.requests import ActStroke
from purrform.studio.staging import Staged
from purrform.take.document import Take
from purrform.wand.recording import Recording

_TOUCHING = 0.02  # seconds by which two clips may overlap, and still share a layer


def laps(staged: Staged, recording: Recording, spec: ActStroke) -> list[Clip]:
    """The recording as a clip; or as two, if the take went back to its start meanwhile."""
    clip = Clip(recording, staged.place_at(spec.start), speed=1 / spec.rate)
    if spec.until is None or not spec.start < spec.until < spec.start + clip.duration:
        return [clip]
    turn = (spec.until - spec.start) / spec.rate
    end = min(spec.until / spec.rate, clip.span[1])
    first = replace(clip, trim=(0.0, turn))
    if not (spec.wraps and end > turn):
        return [first]
    return [first, replace(clip, at=staged.place_at(0.0), trim=(turn, end))]


def with_acting(
    staged: Staged, layer: Layer, recording: Recording, spec: ActStroke, *, finished: bool
) -> Edited:
    """`layer` is the one to add, if the take has none that suits."""
    take, clips = staged.take, laps(staged, recording, spec)
    attempt = last_attempt(staged, spec)
    if attempt is None:
        return Edited(_added(staged, layer, clips))
    index, old = attempt
    owner = take.layers[index]
    if not finished:
        # Nobody has chosen between the two yet, and after a crash there is no Undo.
        name = f"{owner.name[:180]} (unfinished)"
        return Edited(_with_layer(take, replace(layer, name=name, clips=tuple(clips), mute=True)))
    first, *others = old
    kept = [
        clips[0] if n == first else each for n, each in enumerate(owner.clips) if n not in others
    ]
    ids = staged.ids.owned[staged.ids.layers[index]]
    return Edited(take.edit_layer(index, clips=[*kept, *clips[1:]]), [ids[n] for n in others])


def last_attempt(staged: Staged, spec: ActStroke) -> tuple[int, list[int]] | None:
    """The index of the layer that a retake goes into, and those of the clips that it replaces."""
    if spec.replaces is None or spec.replaces not in staged.ids.all():
        return None
    layer, index = staged.ids.clip(spec.replaces)
    clips = staged.take.layers[layer].clips

    def runs_on_into(late: Clip, early: Clip) -> bool:
        """Whether they are the two laps of one recording."""
        follows = late.recording is early.recording and late.span[1] <= early.span[0]
        return follows and staged.time_of(early.at) < staged.time_of(late.at)

    own = clips[index]
    laps = (n for n, each in enumerate(clips) if runs_on_into(own, each) or runs_on_into(each, own))
    return layer, [index, *laps]


def without_last_attempt(staged: Staged, spec: ActStroke) -> Take:
    """The take that a retake is acted over."""
    if (attempt := last_attempt(staged, spec)) is None:
        return staged.take
    layer, old = attempt
    clips = staged.take.layers[layer].clips
    return staged.take.edit_layer(layer, clips=[c for n, c in enumerate(clips) if n not in old])


def _added(staged: Staged, layer: Layer, clips: Sequence[Clip]) -> Take:
    """Put them in a like layer that is free just then, or else in a new one."""
    take = staged.take
    soloing = any(each.solo for each in take.layers)

    def overlap(old: Clip, new: Clip) -> bool:
        lead = staged.time_of(new.at) - staged.time_of(old.at)
        return _TOUCHING - new.duration < lead and (old.hold or lead < old.duration - _TOUCHING)

    for index, each in enumerate(take.layers):
        alike = (each.tool, each.leg, each.joint) == (layer.tool, layer.leg, layer.joint)
        heard = each.weight == 1 and not each.mute and each.solo == soloing
        if alike and heard and not any(overlap(old, new) for old in each.clips for new in clips):
            return take.edit_layer(index, clips=(*each.clips, *clips))
    return _with_layer(take, replace(layer, clips=tuple(clips), solo=soloing))


def _with_layer(take: Take, layer: Layer) -> Take:
    used = {each.name for each in take.layers}
    names = (layer.name, *(f"{layer.name} {number}" for number in range(2, len(used) + 2)))
    name = next(name for name in names if name not in used)
    return replace(take, layers=(*take.layers, replace(layer, name=name)))
