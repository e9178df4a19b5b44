"""Apple Health and Fitbit exports, and the choice of a day."""

import json
from datetime import date

import pytest
from purrs import zipped

from purrform import PurrformError
from purrform.files.dates import as_date, read_day
from purrform.step_race.days import choose_days, day_of
from purrform.step_race.steps import health_apps
from purrform.step_race.steps.log import parse_zone
from purrform.step_race.steps.reader import read_steps

BROKEN_DTD = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE HealthData [
<!-- HealthKit Export Version: 12 -->
<!ENTITY many "9999">
<!ATTLIST Record
  type CDATA #REQUIRED
<!ELEMENT RightEye EMPTY>
]>
<HealthData locale="en_GB">
"""
DAY = read_day("2024-03-15", None)


def record(source, start, end, value, kind="StepCount", day=15):
    start, end = (t if " " in t else f"{day} {t}" for t in (start, end))
    return (
        f'<Record type="HKQuantityTypeIdentifier{kind}" sourceName="{source}" '
        f'device="&lt;&lt;HKDevice: 0x{int(start[-2:]):x}>, name:Watch>" unit="count" '
        f'startDate="2024-03-{start}:00 -0700" endDate="2024-03-{end}:00 -0700" value="{value}"/>\n'
    )


@pytest.fixture
def export(tmp_path):
    def write(*records, ending="</HealthData>"):
        path = tmp_path / "export.xml"
        path.write_text(BROKEN_DTD + "".join(records) + ending, encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize(
    ("phone", "total"),
    [
        (("09:00", "09:10", 1100), 1000),  # the same walk
        (("09:02", "09:08", 700), 1000),
        (("09:00", "10:00", 1000), 1000),  # the same walk, in a longer record
        (("09:00", "10:00", 1300), 1300),
        (("09:05", "09:15", 1000), 1500),  # the watch came off half way
        (("09:10", "09:20", 400), 1400),
    ],
)
def test_phone_and_watch_count_once(export, phone, total):
    path = export(record("iPhone", *phone), record("Zoë&apos;s Watch", "09:00", "09:10", 1000))
    day = day_of(read_steps(path), DAY)
    assert day.total == total
    assert day.steps[540:550] == pytest.approx(100)
    assert "Zoë's Watch, then iPhone" in day.notes[0]


def test_a_daily_total_does_not_flatten_the_detail(export):
    path = export(record("App", "00:00", "23:59", 1100), record("iPhone", "09:00", "09:10", 1000))
    day = day_of(read_steps(path), DAY)
    assert (day.total, day.steps[545]) == (1100, pytest.approx(100))


def test_a_record_is_shared_across_midnight(export):
    log = read_steps(export(record("iPhone", "14 23:50", "15 00:30", 400)))
    assert (day_of(log, DAY - 1).total, day_of(log, DAY).total) == (100, 300)


@pytest.mark.parametrize("chunk", [150, 211, 1 << 20])
def test_only_real_step_records_count_wherever_the_stream_is_cut(export, monkeypatch, chunk):
    monkeypatch.setattr(health_apps, "CHUNK", chunk)
    walk = [record("iPhone", f"09:{m:02}", f"09:{m + 1:02}", 10) for m in range(40)]
    path = export(
        *walk,
        walk[0],
        record("Scale\x0b", "10:00", "10:01", 70, "BodyMass").replace("unit", "Mate Link='x' unit"),
        f"<!-- {record('iPhone', '11:00', '11:01', 5)} -->",
        '<WorkoutStatistics type="HKQuantityTypeIdentifierStepCount" sum="400"/>',
        record("iPhone", "12:00", "12:01", "&many;"),
        record("iPhone", "13:00", "13:01", 7).replace('"', "'").replace(" value", "\nvalue"),
    )
    log = read_steps(path)
    assert day_of(log, DAY).total == 407
    assert len(log.notes) == 1
    assert "1 unreadable record" in log.notes[0]


def test_early_and_twelve_hour_dates_in_a_cut_file(export):
    tag = '<Record type="HKQuantityTypeIdentifierStepCount" source="A" startDate="{}" value="9"/>'
    times = ("20240315071900-0700", "2024-03-15 6:04:00\u202fPM -0700")
    log = read_steps(export(*map(tag.format, times), ending="<Record type="))
    assert day_of(log, DAY).steps[[439, 1084]] == pytest.approx(9)
    assert "cut short" in log.notes[0]


def test_zips_and_folders_in_any_language(export, tmp_path):
    text = export(record("iPhone", "09:00", "09:10", 1000)).read_text(encoding="utf-8")
    files = {
        "apple_health_export/export_cda.xml": "<ClinicalDocument/>",
        "apple_health_export/导出.xml": text,
        "__MACOSX/apple_health_export/._导出.xml": "\0",
    }
    path = zipped(tmp_path / "导出.zip", files)
    assert day_of(read_steps(path), DAY).total == day_of(read_steps(tmp_path), DAY).total == 1000
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(PurrformError, match="damaged"):
        read_steps(path)


def fitbit(*entries):
    return json.dumps([{"dateTime": f"03/{time}:00", "value": str(n)} for time, n in entries])


def test_a_takeout_is_read_in_one_family_and_its_owners_zone(tmp_path):
    table = "timestamp,steps,data source\n2024-03-04T12:00:00Z,77,A\n2024-03-04T12:01:00Z,1,A\n"
    files = {
        "Fitbit/Global Export Data/steps-2024-02-04.json": fitbit(("04/24 12:00", 50)),
        "Fitbit/Global Export Data/steps-2024-03-05.json": fitbit(("05/24 01:00", 30)),
        "Fitbit/Global Export Data/steps-2024-04-05.json": "[]",
        "Fitbit/Global Export Data/calories-2024-03-05.json": fitbit(("04/24 12:00", 999)),
        "Fitbit/Physical Activity_GoogleData/steps_2024-03-01.csv": table,
        "Fitbit/Physical Activity_GoogleData/steps_2024-04-01.csv": "timestamp,steps\n",
        "Fitbit/Your Profile/Profile.csv": "id,timezone\nX,America/New_York\n",
    }
    path, number = zipped(tmp_path / "takeout.zip", files), read_day("2024-03-04", None)
    day = day_of(read_steps(path), number)
    assert (day.total, *day.steps[[7 * 60, 20 * 60]].round()) == (80, 50, 30)
    assert day_of(read_steps(path, zone=parse_zone("UTC")), number).total == 50
    zipped(path, {name: text for name, text in files.items() if name.endswith("csv")})
    assert day_of(read_steps(path), number).total == 78


def test_a_reply_of_the_web_api_is_in_local_time(tmp_path):
    dataset = [{"time": "07:00:00", "value": 150}, {"time": "07:15:00", "value": 30}]
    reply = {
        "activities-steps": [{"dateTime": "2024-03-15", "value": "180"}],
        "activities-steps-intraday": {"dataset": dataset},
    }
    (path := tmp_path / "steps.json").write_text(json.dumps(reply))
    day = day_of(read_steps(path, zone=parse_zone("+09:00")), DAY)
    assert (day.total, day.steps[425]) == (180, pytest.approx(10))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '[{"dateTime": "03/04/24 07:00:00",', "line 1: this is not JSON"),
        ("a.json", "[]", "holds no steps"),
        ("a.json", '{"sleep": []}', "holds no step counts"),
        ("a.json", fitbit(("04/24 07:00", {"bpm": 60})), "entry 1: .*not a number of steps"),
        ("a.json", '[{"dateTime": "2024-03-04", "value": "9"}]', "no times of day"),
        ("a.xml", "<ClinicalDocument/>", "not Apple Health's export"),
        ("a.xml", BROKEN_DTD + "</HealthData>", "it has no steps"),
        ("a.xlsx", {"xl/workbook.xml": ""}, "workbook"),
        ("a.zip", {"a.csv": "", "b.csv": ""}, "name each one"),
    ],
)
def test_bad_exports(tmp_path, name, text, message):
    path = tmp_path / name
    zipped(path, text) if isinstance(text, dict) else path.write_text(text)
    with pytest.raises(PurrformError, match=rf"{name}.*{message}"):
        read_steps(path)


def test_the_latest_full_day_that_all_share(export):
    def log(*days, partial):
        full = [record("A", f"{h}:00", f"{h}:30", 900, day=d) for d in days for h in range(10, 20)]
        return read_steps(export(*full, record("A", "07:00", "07:30", 500, day=partial)))

    first, second = log(11, 12, 13, 14, partial=15), log(12, 13, 15, partial=14)
    assert [as_date(n) for n in choose_days([first, second])] == [date(2024, 3, 13)] * 2
    assert [as_date(n).day for n in choose_days([first, log(20, partial=21)])] == [14, 20]
    with pytest.raises(PurrformError, match=r"nothing for 2024-03-16.*2024-03-11 to 2024-03-15"):
        day_of(first, DAY + 1)


def test_a_month_that_a_takeout_has_only_as_csv_is_read(tmp_path):
    files = {
        "steps-2024-03-04.json": fitbit(("04/24 12:00", 50), ("04/24 12:01", 5)),
        "steps_2024-03-01.csv": "timestamp,steps\n2024-03-04T12:00:00Z,50\n2024-03-04T12:01:00Z,5",
        "steps_2024-04-01.csv": "timestamp,steps\n2024-04-02T12:00:00Z,70\n2024-04-02T12:01:00Z,7",
    }
    log = read_steps(zipped(tmp_path / "takeout.zip", files))
    days = (read_day(day, None) for day in ("2024-03-04", "2024-04-02"))
    assert [day_of(log, day).total for day in days] == [55, 77]


def test_a_file_for_each_day_is_one_persons_and_what_is_left_out_is_noted(tmp_path):
    table = "Start time,End time,Step count\n08:00:00.000+02:00,08:15:00.000+02:00,{}\n"
    files = {
        "Fit/2025-06-03.csv": table.format(900),
        "Fit/2025-06-04.csv": table.format(1500),
        "Fit/Summary.csv": "Date,Step count\n2025-06-03,900\n2025-06-04,1500",
    }
    log = read_steps(zipped(tmp_path / "fit.zip", files))
    (number,) = choose_days([log])
    assert (as_date(number), day_of(log, number).total) == (date(2025, 6, 4), 1500)
    assert day_of(log, number - 1).total == 900
    assert "left out 1 file. Summary.csv" in log.notes[1]


def test_two_people_in_one_folder_are_not_added_up_but_a_repeated_export_is_one(tmp_path):
    table = "time,steps\n2024-03-15 07:00,{}\n2024-03-15 08:00,40\n2024-03-15 09:00,{}"
    (tmp_path / "ana.csv").write_text(table.format(10, 5))
    (tmp_path / "ana (1).csv").write_text(table.format(10, 5))
    assert day_of(read_steps(tmp_path), DAY).total == 55
    (tmp_path / "bo.csv").write_text(table.format(70, 9))
    with pytest.raises(PurrformError, match=r"bo\.csv in it count different steps"):
        read_steps(tmp_path)
