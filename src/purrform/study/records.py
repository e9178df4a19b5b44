"""Keep survey answers as they are given, in a folder of two files.

`progress.json` has every single answer. `answers.csv` has only what can be scored, so that a
half-finished survey never stops `purrform study`.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from purrform.errors import PurrformError, require_known, require_within
from purrform.files.atomic import editing, replacing
from purrform.study.answers import AnswerFile, defused, identity, tidy
from purrform.study.questions import (
    FACTORS,
    OVERALL,
    PAIRS,
    QUESTIONS,
    RATINGS,
    SCALES,
    TASKS,
    Scale,
)

Given = dict[str, dict[str, int]]  # one participant's answers, by task and then by key
PAIR_KEYS = {f"{first}/{second}": (first, second) for first, second in PAIRS}

_CHOICE = Scale(0, 1)  # a pair's first factor, or its second
_PROGRESS = TypeAdapter(dict[str, Given])


class Records:
    """Several studios may share a folder. Reading makes no file."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.answers, self.progress = folder / "answers.csv", folder / "progress.json"

    def given(self, participant: str) -> Given | None:
        """A participant's answers so far, or None if nobody has used this name."""
        return self._everyone().get(identity(participant))

    def free_code(self) -> str:
        taken = self._everyone()
        return next(f"P{number}" for number in count(1) if f"p{number}" not in taken)

    def keep(self, participant: str, answers: Iterable[tuple[str, str, int]]) -> None:
        """Add answers, each a task, a key and a value. With none, this claims the name."""
        if not identity(participant):
            raise PurrformError("The survey needs a code or a name. Type one.")
        checked = [_checked(*answer) for answer in answers]
        with self._changing(participant) as (everyone, name):
            given = everyone.setdefault(name, {})
            for task, key, value in checked:
                given.setdefault(task, {})[key] = value
            self._write_progress(everyone)  # first, since a spreadsheet may hold the other file
            touched = {task: _cells(given[task]) for task, _, _ in checked}
            if scorable := {task: cells for task, cells in touched.items() if cells}:
                table = self._table()
                for task, cells in scorable.items():
                    _put(table, name, task, cells)
                table.write()

    def erase(self, participant: str) -> None:
        with self._changing(participant) as (everyone, name):
            table = self._table()
            at = table.places["participant"]
            table.remove(row for row in table.rows if identity(row.cells[at]) == identity(name))
            everyone.pop(name, None)
            self._write_progress(everyone)
            table.write()

    @contextmanager
    def _changing(self, participant: str) -> Iterator[tuple[dict[str, Given], str]]:
        """Lock both files. Yields the progress, and the name as it was first spelled."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with editing(self.answers):
            everyone = self._read_progress()
            same = (name for name in everyone if identity(name) == identity(participant))
            yield everyone, next(same, tidy(participant))

    def _everyone(self) -> dict[str, Given]:
        """Each participant's answers by `identity`, including people who are only in the CSV."""
        try:
            table = self._table()
            names = [row.cells[table.places["participant"]] for row in table.rows]
        except PurrformError:  # `keep` says what is wrong with it, once the answer is safe
            names = []
        progress = {identity(name): given for name, given in self._read_progress().items()}
        return {identity(name): {} for name in names} | progress

    def _table(self) -> AnswerFile:
        if self.answers.exists() and self.answers.stat().st_size:
            return AnswerFile.read(self.answers)
        return AnswerFile.blank(self.answers)

    def _read_progress(self) -> dict[str, Given]:
        try:
            return _PROGRESS.validate_json(self.progress.read_text("utf-8-sig"))
        except FileNotFoundError:
            return {}
        except (ValidationError, UnicodeError) as error:
            raise PurrformError(
                f"{self.progress} is damaged, so it was left alone. Move it out of its folder; "
                "finished surveys are safe in answers.csv."
            ) from error

    def _write_progress(self, everyone: dict[str, Given]) -> None:
        with replacing(self.progress) as draft:
            draft.write_text(json.dumps(everyone, indent=1, ensure_ascii=False), "utf-8")


def _checked(task: str, key: str, value: int) -> tuple[str, str, int]:
    require_known("task", task, TASKS)
    require_known("question", key, [*RATINGS, *PAIR_KEYS, *(QUESTIONS if task == OVERALL else ())])
    require_within(key, value, *SCALES.get(key, _CHOICE))
    return task, key, value


def _cells(given: dict[str, int]) -> dict[str, int]:
    """The Likert answers, and the index's columns once all of them are known."""
    cells = {key: given[key] for key in QUESTIONS if key in given}
    if all(key in given for key in (*RATINGS, *PAIR_KEYS)):
        winners = [second if given[key] else first for key, (first, second) in PAIR_KEYS.items()]
        cells |= {key: given[key] for key in RATINGS}
        cells |= {f"{factor}_count": winners.count(factor) for factor in FACTORS}
    return cells


def _put(table: AnswerFile, name: str, task: str, values: dict[str, int]) -> None:
    """Fill in a participant's row for a task. Whatever else a teacher has typed stays."""
    who, what = table.places["participant"], table.places["task"]
    rows = (row for row in table.rows if identity(row.cells[who]) == identity(name))
    row = next((row for row in rows if identity(row.cells[what]) == task), None)
    cells = {column: str(value) for column, value in values.items()}
    table.put(row, cells if row else {"participant": defused(name), "task": task, **cells})
