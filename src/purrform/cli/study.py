"""`purrform study`: survey answers in; the paper's tables and chart out."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from purrform.cli.console import say, say_notes
from purrform.errors import PurrformError

if TYPE_CHECKING:
    from purrform.study.measures import Summary
    from purrform.study.scoring import StudyResult

_ANSWERS = "The answers.csv that the studio's survey writes, or your own with its columns."
_CHART = "Also draw the six factors by task, as an .svg or a .png."
_TESTED = ["n", "Mean", "SD", "Variance", "p one-sided", "p two-sided"]


def study(
    answers: Annotated[str | None, Argument(metavar="ANSWERS.csv", help=_ANSWERS)] = None,
    as_json: Annotated[bool, Option("--json", help="Print the results as JSON.")] = False,
    chart: Annotated[str | None, Option("--chart", "-o", metavar="FILE", help=_CHART)] = None,
) -> None:
    """Score a study's surveys by the Creativity Support Index."""
    if not answers:
        raise PurrformError("ANSWERS.csv is missing. Name it, as in: purrform study answers.csv")

    from purrform.study.scoring import score_study

    result = score_study(answers, chart=chart)
    if as_json:
        say(json.dumps(result.as_dict(), indent=2, allow_nan=False))
    else:
        say("\n\n".join(_sections(result)))
        say_notes(result.notes)
    if chart:
        say(f"Wrote {chart}.", to_stderr=as_json)


def _sections(result: "StudyResult") -> Iterator[str]:
    from purrform.study.questions import FACTORS, QUESTIONS

    if result.tasks:
        rows = [[task, *_tested(each, 1)] for task, each in result.tasks.items()]
        yield _table("Creativity Support Index, 0 to 100, against 50", ["Task", *_TESTED], rows)
        rows = [
            [task, *(f"{each.fulfilment.mean:.1f} ({each.count:.1f})" for each in scores.values())]
            for task, scores in result.factors.items()
        ]
        title = "Factor fulfilment in % (and importance, 0 to 5)"
        yield _table(title, ["Task", *map(str.capitalize, FACTORS)], rows)
    if result.likert:
        rows = [[f"{q} {QUESTIONS[q].topic}", *_tested(s, 2)] for q, s in result.likert.items()]
        yield _table("Likert questions, 1 to 5, against 3", ["Question", *_TESTED], rows)
    key = "The p-values are from one-sample t-tests. One-sided asks whether the mean is higher."
    if any(each.p_one_sided is None for each in (*result.tasks.values(), *result.likert.values())):
        key += "\nA dash marks too little to go on: one answer, or answers that are all the same."
    yield key


def _tested(summary: "Summary", places: int) -> list[str]:
    def spelled(value: float | None, places: int) -> str:
        return "-" if value is None else f"{value:.{places}f}"

    chances = summary.p_one_sided, summary.p_two_sided
    return [
        str(summary.n),
        spelled(summary.mean, places),
        spelled(summary.sd, places),
        spelled(summary.variance, 2 * places - 1),
        *("<0.001" if p is not None and p < 0.001 else spelled(p, 3) for p in chances),
    ]


def _table(title: str, header: list[str], rows: list[list[str]]) -> str:
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]

    def line(cells: list[str]) -> str:
        pads = [" " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True)]
        return "  ".join(["", cells[0] + pads[0], *map(str.__add__, pads[1:], cells[1:])])

    return "\n".join([title, *map(line, [header, ["-" * width for width in widths], *rows])])
