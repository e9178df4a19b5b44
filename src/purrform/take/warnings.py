"""Tell the user where the animal could not do just what was asked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate

import numpy as np
from scipy import ndimage

from purrform.actions.catalogue import instead_of
from purrform.body.bulk import bulk_of
from purrform.body.model import BodyModel
from purrform.errors import PurrformError, listed
from purrform.geometry.curves import arc_length, resample
from purrform.layers.clips import LATEST_END, LONGEST, Place
from purrform.locomotion.chunks import NODE, TICK
from purrform.locomotion.trajectory.jump_arc import JumpArc, highest_edge, rises
from purrform.locomotion.trajectory.requests import PAUSING
from purrform.locomotion.trajectory.stops import SETTLE
from purrform.species.schema import TOP_SPEED
from purrform.take.courses import Stroke
from purrform.take.paths import Mark, Path
from purrform.take.timeline import Segment, Timeline

_LISTED = 4  # times that one note gives, and notes of one kind
_NOWHERE = 0.1  # hip heights: a shorter line is reported as going nowhere
_MOVED = 0.75  # hip heights from its place, beyond which a jump or a stop is reported
_UNLIKE = 0.15  # the share by which a jump may differ from the size that was asked for
_HILL, _HILL_SPAN = 0.35, 1.0  # metres: the least rise of a hill in a curve, which lasts so far
_GESTURE = 2.0  # seconds either side of a jump, in which a curve's height shows no hill
_LATE = 3.0  # time units by which an action may wait for another
_MISSED = 0.03  # seconds by which a mark may be missed

Note = tuple[str, str]  # its kind, as a plural, and its text


def refuse_endless(paths: Sequence[Path], body: BodyModel) -> None:
    """Refuse, before any work, paths that could not be travelled within the limit."""
    seconds = distance = 0.0
    for path in paths:
        times, plan = path.recording.times, path.recording.positions[:, ::2]
        # Ten samples a second leave out a tracker's jitter; few samples are all kept.
        if len(times) > 1000:
            plan = resample(np.linspace(0, times[-1], max(1000, int(10 * times[-1]))), times, plan)
        seconds += min(float(times[-1]) / path.speed, 1e12)
        distance += arc_length(plan)[-1]
    if seconds > LATEST_END:
        raise _too_long(f"lasts {seconds / 60:,.1f} minutes", "Use less of it, or raise --speed")
    if not distance <= LONGEST * TOP_SPEED * body.size / body.time_scale:
        raise _too_long(
            f"is {distance / 1000:,.0f} km long, too far to gallop in time",
            "If its units are not metres, set --scale",
        )


def refuse_overrun(seconds: float) -> None:
    if seconds > LATEST_END:
        raise PurrformError(
            f"A clip ends {seconds / 60:,.1f} minutes into the take, and the limit for a take is "
            "one hour. Move it earlier, or trim it."
        )


def _too_long(cause: str, remedy: str) -> PurrformError:
    return PurrformError(f"The path {cause}, and the limit for a take is one hour. {remedy}.")


def refuse_impossible(timeline: Timeline) -> None:
    body, last = timeline.body, timeline.courses[-1]
    shown = last.end if last.runs_out else last.timing.seams[-1] * TICK
    seconds = timeline.durations.sum() + (shown - last.origin) * body.time_scale
    if seconds > LATEST_END:
        raise _too_long(
            f"takes {seconds / 60:,.1f} minutes at speeds that the animal can manage",
            "Use less of it, or set a smaller --scale",
        )


def review(timeline: Timeline, marks: Sequence[Mark], moving: tuple[bool, bool]) -> list[str]:
    """Notes on a take's route. `moving` says whether it should open so, and close so."""
    notes = [
        note
        for segment in timeline.segments
        for stroke in segment.timed.course.strokes.values()
        for note in stroke.path.recording.notes
    ]
    kinds: dict[str, list[str]] = defaultdict(list)
    for segment in timeline.segments:
        notes += _on_obstacles(segment, timeline.body)
        notes += _on_speed(segment, timeline.body)
        found = (
            _on_jumps(segment, timeline.body),
            _on_stops(segment, timeline),
            _on_gaits(segment),
        )
        for kind, text in (note for each in found for note in each):
            kinds[kind].append(text)
    notes += _on_repertoire(timeline)
    notes += _on_hills(timeline)
    kinds["marks"] += _on_marks(timeline, marks)
    return notes + few(kinds) + list(_on_ends(timeline, *moving))


def few(kinds: dict[str, list[str]]) -> list[str]:
    """The first notes of each kind, and a count of the rest."""
    notes = []
    for kind, texts in kinds.items():
        notes += texts[:_LISTED]
        if len(texts) > _LISTED:
            notes.append(f"There are {len(texts) - _LISTED:,} more notes like that on {kind}.")
    return notes


def _when(segment: Segment, wand_times: Sequence[float]) -> str:
    return listed([f"{segment.passing(time):.1f} s" for time in wand_times], _LISTED)


def _on_obstacles(segment: Segment, body: BodyModel) -> Iterator[str]:
    routing, ability = segment.timed.routing, body.species.jump
    if routing.detours:
        yield f"Went round something in the path's way at {_when(segment, routing.detours)}."
    if routing.dead_ends:
        # The animal stands short of the place, so the time that matters is when it gets there.
        stands = [segment.timed.timing.stand_for(time) for time in routing.dead_ends]
        times = [
            segment.seconds(stand.arrive) if stand else segment.passing(time)
            for stand, time in zip(stands, routing.dead_ends, strict=True)
        ]
        yield (
            f"The animal stops at {listed([f'{time:.1f} s' for time in times], _LISTED)}, where "
            "its path is blocked and there is no way round nearby. It can "
            f"{'jump' if ability.rise else 'step over'} an edge of up to "
            f"{highest_edge(ability) * body.size:.2f} m, and needs a gap "
            f"{2 * bulk_of(body).side * body.size:.2f} m wide and "
            f"{bulk_of(body).least * body.size:.2f} m high."
        )


def _on_hills(timeline: Timeline) -> Iterator[str]:
    if not timeline.terrain.is_flat:
        return
    strokes = (each for timed in timeline.courses for each in timed.course.strokes.values())
    if (climb := max(map(_climb, strokes))) > _HILL:
        yield (
            f"The curve's height changes by {climb:.1f} m along its way, but the stage is flat, so "
            "the animal stays on the floor. To give it a ground to climb, set --stage."
        )


def _climb(stroke: Stroke) -> float:
    """The metres that a curve's height ranges over, leaving out gestures and brief changes."""
    times, positions = stroke.path.recording.times, stroke.path.recording.positions
    if np.ptp(positions[:, 1]) <= _HILL:
        return 0.0
    kept = np.ones(len(times), bool)
    for jump in stroke.jumps:
        kept[slice(*times.searchsorted([jump.at - _GESTURE, jump.at + _GESTURE]))] = False
    along = arc_length(positions[:, ::2])[kept]
    if not len(along) or np.ptp(along) < 2 * _HILL_SPAN:
        return 0.0
    places = np.arange(along[0], along[-1], _HILL_SPAN / 10)
    heights = np.interp(places, along, positions[kept, 1])
    return float(np.ptp(ndimage.median_filter(heights, 11, mode="mirror")))


def _on_speed(segment: Segment, body: BodyModel) -> Iterator[str]:
    timed = segment.timed
    if timed.routing.pacing.line.length < _NOWHERE and not timed.routing.dead_ends:
        yield "The path goes nowhere, so the animal stands. If it should not, set --scale."
    first, last = timed.routing.shown
    delays = [each for c in timed.timing.chunks for each in c.delays if first <= each[0] <= last]
    if delays:
        times, lost = zip(*delays, strict=True)
        yield (
            f"Slowed down at {_when(segment, times)}, where the path is too fast, turns too "
            f"sharply or jumps too often for the animal. "
            f"That adds {sum(lost) * body.time_scale:.1f} s."
        )


def _on_repertoire(timeline: Timeline) -> Iterator[str]:
    """One note for each thing that was asked of an animal whose kind never does it."""
    species, asked = timeline.body.species, defaultdict[str, list[float]](list)
    lacking = defaultdict[str, list[float]](list)
    for segment in timeline.segments:
        for jump in segment.timed.routing.jumps:
            asked["jump"].append(segment.passing(jump.request.time))
        for request in segment.timed.requests:
            if request.name not in (None, PAUSING) and not request.clip:
                kept = asked if request.is_built_in else lacking
                kept[str(request.name)].append(timeline.action_spans[request.number][0])

    def when(times: list[float]) -> str:
        return listed([f"{time:.1f} s" for time in sorted(times)], _LISTED)

    for name, times in asked.items():
        instead = instead_of(species.actions, name)
        if name == "jump" and not species.jump.rise:
            instead = "never jumps, so it carries on along the ground"
        if instead:
            animal = f"this animal ({species.name})"
            yield f"A {name} is asked for at {when(times)}, but {animal} {instead}."
    for name, times in lacking.items():
        yield (
            f"This animal has no action called {name!r}, so it stands at {when(times)}. "
            "Give it the clips of the model that has that one."
        )


def _on_jumps(segment: Segment, body: BodyModel) -> Iterator[Note]:
    timed, size, limits = segment.timed, body.size, rises(body.species.jump)
    if not body.species.jump.rise:
        return
    line, used = timed.routing.pacing.line, set[JumpArc]()
    dropped, lowered, raised = [], [], []
    for asked in timed.routing.jumps:
        request, arc = asked.request, asked.arc
        if arc is None:
            dropped.append(request.time)
            continue
        placed = f"The jump placed at {segment.passing(request.time):.1f} s"
        made = f"{segment.seconds(sum(timed.flight(arc)) / 2):.1f} s"
        off = (arc.start + arc.end) / 2 - line.reached(request.time)
        is_hop = line.idle[int(arc.middle / NODE)]
        if arc in used:
            yield "jumps", f"{placed} is one with another, at {made}: both cross the same edge."
        elif not is_hop and abs(off) > (_MOVED if arc.edge is None else (arc.end - arc.start) / 2):
            why = "where there is room" if arc.edge is None else "across the edge there"
            yield "jumps", f"{placed} is made at {made}, {_way(off * size)}, {why}."
        elif request.length and abs((arc.end - arc.start) / request.length - 1) > _UNLIKE:
            covers, wanted = (arc.end - arc.start) * size, request.length * size
            why = "its height, the animal's speed and the room there"
            yield (
                "jumps",
                (
                    f"The jump at {made} covers {covers:.2f} m, not the {wanted:.2f} m asked "
                    f"for. That is the nearest that {why} allow."
                ),
            )
        used.add(arc)
        if arc.lowered:
            rise = (min(request.rise, limits[1]) - arc.lowered) * size
            yield "jumps", f"{placed} is lowered to {rise:.2f} m, to pass under something."
        elif request.rise > limits[1]:
            lowered.append(request.time)
        is_typed = asked.jump in timed.course.strokes[asked.path].path.jumps
        if is_typed and request.rise < (1 - _UNLIKE) * limits[0]:
            raised.append(request.time)
    if dropped:
        yield (
            "jumps that are left out",
            (
                f"Left out the jump at {_when(segment, dropped)}: "
                "a jump needs a straight stretch of path, clear of stops, other jumps and "
                "anything low overhead."
            ),
        )
    for times, verb, rise, limit in (
        (lowered, "Lowered", 1, "most"),
        (raised, "Raised", 0, "least"),
    ):
        if times:
            yield (
                "heights of jumps",
                (
                    f"{verb} the jump at {_when(segment, times)} to {limits[rise] * size:.2f} m, "
                    f"the {limit} that the animal can manage."
                ),
            )


def _way(metres: float) -> str:
    return f"{abs(metres):.2f} m {'further on' if metres > 0 else 'sooner'}"


def _on_stops(segment: Segment, timeline: Timeline) -> Iterator[Note]:
    timed, body = segment.timed, timeline.body
    line = timed.routing.pacing.line
    stops = [(each.name, timed.wand_of(each.at)) for each in timed.requests if each.at.stay]
    stops += [(PAUSING, time) for time in timed.routing.pauses.tolist()]
    for request in timed.requests:
        if request.name is None:
            continue
        if not request.is_overlay:
            stops.append((request.name, timed.wand_of(request.at)))
        due, start = timeline.time_of(request.at), timeline.action_spans[request.number][0]
        stand = timed.timing.stand_for(timed.wand_of(request.at))
        settled = segment.seconds(stand.arrive + SETTLE) if stand else due
        if start > max(due, settled) + _LATE * body.time_scale + request.blends[0]:
            yield (
                "actions that wait",
                (
                    f"The {request.name} placed at {due:.1f} s starts at {start:.1f} s, once what "
                    "comes before it is over."
                ),
            )
    for name, wand in stops if timed.routing.jump_arcs else ():
        if stand := timed.timing.stand_for(wand):
            own = min(int(line.times.searchsorted(wand)), len(line.times) - 1)
            off = float(np.hypot(*(line.points[stand.node] - line.points[own])))
            if off > _MOVED:
                yield (
                    "stops",
                    (
                        f"The {name or 'stand'} placed at {segment.passing(wand):.1f} s is made at "
                        f"{segment.seconds(stand.arrive):.1f} s, "
                        f"{_way(np.sign(stand.node - own) * off * body.size)}, clear of a jump."
                    ),
                )


def _on_gaits(segment: Segment) -> Iterator[Note]:
    timed = segment.timed
    for number, stroke in timed.course.strokes.items():

        def seconds(time: float, path: int = number) -> str:
            return f"{segment.passing(timed.wand_of(Place(path, min(time, LONGEST)))):.1f}"

        length, spans = float(stroke.path.recording.times[-1]), []
        for span in stroke.path.gaits:
            if stroke.of(span.start) < stroke.of(span.end):
                spans.append(span)
            elif span.start >= 0:
                yield (
                    "forced gaits",
                    (
                        f"The {span.gait} forced from {span.start:g} to {span.end:g} s of a path's "
                        f"recording does not play: that recording lasts {length:.2f} s."
                    ),
                )
        spans_in_order = sorted(spans, key=lambda span: span.start)
        longest = accumulate(spans_in_order, partial(max, key=lambda span: span.end))
        for first, second in zip(longest, spans_in_order[1:], strict=False):
            if second.start < min(first.end, length) and first.gait != second.gait:
                winner = max(first, second, key=spans.index)
                yield (
                    "forced gaits",
                    (
                        f"Both {first.gait} and {second.gait} are forced from "
                        f"{seconds(second.start)} "
                        f"to {seconds(min(first.end, second.end))} s. The {winner.gait} plays."
                    ),
                )


def _on_marks(timeline: Timeline, marks: Sequence[Mark]) -> Iterator[str]:
    for mark in marks:
        reached = timeline.time_of(mark.at)
        if abs(reached - mark.time) > _MISSED:
            limit, rounded = ("earliest", np.ceil) if reached > mark.time else ("latest", np.floor)
            yield (
                f"The mark at {mark.time:.2f} s is out of reach. The {limit} that the animal can "
                f"be there is {rounded(reached * 100) / 100:.2f} s."
            )


def _on_ends(timeline: Timeline, starts_moving: bool, ends_moving: bool) -> Iterator[str]:
    first, last = timeline.courses[0], timeline.courses[-1]
    for verb, end, fails in (
        ("starts", "start", starts_moving and not first.origin),
        ("ends", "end", ends_moving and not last.runs_out),
    ):
        if fails:
            yield (
                f"The take {verb} standing, not moving: the animal has a pause, an action or some "
                f"acting at the path's {end}, or nowhere to go."
            )
