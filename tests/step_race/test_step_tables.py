"""CSV files of steps, as people save them."""

from datetime import UTC, date, datetime

import numpy as np
import pytest

from purrform import PurrformError
from purrform.files.dates import as_date
from purrform.step_race.days import choose_days, day_of
from purrform.step_race.steps.log import parse_zone
from purrform.step_race.steps.reader import read_steps

HOURS = {0: 40, 1: 0, 2: 0, 7: 120, 8: 1850, 9: 430, 12: 2210, 13: 75, 19: 6040, 23: 12}
MOMENTS = [(datetime(2024, 3, 15, hour, tzinfo=UTC), steps) for hour, steps in HOURS.items()]


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8", **options):
        (tmp_path / "steps.csv").write_bytes(text.encode(encoding))
        log = read_steps(tmp_path / "steps.csv", **options)
        (number,) = choose_days([log])
        day = day_of(log, number)
        return number and as_date(number), day, " ".join((*log.notes, *day.notes))

    return read_text


def hourly(day):
    sums = day.steps.reshape(24, 60).sum(axis=1).round()
    return {hour: int(steps) for hour, steps in enumerate(sums) if steps}


def table(header, row):
    lines = (
        row.format(t=t, n=n, unix=int(t.timestamp()), serial=45366 + t.hour / 24, end=t.hour + 1)
        for t, n in MOMENTS
    )
    return "\n".join([header, *lines, ""])


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("time,steps", "{t:%Y-%m-%d %H:%M},{n}"),
        ("", "{t:%Y-%m-%dT%H:%M:%S}+05:30,{n}"),
        ("", "{t:%Y-%m-%dT%H:%M}-08:00,{n}"),
        ("", "{unix},{n}"),
        ("My walk\nTotal steps,10777\n\nSteps,When", '"{n:,}",{t:%m/%d/%Y %I:%M:%S %p}'),
        ("sep=;\nDatum;Uhrzeit;Schritte", "{t:%d.%m.%Y};{t:%H:%M} Uhr;{n}"),
        ("Date\tTime\tStep goal\tStep count\tkm", "{t:%a %d %b %Y}\t{t:%I%p}\t8000\t{n}\t0.4"),
        ("date|hour|steps", "{t:%Y%m%d}|{t.hour}|{n}.0"),
        ("year,month,day,hour,minute,steps", "{t:%Y,%m,%d,%H,%M},{n}"),
        ("time,steps", "{t:%F} {end}:00,{n}"),
        ("date time steps", "{t:%Y/%m/%d %H:%M} {n}"),
        ("Id,ActivityHour,StepTotal", "1503960366,{t:%m/%d/%Y %I:%M:%S %p},{n}"),
        ('"steps","date","interval"', '{n},"{t:%Y-%m-%d}",{t.hour}00'),
        ("date,start,end,value", "{t:%d/%m/%y},{t:%H:%M},{end}:00,{n}"),
        ("date,end time,steps", "{t:%F},{end}:00,{n}"),
        ("Start,End,Steps", '"{t:%B %d, %Y at %I:%M %p}","{t:%B %d, %Y at %I:59:59 %p}",{n}'),
        ("day,period,steps", "{t:%d-%b-%y},{t:%H:%M}-{end}:00,{n} steps"),
        ("timestamp_ms,steps", "{unix}000,{n}"),
        ("time,steps", "{serial:.6f},{n}"),
        ("time,steps", "{t:%Y%m%d%H%M},{n}"),
        ("time,steps", "{t:%a %b %d %Y %H:%M:%S} GMT+0100 (CET),{n}"),
        ("type,startDate,value", "StepCount,{t:%F %T} -0700,{n}\nHeartRate,{t:%F %T} -0700,70"),
        ("time,steps,source", "{t:%F %T},{n},Watch\n{t:%F %T},{n},Phone"),
        ("time,steps", "{t:%F %T},{n}\n{t:%F %T},{n}\n,\n"),
    ],
)
def test_every_spelling_gives_the_same_day(read, header, row):
    when, day, _ = read(table(header, row))
    assert when == date(2024, 3, 15)
    assert hourly(day) == {hour: steps for hour, steps in HOURS.items() if steps}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings_order_and_totals(read, encoding):
    rows = table("", "{t:%H:%M};{n};café").split()[::-1]
    text = "\r\n".join(["heure;pas;lieu", *rows, "Total;10 777;", ";10777;"])
    when, day, notes = read(text, encoding)
    assert (when, day.total) == (None, 10777)
    assert "left out 2 rows with no time, from line 12" in notes


def test_a_date_alone_is_midnight_unless_it_is_the_total(read):
    text = table("time,steps", "{t:%F %H:%M},{n}").replace(" 00:00", "")
    assert read(text)[1].total == read(f"{text}2024-03-15,10777")[1].total == 10777


def test_a_date_may_be_written_once(read):
    text = "date,time,steps\n2024-03-14,07:00,900\n,08:00,20\n2024-03-15,07:00,800\n,08:00,30"
    assert hourly(read(text)[1]) == {7: 800, 8: 30}


def test_points_between_thousands(read):
    _, day, notes = read("Zeit;Schritte\n07:00;850\n08:00;1.234\n09:00;20")
    assert day.total == 2104
    assert "read 1.234 as 1234" in notes


def test_bins_last_their_usual_gap(read):
    _, day, _ = read("time,steps\n07:00,1500\n07:15,300\n07:30,150\n18:00,30")
    assert day.steps[[419, 420, 434, 435, 464, 465, 1094, 1095]] == pytest.approx(
        [0, 100, 100, 20, 10, 0, 2, 0]
    )


@pytest.mark.parametrize("header", ["steps", "Cumulative steps", "total_steps"])
def test_running_totals_that_start_again_each_day(read, header):
    totals = np.cumsum([0, 300, 0, 900, 50, 0, 2000, 40, 10, 700])
    rows = [f"2024-03-{d} {7 + h}:00,{n}" for d in (14, 15) for h, n in enumerate(totals)]
    _, day, notes = read("\n".join([f"time,{header}", *rows]))
    assert hourly(day) == {7: 300, 9: 900, 10: 50, 12: 2000, 13: 40, 14: 10, 15: 700}
    assert "running total" in notes


def test_a_counter_that_never_starts_again(read):
    text = "time,cumulative steps\n07:00,250000\n08:00,250400\n09:00,250390\n10:00,251000"
    assert read(text)[1].total == 1000


def test_rising_counts_are_never_added_in_silence(read):
    rows = "\n07:00,10\n08:00,200\n09:00,300\n10:00,400"
    _, day, notes = read(f"time,steps{rows}")
    assert day.total == 910
    assert "cumulative steps" in notes
    assert not read(f"time,steps per hour{rows}")[2]


def test_an_ambiguous_date_is_asked_about(read):
    text = "time,steps\n03/04/2024 07:00,100\n03/04/2024 08:00,50\n"
    with pytest.raises(
        PurrformError, match=r"line 2: .*03/04/2024.*dmy for 3 April.*mdy for 4 Mar"
    ):
        read(text)
    assert read(text, order="dmy")[0] == date(2024, 4, 3)
    assert read(text, order="mdy")[0] == date(2024, 3, 4)
    assert read(f"{text}13/03/2024 08:00,90")[0] == date(2024, 4, 3)
    assert read(text.replace("03/", "04/"))[0] == date(2024, 4, 4)
    assert "3 April 2024" in read(text.replace("/", "."))[2]


def test_utc_moves_to_a_zone_and_local_times_stay(read):
    text = "time,steps\n2024-07-01T06:00:00Z,100\n2024-07-01T07:00:00Z,50"
    assert "--timezone" in read(text)[2]
    assert hourly(read(text, zone=parse_zone("europe/paris"))[1]) == {8: 100, 9: 50}
    assert hourly(read(text, zone=parse_zone("UTC-5"))[1]) == {1: 100, 2: 50}
    assert hourly(read(text.replace("Z", ""), zone=parse_zone("+02:00"))[1]) == {6: 100, 7: 50}


def test_the_hour_that_happens_twice_counts_twice(read):
    rows = ("01:00+02:00", "02:00+02:00", "02:00+01:00", "03:00+01:00")
    _, day, _ = read("time,steps\n" + "\n".join(f"2024-10-27T{row},60" for row in rows))
    assert hourly(day) == {1: 60, 2: 120, 3: 60}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("time,steps\n", "no row has both"),
        ("t,x,y\n0,1,2\n0.1,1,3\n5,2,2", "no column holds times"),
        ("time,pulse\n07:00,60\n08:00,70", "which column holds the steps"),
        ("date,steps\n2024-03-14,9000\n2024-03-15,8000", "not a total for each day"),
        ("time,steps\n07:00,5\n08:00,-3", "line 3: '-3' is not a number of steps"),
        ("time,steps\n07:00,5\n08:00,lots", "line 3: 'lots'"),
        ("time,steps\n07:00,5\n08:00,5\n25:00,3", "line 4: '25:00' is not a date or a time"),
        ("time,steps\n07:00,5\n08:00,1,234\n09:00,7", "line 3: this row has more values"),
        ("time,steps\n07:00,1.234\n08:00,2.345", "line 2: .*decimals or thousands"),
        ("time,steps\n2024-02-30 07:00,5", "line 2: '2024-02-30' is no date"),
        ("time,steps\n13/03/2024 07:00,5\n03/14/2024 07:00,5", "line 3: .*other way round"),
        ("start,end,steps\n2024-03-15 09:00,2024-03-15 08:00,5", "line 2: it ends before"),
        ("name,time,steps\nA,07:00,5\nB,07:00,6\nA,08:00,7\nB,08:00,1", "names 2 people"),
        ("\x00\x01\x02\x03" * 9, "not a text file"),
    ],
)
def test_bad_tables(read, text, message):
    with pytest.raises(PurrformError, match=rf"steps\.csv.*{message}"):
        read(text)


def minutes_and_totals(source):
    """75 minutes of 100 steps, and the total so far after every fifth."""
    rows = []
    for n in range(75):
        time = f"2025-06-04T{8 + 4 * (n // 25):02}:{n % 25:02}"
        rows += [f"{time}:00,100,phone", *[f"{time}:30,{100 * n + 100},{source}"] * (n % 5 == 4)]
    return "\n".join(["timestamp,value,source", *rows])


def test_running_totals_among_the_rows_are_not_added_to_them(read):
    _, day, notes = read(minutes_and_totals("null"))
    assert (day.total, "'null' are running totals" in notes) == (7500, True)
    with pytest.raises(PurrformError, match=r"faster than anyone.*running totals"):
        read(minutes_and_totals("phone"))


def test_a_zone_beside_times_that_name_none_is_asked_about(read):
    header = "run_step,walk_step,com.maker.steps.start_time,com.maker.steps.count,time_offset"
    rows = ["0,3000,2025-06-03 23:00:00.000,3000", "4000,500,2025-06-04 09:00:00.000,4500"]
    text = "\n".join(["com.maker.table,63,4", header, *(f"{row},UTC+0900," for row in rows)])
    with pytest.raises(PurrformError, match=r"'time_offset' says UTC\+0900, but not whether"):
        read(text)
    when, day, _ = read(text, zone=parse_zone("+09:00"))
    assert (when, day.total) == (date(2025, 6, 4), 7500)
    assert hourly(read(text, zone=parse_zone("UTC"))[1]) == {9: 4500}
    assert hourly(read(text.replace("start_time", "local_time"))[1]) == {9: 4500}


def test_times_are_utc_if_their_header_says_so(read):
    text = "time (UTC),steps\n2024-07-01 06:00,100\n2024-07-01 07:00,50"
    assert hourly(read(text, zone=parse_zone("+02:00"))[1]) == {8: 100, 9: 50}


def test_counts_that_are_not_known_are_noted_but_blanks_are_not(read):
    _, day, notes = read("time,steps\n07:00,50\n08:00,N/A\n09:00,\n10:00,NaN\n11:00,20")
    assert day.total == 70
    assert notes == "left out 2 rows whose steps are not known, such as 'N/A' at line 3."
