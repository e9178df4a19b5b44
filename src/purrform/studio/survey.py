"""Serve the survey's questions, and keep its answers beside the takes."""

import asyncio

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from purrform.studio.files import places
from purrform.studio.http import api_routes, as_json, read_order
from purrform.studio.messages.files import SurveyForm, SurveyItem, SurveyOrder, SurveyRecord
from purrform.studio.session import Session
from purrform.study.questions import FACTORS, LIKERT, QUESTIONS, RATING, TASKS
from purrform.study.records import PAIR_KEYS, Records


class SurveyRoutes:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._records = Records(places.takes_folder() / "Survey")
        self._turns = asyncio.Lock()

    def routes(self) -> list[Route]:
        return api_routes(
            self._session, "/api", ("GET", "/survey", self._form), ("POST", "/answers", self._order)
        )

    async def _form(self, _: Request) -> Response:
        return as_json(await asyncio.to_thread(_form, self._records))

    async def _order(self, request: Request) -> Response:
        order = await read_order(request, SurveyOrder)
        async with self._turns:
            return as_json(await asyncio.to_thread(_carry_out, order, self._records))


def _carry_out(order: SurveyOrder, records: Records) -> SurveyRecord:
    if order.action == "keep":
        records.keep(order.participant, [(a.task, a.key, a.value) for a in order.answers])
    elif order.action == "erase":
        records.erase(order.participant)
    return SurveyRecord(given=records.given(order.participant))


def _form(records: Records) -> SurveyForm:
    numbers = [str(number) for number in range(RATING.low, RATING.high + 1)]
    statements = {f"{name}_a": factor.a for name, factor in FACTORS.items()}
    statements |= {f"{name}_b": factor.b for name, factor in FACTORS.items()}
    return SurveyForm(
        tasks=list(TASKS),
        ratings=[
            SurveyItem(key=key, text=text, low=RATING.low, options=numbers)
            for key, text in statements.items()
        ],
        pairs=[
            SurveyItem(key=key, text="", low=0, options=[FACTORS[name].wish for name in pair])
            for key, pair in PAIR_KEYS.items()
        ],
        likert=[
            SurveyItem(key=key, text=question.text, low=LIKERT.low, options=list(question.scale))
            for key, question in QUESTIONS.items()
        ],
        folder=places.shown(records.folder),
        code=records.free_code(),
    )
