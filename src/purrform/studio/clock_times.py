"""Write the moments in a note as the timeline's ruler does, such as 1:07.5 for 67.5 s.

The engine's notes give seconds, which is what the command line and the API take.
"""

import re

_SECONDS = re.compile(r"(\d+)(\.\d+)(?: s\b)?")
# A time after these words is a moment of the take, unless it is said to be of a recording.
_MOMENTS = re.compile(
    r"""(?<= )(['"]).*?\1"""  # a user's name for something, which is passed over
    r"|\b(?:at|from|there is) (?:\d+\.\d+(?: s)?(?:, | and | to ))*\d+\.\d+ s\b"
    r"(?! (?:of|into) (?:the|a path's) recording)"
)


def with_clock_times(text: str) -> str:
    """A note whose moments are all in the first minute is as plain in seconds, and stays so."""
    spans = (found[0] for found in _MOMENTS.finditer(text) if not found[1])
    if all(int(whole) < 60 for span in spans for whole, _ in _SECONDS.findall(span)):
        return text
    return _MOMENTS.sub(
        lambda found: found[0] if found[1] else _SECONDS.sub(_clock, found[0]), text
    )


def _clock(found: re.Match[str]) -> str:
    minutes, seconds = divmod(int(found[1]), 60)
    return f"{minutes}:{seconds:02}{found[2]}"
