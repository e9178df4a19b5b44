"""Notes give moments as the timeline's ruler does."""

import pytest

from purrform.studio.messages.requests import Problem


@pytest.mark.parametrize(
    ("note", "shown"),
    [
        (
            "Slowed down at 7.5 s, 67.0 s and 2 more, in a turn. That adds 61.2 s.",
            "Slowed down at 0:07.5, 1:07.0 and 2 more, in a turn. That adds 61.2 s.",
        ),
        ("Both are forced from 59.0 to 601.5 s.", "Both are forced from 0:59.0 to 10:01.5."),
        (
            "The mark at 61.25 s is out of reach. The earliest that it can be there is 63.10 s.",
            "The mark at 1:01.25 is out of reach. The earliest that it can be there is 1:03.10.",
        ),
        (
            "The clip at 70.0 s in 'at 70.0 s' is silent.",
            "The clip at 1:10.0 in 'at 70.0 s' is silent.",
        ),
        ("The look at 59.9 s does nothing.", None),
        ("The trot forced from 61.5 to 62.5 s of a path's recording does not play.", None),
        ("It lasts 75.0 s, from 80.0 s into the recording.", None),
    ],
)
def test_moments_after_the_first_minute_are_clock_times_and_durations_are_not(note, shown):
    assert Problem(id=None, text=note).model_dump()["text"] == (shown or note)
