"""Tell the pages which of the lessons' goals the take meets, soon after each change."""

import asyncio
import logging

from purrform.studio.judging import judge
from purrform.studio.messages.lessons import Goals
from purrform.studio.session import Session

QUIET = 0.25  # seconds without a change before judging, so that a drag is judged once


class Tutor:
    """Make it before the session starts, and `run` it for as long as the studio does."""

    def __init__(self, session: Session) -> None:
        self._session, self._changed = session, asyncio.Event()
        session.watchers.append(self._notice)

    def _notice(self) -> None:
        self._session.audience.withdraw(Goals)
        self._changed.set()

    async def run(self) -> None:
        session = self._session
        while True:
            await self._changed.wait()
            while self._changed.is_set():
                self._changed.clear()
                await asyncio.sleep(QUIET)
            revision = session.revision
            try:
                goals = await asyncio.to_thread(judge, session.now, session.given)
            except Exception:  # the next take may fare better, and the studio needs no lessons
                logging.getLogger(__name__).exception("The lessons could not judge this take.")
            else:
                if not self._changed.is_set():
                    session.audience.publish(Goals(revision=revision, goals=goals))
