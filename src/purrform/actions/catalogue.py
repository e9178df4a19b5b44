"""Every action that a take can ask for, and what each species does for it."""

from purrform.actions import (
    calls,
    feeding,
    grooming,
    idles,
    pouncing,
    reactions,
    rearing,
    shaking,
    strikes,
)
from purrform.actions.choreography import ActionKind, Choreography
from purrform.actions.model_actions import model_actions
from purrform.actions.resting import LIE, SIT, SLEEP
from purrform.actions.standing import STAND_AT_EASE
from purrform.actions.stretch import STRETCH
from purrform.body.species import species_of
from purrform.rig.model import Rig
from purrform.species.schema import Actions

AT_EASE = "at-ease"  # it stands at rest. No take asks for this by name.
SHORTEST, _USUAL = 0.5, 4.0  # seconds of any action, and of one with no usual length
CLIP_COLOUR = "#e6c8a0"  # of the band of an action from a donor

KINDS: dict[str, ActionKind] = {
    "sit": ActionKind("rest", "#badeb4", lambda actions: SIT if actions.sits else None),
    "lie": ActionKind("rest", "#8cc8b0", lambda _: LIE),
    "sleep": ActionKind("rest", "#96aecc", lambda _: SLEEP),
    "stretch": ActionKind("rest", "#ecb8ce", lambda _: STRETCH),
    "pant": ActionKind("rest", "#d6be96", lambda _: None),  # `breathing` lays it over the rest
    **idles.KINDS,
    **feeding.KINDS,
    **grooming.KINDS,
    **shaking.KINDS,
    **calls.KINDS,
    **rearing.KINDS,
    **strikes.KINDS,
    **pouncing.KINDS,
    **reactions.KINDS,
}
ACTION_NAMES = tuple(KINDS)


def played(actions: Actions, name: str) -> str:
    """The action that plays when one is asked for."""
    if name == "pant" or KINDS[name].way(actions):
        return name
    # An animal that carries its belly just off the ground rests by lowering it.
    return "lie" if name == "sit" and actions.lies_down == "drop" else AT_EASE


def choreography_of(actions: Actions, name: str) -> Choreography:
    """Of an action that is `played` from a stand."""
    return (name != AT_EASE and KINDS[name].way(actions)) or STAND_AT_EASE


def names_for(rig: Rig) -> tuple[str, ...]:
    """The actions that can be asked of an animal: these, and those of its donor."""
    return tuple(dict.fromkeys((*ACTION_NAMES, *model_actions(rig))))


def duration_for(rig: Rig, name: str) -> float:
    """Seconds that an action lasts unless it is told otherwise. A donor's keeps its own length."""
    if clip := model_actions(rig).get(name):
        return max(clip.length, SHORTEST)
    way = KINDS[name].way(species_of(rig).actions) if name in KINDS else None
    return max(way.usual * rig.time_scale, SHORTEST) if way and way.usual else _USUAL


def instead_of(actions: Actions, name: str) -> str | None:
    """Words for what it does in place of an action, or None if it does just that."""
    if name == "stretch" and not actions.lies_on_forearms:
        hind = " and, given time, its hind legs" * actions.stretches_hind_legs
        return f"never bows, so it stands and stretches its neck{hind}"
    if name == "pant" and not actions.pant.jaw:
        return "never pants, so it breathes hard with its mouth shut"
    if name in KINDS and (other := played(actions, name)) != name:
        return f"never {name}s, so it {'lies down' if other == 'lie' else 'stands at rest'}"
    return None
