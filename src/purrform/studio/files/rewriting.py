"""Replace a take's file again and again, at a cost that does not grow with its ground.

The ground comes first in the zip. The file that a write replaces is kept as a spare, and the next
write changes only what follows the ground in that spare before renaming it into place. So the
take's own file is never written to, and is always a whole take.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from purrform.files.atomic import replacing, version_of
from purrform.take.purr.archive import ZipEnd, end_of, write_archive
from purrform.take.purr.packing import GROUND


@dataclass(frozen=True)
class _Copy:
    """A file that starts with a ground."""

    ground: bytes
    end: ZipEnd  # as it was with the ground alone
    version: tuple[int, ...] = ()  # which shows whether anything else has changed the file


class Rewriter:
    """Writes one file, which nothing else may write meanwhile."""

    def __init__(self, path: Path) -> None:
        self._path, self._spare_path = path, path.with_name("spare")
        self._newest: _Copy | None = None
        self._spare: _Copy | None = None

    def write(self, files: Mapping[str, bytes]) -> None:
        # They are forgotten first, since after a failure both names may be of one file.
        newest, spare, self._newest, self._spare = self._newest, self._spare, None, None
        ground, copy = files.get(GROUND), None
        with replacing(self._path) as draft:
            if ground is None:
                write_archive(draft, files)
            else:
                copy = self._start(draft, ground, spare)
                rest = {name: data for name, data in files.items() if name != GROUND}
                write_archive(draft, rest, after=copy.end)
            self.tidy()
            if newest and newest.ground is ground:
                with suppress(OSError):  # on a drive with no hard links, every write is whole
                    os.link(self._path, self._spare_path)
        if copy:
            self._newest, self._spare = replace(copy, version=version_of(self._path)), newest

    def tidy(self) -> None:
        """Free the spare's room on the disk."""
        self._spare_path.unlink(missing_ok=True)

    def _start(self, draft: Path, ground: bytes, spare: _Copy | None) -> _Copy:
        """Make the draft a file that starts with the ground."""
        if spare and spare.ground is ground and spare.version == version_of(self._spare_path):
            self._spare_path.replace(draft)
            return spare
        write_archive(draft, {GROUND: ground})
        return _Copy(ground, end_of(draft))
