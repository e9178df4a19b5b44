"""Where takes are kept, and how a take's name becomes a file's."""

import os
import re
import unicodedata
from pathlib import Path
from urllib.parse import quote, unquote

import platformdirs

from purrform.errors import PurrformError
from purrform.studio.messages.files import Card
from purrform.take.purr.file import SUFFIX

_LONGEST = 240  # bytes in a name; file systems allow 255
# What some system forbids or hides, and a percent sign that would be read as an escape.
_RESERVED = re.compile(
    r'[\x00-\x1f\x7f<>:"/\\|?*]|^\.|%(?=[0-9a-f]{2})'
    r"|^(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)).",
    re.IGNORECASE,
)


def takes_folder() -> Path:
    return _chosen("PURRFORM_TAKES") or platformdirs.user_documents_path() / "Purrform"


def autosave_folder() -> Path:
    usual = platformdirs.user_state_path("purrform", appauthor=False) / "autosave"
    return _chosen("PURRFORM_AUTOSAVE") or usual


def _chosen(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else None


def file_for(name: str) -> Path:
    """The file in the takes folder for a name. Reserved characters are escaped, as in a URL."""
    name = unicodedata.normalize("NFC", name).strip()
    if name.lower().endswith(SUFFIX):
        name = name[: -len(SUFFIX)].rstrip()
    if not name:
        raise PurrformError("The take needs a name. Type one.")
    stem = _RESERVED.sub(lambda found: f"%{ord(found[0]):02X}", name)
    if len(stem.encode()) > _LONGEST:
        raise PurrformError("That name is too long for a file. Shorten it.")
    return takes_folder() / f"{stem}{SUFFIX}"


def name_of(path: Path) -> str:
    return unquote(legible(path.stem))


def download_name(name: str, suffix: str) -> str:
    """A download's file name. It is never read back, so reserved characters are dropped."""
    plain = " ".join(re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]', " ", name).split()).strip(". ")
    return f"{plain.encode()[:_LONGEST].decode(errors='ignore') or 'Take'}{suffix}"


def legible(text: str) -> str:
    """Text with any bytes of a file's name that are not Unicode replaced."""
    return text.encode(errors="replace").decode()


def shown(path: Path) -> str:
    """A path as short as a person would write it."""
    if os.name == "posix" and path.is_relative_to(Path.home()):
        path = "~" / path.relative_to(Path.home())
    return legible(str(path))


def saved_takes() -> list[Card]:
    """The takes in the takes folder, newest first."""
    cards = [
        Card(key=key, name=name_of(path), when=when)
        for key, path in _listing().items()
        if (when := _modified(path)) is not None
    ]
    return sorted(cards, key=lambda card: card.when or 0, reverse=True)


def saved_take(key: str) -> Path:
    path = _listing().get(key)
    if path is None:
        raise PurrformError(f"That take is no longer in {shown(takes_folder())}. Choose another.")
    return path


def _listing() -> dict[str, Path]:
    try:
        paths = list(takes_folder().iterdir())
    except OSError:  # it is made by the first save, which says what else may be wrong
        return {}
    return {
        quote(os.fsencode(path.name)): path
        for path in paths
        if path.suffix.lower() == SUFFIX and not path.name.startswith(".")
    }


def _modified(path: Path) -> float | None:
    try:
        return path.stat().st_mtime if path.is_file() else None
    except OSError:
        return None
