"""What is placed keeps its spot and its order, or a note says what happens instead."""

from dataclasses import replace

import numpy as np
import pytest
from measures import Measured
from places import NOD, along_z, middle, noted, passing, spans, stands, walk, where
from purrs import unzipped, with_value, zipped

import purrform
from purrform import Block, ForcedGait, Jump, Place, PurrformError, Stage, Take, plan
from purrform import curve_from_points as curve
from purrform.studio.drawn_path import swatting_place
from purrform.take import edits


def linked():
    """Two strokes along z, with a link of 3 m between them."""
    return walk(3, 1.0).with_path(along_z([0, 3], [6, 9]))


@pytest.mark.parametrize("speed", [0.5, 1, 3])
def test_an_animal_sent_onto_a_seat_jumps_and_then_waits(speed):
    take = Take(stage=Stage([Block(0, 4, 0.9, 2, 0.42)]))
    played = plan(take.with_path(along_z([0, 4, 14], [0, 4, 4]), speed=speed))
    (jump,) = spans(played, "jump")
    assert jump.end < 4 / speed + 1.5
    assert played.duration > 13 / speed
    assert played.track(9 / speed)[0][0] == pytest.approx([0, 0.42, 4], abs=0.05)


@pytest.mark.parametrize("width", [0.5, 0.9, 1.5])
@pytest.mark.parametrize("drawn", [True, False])
def test_a_wait_on_a_seat_comes_between_jumping_up_and_down(width, drawn):
    take = Take(stage=Stage([Block(0, 4, width, 2, 0.42)]))
    if drawn:
        take = take.with_path(along_z([0, 4, 9, 13], [0, 4, 4, 8]))
    else:
        take = take.with_path(along_z([0, 8], [0, 8]))
        take = take.with_pause(take.place_near(0, 4), 5)
    played = plan(take)
    (up, down), (wait,) = spans(played, "jump"), stands(played, 3)
    assert up.end < wait.end < down.end
    assert played.track(wait.start + 2)[0][0] == pytest.approx([0, 0.42, 4], abs=0.12)
    assert Measured(played).faults() == {}


@pytest.mark.parametrize("gap", [0.0, 0.25, 0.6])
@pytest.mark.parametrize("second", [True, False])
def test_a_pause_beside_a_join_is_kept(gap, second):
    if second:
        times = np.array([0, 0.75 * (gap > 0) + 1e-3, 10.75, 13.25])
        take = walk(2, 0.5).with_path(along_z(times, [1, 1 + gap, 1 + gap, 3.25]))
    else:
        take = Take().with_path(along_z([0, 2, 12, 12.7], [0, 1 + gap, 1 + gap, 1 + 2 * gap]))
        take = take.with_path(along_z([0, 3], [1 + 2 * gap, 4]))
    played = plan(take)
    (pause,) = stands(played)
    assert 9 < pause.end - pause.start < 11
    assert middle(played, pause) == pytest.approx([0, 1 + gap], abs=0.06)


def test_a_hand_that_only_lingers_at_a_join_causes_no_stop():
    take = Take().with_path(along_z([0, 3, 3.8], [0, 2, 2]))
    assert not stands(plan(take.with_path(along_z([0, 0.8, 3.8], [2, 2, 4]))))


@pytest.mark.parametrize(("speed", "height"), [(4, None), (1, 1.2), (2, 0.6)])
def test_a_short_pause_outlasts_a_new_speed_and_a_larger_animal(speed, height):
    take = Take(purrform.load_rig(height=height))
    played = plan(take.with_path(along_z([0, 4, 4.8, 9], [0, 3, 3, 6]), speed=speed))
    (pause,) = stands(played)
    assert middle(played, pause) == pytest.approx([0, 3], abs=0.4 * take.rig.hip_height)


@pytest.mark.parametrize("way", [(1.5, 0), (-1.5, 0.5), (0.3, -1.5)])
def test_a_swat_at_a_paths_end_plays_as_before_once_the_path_is_continued(way):
    take = Take(stage=Stage(post=purrform.Post(0, 3, heading=np.pi)))
    perch = take.stage.post.perch(take.stage)
    end = swatting_place(take.rig, perch, np.array([0.0, 0, 1]), "LF")
    take = take.with_path(curve([0, 3], [end - (0, 0, 1.5), end]))
    before = plan(take)
    paw = before.pose(before.duration).world()[0][0, take.rig.anatomy.legs[1].toes]
    sweep = (perch - paw) * 0.4 / (1.5 * take.rig.hip_height)
    swat = curve([0, 0.5, 1], [0 * sweep, sweep, sweep + np.array([0, 0, 0.1])])
    take = take.with_layer("leg-ik-global", swat, leg="LF", at=before.duration)
    before = plan(take)
    after = plan(take.with_path(curve([0, 3], [end, end + np.array([way[0], 0, way[1]])])))

    ((hit, *_), (again, *_)) = before.hits(), after.hits()
    assert (again.part, again.time) == ("LF", pytest.approx(hit.time, abs=0.02))
    assert after.track(hit.time)[1] == pytest.approx(before.track(hit.time)[1], abs=0.01)
    assert where(after, after.duration) == pytest.approx(end[::2] + way, abs=0.05)
    assert Measured(after, before.duration).faults() == {}


@pytest.mark.parametrize("speed", [0.5, 4])
@pytest.mark.parametrize("stored_in", [None, 3])
def test_acting_in_a_pause_stays_there_at_any_speed(speed, stored_in, tmp_path):
    take = Take().with_path(along_z([0, 3, 10, 14], [0, 2, 2, 5]))
    if stored_in:
        take = take.with_layer("head-aim", NOD, at=Place(0, 3.0, 1.0))
        take = take.with_layer("spine", NOD, at=Place(0, 3.0, 4.5), loops=2)
        purrform.save(take, tmp_path / "a.purr")
        files = with_value(unzipped(tmp_path / "a.purr"), ["format"], stored_in)
        starts = [take.time_of(layer.clips[0].at) for layer in take.layers]
        take = purrform.load(zipped(tmp_path / "a.purr", files))
        assert [take.time_of(each.clips[0].at) for each in take.layers] == pytest.approx(
            starts, abs=0.4
        )
    else:
        take = take.with_layer("head-aim", NOD, at=4.5).with_layer("spine", NOD, at=8.0, loops=2)
    take = take.edit_path(0, speed=speed)
    played, (first, second) = plan(take), (take.time_of(each.clips[0].at) for each in take.layers)
    assert second - first == pytest.approx(3.5, abs=0.02)
    for seconds in (first, second, second + 1.6):
        assert where(played, seconds) == pytest.approx([0, 2], abs=0.05)


@pytest.mark.parametrize("speed", [0.5, 4])
def test_at_a_pause_on_a_corner_the_animal_stands_as_it_came(speed):
    drawn = curve([0, 3, 8, 11], [(0, 0, 0), (0, 0, 2), (0, 0, 2), (2, 0, 1)])
    played = plan(Take().with_path(drawn, speed=speed))
    (pause,) = stands(played)
    point, heading = played.track((pause.start + pause.end) / 2)
    assert (*point[0], *heading) == pytest.approx((0, 0, 2, 0), abs=0.02)
    assert Measured(played).faults() == {}


@pytest.mark.parametrize("end", [(2, 0, 2), (0, 0, 0)])
def test_the_turn_after_a_pause_takes_its_time_from_the_pause(end):
    turning, straight = (
        plan(Take().with_path(curve([0, 3, 8, 11], [(0, 0, 0), (0, 0, 2), (0, 0, 2), each])))
        for each in (end, (0, 0, 4))
    )
    assert turning.duration == pytest.approx(straight.duration, abs=0.1)


def test_acting_that_only_starts_in_a_stand_does_not_hold_the_animal():
    take = Take().with_path(along_z([0, 3, 10, 14], [0, 2, 2, 5]))
    acted = take.with_layer("tail-wag", NOD, at=9.0, loops=4).edit_path(0, speed=2)
    assert plan(acted).gaits[:-1] == plan(take.edit_path(0, speed=2)).gaits[:-1]
    start = acted.time_of(acted.layers[0].clips[0].at)
    assert where(plan(acted), start) == pytest.approx([0, 2], abs=0.05)


def test_a_clip_at_a_paths_end_is_waited_for_even_when_it_grows():
    take = walk(3).with_layer("head-aim", NOD, at=5.0).edit_clip(0, loops=3)
    take = take.with_path(along_z([0, 3], [1.8, 4])).edit_clip(0, loops=5)
    (stand,) = stands(plan(take))
    assert stand.start < 5.0 < 9.0 < stand.end < 10.0


@pytest.mark.parametrize("z", [2.9, 3.4, 4.5, 5.8, 6.1])
@pytest.mark.parametrize("speed", [1, 2.5])
def test_anything_can_be_placed_on_a_link(z, speed):
    take = linked()
    at = passing(take, 0, z)
    jumping, sitting, acting = (
        each.edit_path(0, speed=speed)
        for each in (
            take.with_jump(at),
            take.with_action("sit", at),
            take.with_layer("head-aim", NOD, at=at),
        )
    )
    for each, name in ((jumping, "jump"), (sitting, "sit")):
        played = plan(each)
        assert middle(played, *spans(played, name)) == pytest.approx([0, z], abs=0.07)
    start = acting.time_of(acting.layers[0].clips[0].at)
    assert where(plan(acting), start) == pytest.approx([0, z], abs=0.03)


def test_a_gait_is_forced_across_a_link():
    take = linked()
    played = plan(take.with_gait("pace", passing(take, 0, 2), passing(take, 0, 7)))
    (pace,) = spans(played, "pace")
    assert [where(played, end)[1] for end in (pace.start, pace.end)] == pytest.approx(
        [2, 7], abs=0.05
    )


def test_a_jump_before_a_first_path_is_refused():
    with pytest.raises(PurrformError, match="outside its path"):
        walk(jumps=[Jump(-0.5)])


@pytest.mark.parametrize("join", ["blend", "extend"])
def test_deleting_a_path_keeps_the_cut_before_it_and_the_path_after_it(join):
    take = walk(3).with_path(along_z([0, 3], [0, 2], x=5), join="separate")
    take = take.with_path(along_z([0, 3], [2, 4], x=5 if join == "blend" else -7), join=join)
    take = take.with_action("lie", take.place_near(5, 1)).with_action("sit", Place(2, 1.5))
    played = plan(take.without_path(1))
    assert len(played.cuts) == 1
    assert not spans(played, "lie")
    assert middle(played, *spans(played, "sit")) == pytest.approx([5, 3], abs=0.03)


def test_a_jump_between_two_pauses_is_made_between_them():
    drawn = along_z([0, 3, 5, 5.6, 7, 8.6, 10.4], [-2, -1, -1, 0, 0, 2.6, 4.8])
    played = plan(Take().with_path(drawn, jumps=[Jump(5.3, 0.25, 1)]))
    (jump,), (first, second) = spans(played, "jump"), stands(played)
    assert first.end <= jump.start < jump.end <= second.start < 7
    assert [middle(played, each)[1] for each in (first, jump, second)] == pytest.approx(
        [-1, -0.5, 0], abs=0.12
    )
    assert noted(played, "not the 1.00 m")


@pytest.mark.parametrize("gap", [-0.7, 0.7])
@pytest.mark.parametrize("speed", [1, 4])
def test_a_sit_beside_a_jump_keeps_its_side_and_its_spot(gap, speed):
    take = walk(10, 1.0, jumps=[Jump(5.0)])
    played = plan(take.with_action("sit", take.place_near(0, 5 + gap)).edit_path(0, speed=speed))
    for name, z in (("sit", 5 + gap), ("jump", 5)):
        assert middle(played, *spans(played, name))[1] == pytest.approx(z, abs=0.15)
    assert Measured(played).faults() == {}


@pytest.mark.parametrize("at", [1.6, 2.0, 2.1, 2.5, 30.0])
def test_a_jump_in_a_stand_is_made_on_the_spot_between_what_is_there(at):
    take = walk(6).with_action("sit", at, 2.0).with_action("lie", at + 2.4, 2.0)
    take = take.with_pause(at + 4.5, 3).with_action("stretch", at + 7.0, 3.0)
    played = plan(take.with_jump(at + 6.0))
    names = [span.name for span in played.gaits if span.name not in ("stand", "walk")]
    assert names == ["sit", "lie", "jump", "stretch"]
    spots = np.array([middle(played, *spans(played, name)) for name in names])
    assert np.ptp(spots, axis=0).max() < 0.03


def test_a_pause_lasts_as_long_as_was_asked():
    played = plan(walk().with_pause(3.0, 2.5))
    (pause,) = stands(played)
    assert pause.end - pause.start == pytest.approx(2.5, abs=0.02)
    assert middle(played, pause) == pytest.approx(where(plan(walk()), 3.0), abs=0.02)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: walk(jumps=[Jump(5, length=8)]), ["covers", "not the 8.00 m"]),
        (lambda: linked().with_pause(5.0).edit_path(1, join="separate"), ["no link leads"]),
        (lambda: walk(jumps=[Jump(5, 0.02)]), ["Raised the jump at 5.5 s"]),
        (lambda: walk(gaits=[ForcedGait("trot", 20, 30)]), ["trot", "does not play", "10.00 s"]),
        (
            lambda: walk(gaits=[ForcedGait("trot", 2, 6), ForcedGait("pace", 4, 8)]),
            ["Both trot and pace", "4.5 to 6.5 s", "pace plays"],
        ),
        (
            lambda: walk().with_action("sleep", 2, 9).with_layer("spine", NOD, at=6.0),
            ["clip at 6.0 s", "sleep"],
        ),
        (lambda: walk(jumps=[Jump(5), Jump(5)]), ["jump placed at 5.", "0.75 m"]),
        (lambda: walk(jumps=[Jump(0.05, 0.25, 0.4)]), ["placed at 0.", "further on"]),
        (
            lambda: replace(
                walk(jumps=[Jump(4.6), Jump(4.7)]), stage=Stage([Block(0, 5, 4, 2, 0.3)])
            ),
            ["same edge"],
        ),
        (
            lambda: walk().with_action("sit", 2, 6).with_action("lie", 3),
            ["lie placed at 3.0 s starts at 8."],
        ),
    ],
)
def test_what_cannot_be_done_is_said(make, words):
    assert noted(plan(make()), *words)


def test_what_can_be_done_gets_no_note():
    take = walk(20, jumps=[Jump(5, 0.25, 0.5)], gaits=[ForcedGait("trot", 8, 99)])
    take = take.with_action("sit", 2, 3).with_action("lie", 5.4).with_pause(20.0)
    assert plan(take.with_layer("spine", NOD, at=3.5)).notes == ()


def stroke(dice, start, heading):
    """A gentle arc of 5 to 7 m at an uneven speed, perhaps with a pause in its middle."""
    along, turn = np.linspace(0, dice.uniform(5, 7), 120), dice.uniform(-0.08, 0.08)
    ways = np.column_stack([np.sin(heading + turn * along), np.cos(heading + turn * along)])
    steps = along[1] / (dice.uniform(0.5, 1.1) * (1 + 0.3 * np.sin(along + dice.uniform(0, 6))))
    points, times = start + along[1] * ways.cumsum(0), steps.cumsum()
    if pauses := dice.random() < 0.5:
        points = np.insert(points, 60, points[59], axis=0)
        times = np.insert(times + 2.0 * (np.arange(120) >= 60), 60, times[59] + 2.0)
    return curve(times - times[0], np.insert(points, 1, 0, axis=1)), [points[59]] * pauses


class Placed:
    """A random take, with the spot of each thing in it."""

    def __init__(self, dice):
        self.dice, self.take, self.pauses = dice, Take(), []
        for _ in range(3):
            self.carry_on()
        route = plan(self.take).track(np.arange(0, 60, 0.05))[0][:, ::2]
        along = np.linalg.norm(np.diff(route, axis=0, prepend=route[:1]), axis=1).cumsum()
        spots = route[along.searchsorted(np.arange(dice.uniform(1, 2), along[-1] - 1, 1.7))]
        for spot in dice.permutation(spots):
            if all(np.linalg.norm(spot - pause) > 1.2 for pause in self.pauses):
                self.add(passing(self.take, *spot))

    def carry_on(self):
        start, join = np.zeros(2), self.dice.choice(["blend", "blend", "extend", "separate"])
        if self.take.paths:
            start = edits.on_stage(self.take)[-1][-1] + (0, self.dice.choice([0, 1.5]))
        drawn, pauses = stroke(self.dice, start, self.dice.uniform(-0.2, 0.2))
        self.take = self.take.with_path(drawn, join=str(join))
        self.pauses += [edits.on_stage(self.take)[-1][59]] * len(pauses)

    def add(self, at):
        take = self.take
        self.take = self.dice.choice([
            lambda: take.with_jump(at),
            lambda: take.with_pause(at, 1.0),
            lambda: take.with_action("sit", at, 2.0),
            lambda: take.with_action("sit", at, 3.0).with_layer("head-aim", NOD, at=at + 1.5),
            lambda: take.with_layer("tail-wag", NOD, at=at),
            lambda: take.with_gait("pace", at, at + 0.5),
            lambda: take.with_look((9, 0, 99), at, at + 0.5),
            lambda: take.with_mark(at, at),
        ])()  # fmt: skip

    def things(self):
        """The kind and the spot of each, in the order in which they play."""
        take, played = self.take, plan(self.take)
        found = [((s.start + s.end) / 2, "jump") for s in spans(played, "jump")]
        found += [(s.start + 0.01, "sit") for s in spans(played, "sit")]
        found += [(s.start, "pace") for s in spans(played, "pace")]
        sits = {time for s in spans(played, "sit") for time in (s.start, s.end)}
        ends = {0.0, played.duration, *played.cuts}
        found += [
            ((s.start + s.end) / 2, "pause")
            for s in stands(played)
            if not {s.start, s.end} & (sits | ends) and not self.is_at_a_jump(played, s)
        ]
        found += [(take.time_of(c.at), each.tool) for each in take.layers for c in each.clips]
        found += [(take.time_of(mark.at), "mark") for mark in take.marks]
        found += [(take.time_of(look.start), "look") for look in take.looks]
        return [(kind, where(played, time)) for time, kind in sorted(found)]

    def is_at_a_jump(self, played, stand):
        """On a slow path the animal stands before a jump, which is no pause."""
        return any(0 <= jump.start - stand.end < 0.7 for jump in spans(played, "jump"))

    def edit(self):
        """Edit it at random. Gives the range of z that the edit touches."""
        take, dice = self.take, self.dice
        index, points = int(dice.integers(len(take.paths))), edits.on_stage(take)
        match dice.choice(["speed", "speed", "style", "animal", "continue", "bend", "delete"]):
            case "speed":
                self.take = take.edit_path(index, speed=dice.uniform(0.7, 3))
            case "style":
                self.take = take.edit_path(index, style=str(dice.choice(["sneak", "happy"])))
            case "animal":
                rig = purrform.load_rig(height=dice.choice([0.18, 0.3]))
                self.take = edits.recast(take, rig)[0]
            case "continue":
                self.carry_on()
                return points[-1][-1, 1] - 0.1, np.inf
            case "bend":
                self.take = edits.bend(take, index, 2, np.array([dice.uniform(-0.3, 0.3), 0]))
                held = edits.handles(take.paths[index].recording, take.rig.hip_height)
                return points[index][held[1], 1] - 0.6, points[index][held[3], 1] + 0.6
            case "delete" if len(take.paths) > 1:
                self.take = take.without_path(index)
                low = points[index - 1][-1, 1] if index else -np.inf
                return low - 0.9, points[index + 1][0, 1] + 0.9 if points[index + 1 :] else np.inf
        return np.inf, np.inf


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_leave_every_untouched_thing_at_its_place_and_in_its_order(seed):
    placed = Placed(np.random.default_rng(seed))
    before = placed.things()
    assert len(before) >= 6
    for _ in range(6):
        placed.take = replace(placed.take, marks=tuple(
            replace(mark, time=placed.take.time_of(mark.at)) for mark in placed.take.marks
        ))  # fmt: skip
        low, high = placed.edit()
        after = placed.things()
        old, new = (
            [each for each in own if not low < each[1][1] < high] for own in (before, after)
        )
        assert [kind for kind, _ in new] == [kind for kind, _ in old]
        for (kind, spot), (_, now) in zip(old, new, strict=True):
            assert now == pytest.approx(spot, abs=0.2 if kind == "jump" else 0.08), kind
        before = after
