"""From a file of answers to the paper's two tables and its chart."""

import os
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from purrform.arguments import checked
from purrform.files.guard import guarded
from purrform.study.answers import Response, identity, read_answers
from purrform.study.chart import write_chart
from purrform.study.measures import FactorScore, Summary, fulfilment, summarise, support_index
from purrform.study.questions import FACTORS, OVERALL, QUESTIONS, TASKS

_NEUTRAL_INDEX, _NEUTRAL_LIKERT = 50, 3


@checked
@dataclass(frozen=True)
class StudyResult:
    tasks: dict[str, Summary]  # the Creativity Support Index
    likert: dict[str, Summary]  # the questions that anyone answered
    factors: dict[str, dict[str, FactorScore]]  # by task, then by factor
    notes: list[str]

    def as_dict(self) -> dict[str, Any]:
        """What `purrform study --json` prints."""
        return asdict(self)


@guarded()
def score_study(
    answers: str | os.PathLike[str], *, chart: str | os.PathLike[str] | None = None
) -> StudyResult:
    """Score a CSV of survey answers, and draw the factors in `chart`, an .svg or a .png."""
    responses, notes = read_answers(Path(answers))
    tasks = _by_task(responses)
    likert, remarks = _likert(responses)
    result = StudyResult(
        {
            task: summarise([support_index(values) for values in rows], _NEUTRAL_INDEX)
            for task, rows in tasks.items()
        },
        likert,
        {task: {name: _factor(rows, name) for name in FACTORS} for task, rows in tasks.items()},
        notes + remarks,
    )
    if chart is not None:
        write_chart(result.factors, Path(chart))
    return result


def _by_task(responses: list[Response]) -> dict[str, list[dict[str, float]]]:
    """Under their first spellings: the lessons in order, then other tasks, then the whole."""
    spellings: dict[str, str] = {}
    tasks = defaultdict(list)
    for each in responses:
        if each.has_index:
            tasks[spellings.setdefault(identity(each.task), each.task)].append(each.values)
    order = dict.fromkeys([*TASKS[:-1], *(key for key in spellings if key != OVERALL), OVERALL])
    return {spellings[key]: tasks[spellings[key]] for key in order if key in spellings}


def _likert(responses: list[Response]) -> tuple[dict[str, Summary], list[str]]:
    """A person counts once, however many of their rows repeat an answer."""
    summaries, notes = {}, []
    for question in QUESTIONS:
        people = defaultdict(list)
        for each in responses:
            if question in each.values:
                people[identity(each.participant)].append(each.values[question])
        if people:
            summaries[question] = summarise(list(map(fmean, people.values())), _NEUTRAL_LIKERT)
        if torn := sum(len(set(given)) > 1 for given in people.values()):
            notes.append(
                f"{question}: {torn} of {len(people)} participants answered differently in "
                "different rows. Each counts once, by their mean."
            )
    return summaries, notes


def _factor(rows: list[dict[str, float]], factor: str) -> FactorScore:
    met = summarise([fulfilment(values, factor) for values in rows], _NEUTRAL_INDEX)
    return FactorScore(met, fmean(values[f"{factor}_count"] for values in rows))
