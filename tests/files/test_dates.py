from datetime import date

import pytest

from purrform.files.dates import LOCAL, as_date, day_number, read_stamp

DAY = date(2024, 3, 15)


@pytest.mark.parametrize(
    ("cell", "day", "hours", "offset"),
    [
        ("2024-03-15", DAY, None, LOCAL),
        ("Fri 15/03/2024", DAY, None, LOCAL),
        ("15. März 2024 07.30", DAY, 7.5, LOCAL),
        ("mardi 12 mars 2024 à 7h30", date(2024, 3, 12), 7.5, LOCAL),
        ("15 de marzo de 2024, 7:30 p. m.", DAY, 19.5, LOCAL),
        ("2024年3月15日 07:30", DAY, 7.5, LOCAL),
        ("15. 3. 2024 7:30", DAY, 7.5, LOCAL),
        ("20240315T073000Z", DAY, 7.5, 0),
        ("2024-03-15 07:30:00 UTC", DAY, 7.5, 0),
        ("2024-03-15 07:30 +0530", DAY, 7.5, 330),
        ("Fri Mar 15 2024 07:30:00 GMT-0800 (Pacific Standard Time)", DAY, 7.5, -480),
        ("Fri Mar 15 07:30:00 CST 2024", DAY, 7.5, LOCAL),
        ("15-Mar-24 24:00", DAY, 24, LOCAL),
        ("12am", None, 0, LOCAL),
        ("07:30:00,000", None, 7.5, LOCAL),
    ],
)
def test_spellings(cell, day, hours, offset):
    stamp = read_stamp(cell)
    assert (stamp.day and as_date(day_number(stamp.day, "dmy"))) == day
    assert (stamp.seconds, stamp.offset) == (hours and 3600 * hours, offset)


@pytest.mark.parametrize(
    "cell",
    ["", "12", "5 m", "March", "March 2024", "25:00", "Total 2024-03-15", "Ana phone", "1,5"],
)
def test_other_cells_are_no_stamps(cell):
    assert read_stamp(cell) is None
