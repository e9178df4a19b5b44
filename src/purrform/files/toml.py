"""Parse a user's TOML, with advice on the faults that pasting and word processors bring."""

import re
import tomllib
import unicodedata
from typing import Any

from purrform.errors import PurrformError


def parse_toml(text: str, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise PurrformError(f"{name} is not valid TOML: {error}. {_remedy(text, error)}") from error


def _remedy(text: str, error: Exception) -> str:
    found = ""
    if place := re.search(r"line (\d+), column (\d+)", str(error)):
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :]
    if found.startswith("```"):
        return "Remove the lines of backticks."
    if found.startswith("\r") and "\n" not in text:
        return "Save it with Unix or Windows line endings."
    if found and unicodedata.category(found[0]) in ("Zs", "Cf") and found[0] != " ":
        return f"There is an unseen {unicodedata.name(found[0]).lower()} there. Retype the line."
    return (
        'Write key = "text" with straight quotes, lists in [ ], and paths with / between folders.'
    )
