"""Made-up survey answers, and answers built to have a given mean and spread."""

import csv
import math
from itertools import combinations_with_replacement
from statistics import mean, variance

FACTORS = ("exploration", "enjoyment", "collaboration", "expressiveness", "immersion", "results")
COUNTS = (5, 4, 0, 3, 1, 2)


def row(participant="P1", task="gaits", ratings=(7,) * 12, counts=COUNTS, **cells):
    """`ratings` are a and b for each factor in turn."""
    made = {"participant": participant, "task": task}
    for factor, a, b, count in zip(FACTORS, ratings[::2], ratings[1::2], counts, strict=True):
        made |= {f"{factor}_a": a, f"{factor}_b": b, f"{factor}_count": count}
    return made | cells


def save(path, rows, encoding="utf-8", **dialect):
    columns = list(dict.fromkeys(column for each in rows for column in each))
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, columns, **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def ratings_worth(points):
    """Whole ratings whose sum, weighed by COUNTS, is `points`: three times the index."""
    level, rest = divmod(points, 15)
    sums = [level] * 6
    for index in sorted(range(6), key=lambda index: -COUNTS[index]):
        if 0 < COUNTS[index] <= rest:
            sums[index] += 1
            rest -= COUNTS[index]
    return [half for total in sums for half in (total // 2, total - total // 2)]


def ten_indexes(mu, sigma):
    """Ten people's ratings, whose indexes have this mean and SD to one decimal place."""
    total = round(30 * mu)
    for gap in range(300):
        for nudge in range(40):
            high = (total + 3 * gap) // 10
            points = [high] * 7 + [high - gap + nudge, high - gap - nudge]
            points.append(total - sum(points))
            spread = math.sqrt(sum((p - total / 10) ** 2 for p in points) / 9) / 3
            if round(spread, 1) == sigma and min(points) >= 0 and max(points) <= 300:
                return [ratings_worth(each) for each in points]
    raise ValueError((mu, sigma))


def ten_likert(mu, spread):
    """Ten answers from 1 to 5 with this mean and this variance."""
    samples = combinations_with_replacement(range(1, 6), 10)
    likely = (sample for sample in samples if sum(sample) == round(10 * mu))
    return next(s for s in likely if (mean(s), round(variance(s), 3)) == (mu, spread))
