"""Names of participants and tasks, as people type them and as a spreadsheet may safely see them."""

import html
import re
import unicodedata

# A spreadsheet set to another delimiter starts a cell in the middle of a name.
_FORMULA = r"""((?:^|[,;|])[\s"]*)'*(?=[-+=@])"""


def tidy(name: str) -> str:
    """On one line, with single spaces, and without the marks that `defused` adds."""
    # A letter that a file's encoding lacks is kept there as a character reference.
    name = re.sub(r"&#\d{3,7};", lambda found: html.unescape(found[0]), name)
    spaced = " ".join(unicodedata.normalize("NFKC", name).split())
    kept = "".join(c for c in spaced if c.isprintable() or c in "\u200c\u200d")  # joiners spell
    return re.sub(_FORMULA, r"\1", kept.strip())


def identity(name: str) -> str:
    """Equal for two spellings of one name."""
    return tidy(name).casefold()


def defused(name: str) -> str:
    """With an apostrophe wherever a spreadsheet might see a formula start."""
    return re.sub(_FORMULA, r"\1'", tidy(name))
