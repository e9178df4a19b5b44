"""Make the synthetic day of steps: `uv run python -m art.steps`."""

from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent.parent / "src" / "purrform" / "assets" / "steps"
DATE = "2025-06-21"
POTTER, STROLL, WALK, RUN, DASH = 32, 60, 104, 164, 190  # steps a minute

# For each character: when it is up and about, and its outings (start, minutes, cadence).
DAYS = {
    "cowgirl": (
        [("05:35", "14:00"), ("16:10", "22:25")],
        [
            ("05:40", 35, POTTER), ("06:15", 24, RUN), ("07:30", 50, POTTER), ("09:00", 30, STROLL),
            ("10:10", 55, POTTER), ("11:45", 14, WALK), ("12:50", 35, POTTER),
            ("16:20", 50, POTTER), ("18:00", 25, STROLL), ("20:40", 30, POTTER), ("21:10", 16, RUN),
        ],
    ),
    "vampire": (
        [("00:00", "05:10"), ("18:50", "24:00")],
        [
            ("00:00", 40, STROLL), ("01:30", 50, POTTER), ("03:50", 40, POTTER), ("04:30", 18, RUN),
            ("19:10", 35, STROLL), ("20:05", 24, RUN), ("21:40", 45, STROLL), ("22:50", 10, WALK),
            ("23:35", 12, RUN),
        ],
    ),
    "cat": (
        [("03:05", "03:40"), ("07:00", "10:20"), ("13:10", "15:30"), ("17:30", "21:00")],
        [
            ("03:10", 12, DASH), ("07:05", 35, STROLL), ("08:20", 12, DASH), ("09:20", 50, POTTER),
            ("13:15", 30, STROLL), ("14:20", 14, DASH), ("17:35", 50, POTTER), ("18:45", 12, RUN),
            ("19:50", 40, POTTER),
        ],
    ),
}  # fmt: skip


def minute(time):
    return 60 * int(time[:2]) + int(time[3:])


def day(awake, outings, random):
    steps = np.zeros(1440, int)
    for start, end in awake:  # a few steps now and then, and a short walk every hour or so
        for at in range(minute(start), minute(end)):
            steps[at] = random.integers(3, 12) * (random.random() < 0.06)
        for at in range(minute(start), minute(end), 75):
            steps[at] = random.integers(25, 45)
    for start, minutes, cadence in outings:
        steps[minute(start) : minute(start) + minutes] = random.normal(cadence, 5, minutes).round()
    return steps


def table(name):
    steps = day(*DAYS[name], np.random.default_rng(list(DAYS).index(name)))
    rows = (f"{DATE} {at // 60:02}:{at % 60:02},{count}\n" for at, count in enumerate(steps))
    label = f"# Synthetic data: a made-up day for the {name}. Nobody was measured.\n"
    return f"{label}time,steps\n{''.join(rows)}"


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in DAYS:
        (FOLDER / f"{name}.csv").write_text(table(name), encoding="utf-8", newline="\n")
