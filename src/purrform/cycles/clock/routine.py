"""Times of day, and what the character does at each."""

import datetime
import re

from purrform.cycles.algebra import CYCLES, SHARED, Player
from purrform.cycles.sprites import Sprites
from purrform.errors import PurrformError

# The hour at which each activity starts. The day begins and ends asleep.
ROUTINE = (
    (0.0, "sleep"),
    (6.0, "walk"),
    (8.0, "run"),
    (10.0, "tired"),
    (11.5, "walk"),
    (13.5, "run"),
    (15.0, "walk"),
    (16.5, "run"),
    (18.0, "tired"),
    (19.5, "walk"),
    (21.5, "sleep"),
)
_TIME = re.compile(r"(\d{1,2}?)(?:[:.h]?([0-5]\d)(?::([0-5]\d))?|h)?\s*(?:([ap])\.?\s*(?:m\.?)?)?")
_WORDS = {"noon": "12:00", "midday": "12:00", "midnight": "0:00"}


def read_time(time: str | datetime.time) -> float:
    """Hours since midnight, from a time as people type it."""
    text = str(time).strip().lower()
    if text == "now":
        time = datetime.datetime.now().astimezone().time()
    if isinstance(time, datetime.time):
        text = time.strftime("%H:%M:%S")
    if found := _TIME.fullmatch(_WORDS.get(text, text)):
        hour, minute, second = (int(part or 0) for part in found.groups()[:3])
        hours = (hour * 3600 + minute * 60 + second) / 3600
        if not found[4] and hours <= 24:
            return hours % 24
        if found[4] and 1 <= hour <= 12:
            return hours % 12 + (12 if found[4] == "p" else 0)
    raise PurrformError(f"{time!r} is not a time of day. Write it as 7:05, 19:05 or 7:05 pm.")


def minutes(hour: float) -> int:
    """Whole minutes since midnight, safe from an hour that was rounded down."""
    return int(hour * 60 + 1e-6)


def activity_at(hour: float) -> str:
    return next(activity for start, activity in reversed(ROUTINE) if start <= hour % 24)


def player_at(hour: float) -> Player:
    """For a still picture: each minute shows the next pose of the cycle."""
    cycle = CYCLES[activity_at(hour)]
    return Player(cycle.poses[minutes(hour) % len(cycle.poses)], cycle.step)


def play_day(sprites: Sprites, count: int, fps: float) -> list[Player]:
    """The player in each of `count` frames from midnight. The last leads back into the first."""

    def hold(activity: str) -> int:
        return max(round(sprites.loops[activity].seconds * fps), 1)

    wanted = [activity_at(24 * frame / count) for frame in range(count)]
    player, held = Player.of("sleep"), 0
    players = []
    for activity in wanted:
        # A stride is finished on the way between walking and running. Other changes are cuts.
        joined = all(SHARED[0] in CYCLES[name] for name in (activity, player.activity))
        if held >= hold(player.activity) or not (joined or activity == player.activity):
            player, held = player.advance(activity), 0
        players.append(player)
        held += 1

    # The evening's sleep is stretched to a whole number of breaths, so that the day loops.
    evening = next((n for n, activity in enumerate(reversed(wanted)) if activity != "sleep"), 0)
    sleep = CYCLES["sleep"]
    beats = len(sleep.poses) * max(round(evening / hold("sleep") / len(sleep.poses)), 1)
    for frame in range(evening):
        pose = sleep.poses[frame * beats // evening % len(sleep.poses)]
        players[count - evening + frame] = Player(pose, sleep.step)
    return players
