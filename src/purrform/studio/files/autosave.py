"""Keep one autosave level with the open take, for as long as that has unsaved changes."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from purrform.errors import PurrformError
from purrform.studio.files.documents import Document
from purrform.studio.files.places import autosave_folder, legible, shown
from purrform.studio.files.shelf import Slot
from purrform.studio.session import Session
from purrform.studio.staging import Staged
from purrform.take.document import Take

PERIOD = 0.7  # seconds between looks at the take


class Autosave:
    """Its caller makes one call at a time."""

    def __init__(self, session: Session) -> None:
        self.trouble: str | None = None
        self._session = session
        self._slot: Slot | None = None
        self._written: Take | None = None

    async def update(self, document: Document, saved: Take | None) -> None:
        """`saved` is the take that needs no keeping. Costs nothing if nothing has changed."""
        now = self._session.now
        level = self._slot is None if now.take is saved else now.take is self._written
        if self._session.strokes or not level:
            await asyncio.to_thread(self._update, now, self._session.snapshot(), document, saved)

    def adopt(self, slot: Slot | None) -> None:
        """Drop the present autosave, and carry on in a restored one or none."""
        if self._slot:
            self._slot.delete()
        self._slot, self._written = slot, None

    def leave(self) -> None:
        """Leave the present autosave behind, to be offered back."""
        if self._slot:
            self._slot.release()
        self._slot = self._written = None

    def _update(
        self, now: Staged, snapshot: Callable[[], Take], document: Document, saved: Take | None
    ) -> None:
        take = now.take
        with suppress(PurrformError):  # a stroke that cannot be kept must not cost the rest
            take = snapshot()
        if take is saved:
            self.adopt(None)
        elif take is not self._written:
            # Planning a path that is still being drawn would slow the drawing.
            drawn = take.paths[len(now.take.paths) :]
            duration = now.duration + sum(path.recording.times[-1] for path in drawn)
            self.write(take, document, duration, self._session.given)

    def write(self, take: Take, document: Document, duration: float, given: Take) -> None:
        try:
            if self._slot and not self._slot.folder.is_dir():  # something has tidied it away
                self.leave()
            self._slot = self._slot or Slot.new()
            self._slot.write(take, document, duration, given)
        except (OSError, PurrformError) as error:
            reason = getattr(error.__cause__ or error, "strerror", None) or str(error).rstrip(".")
            self.trouble = self.trouble or legible(
                f"Autosave cannot write in {shown(autosave_folder())}: {reason}. "
                "Save your take yourself until that is mended."
            )
        else:
            self._written, self.trouble = take, None
