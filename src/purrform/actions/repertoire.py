"""Which actions a species has, and the nearest thing that it does for those that it lacks."""

from purrform.species.schema import Actions

AT_EASE = "at-ease"  # it stands at rest. No take asks for this by name.


def played(actions: Actions, name: str) -> str:
    """The action that plays when one is asked for."""
    if name == "sit" and not actions.sits:
        # An animal that carries its belly just off the ground rests by lowering it.
        return "lie" if actions.lies_down == "drop" else AT_EASE
    return name


def lies_on_forearms(actions: Actions) -> bool:
    """Whether it lies on its forearms and hocks, from where it can sit up or curl up."""
    return actions.lies_down in ("sit", "crouch")


def bows(actions: Actions) -> bool:
    """Whether it stretches with its elbows on the ground."""
    return lies_on_forearms(actions)


def stretches_hind_legs(actions: Actions) -> bool:
    return bows(actions) or actions.lies_down == "kneel"


def instead_of(actions: Actions, name: str) -> str | None:
    """Words for what it does in place of an action, or None if it does just that."""
    if name == "sit" and not actions.sits:
        does = "lies down" if played(actions, name) == "lie" else "stands at rest"
        return f"never sits, so it {does}"
    if name == "stretch" and not bows(actions):
        hind = " and, given time, its hind legs" * stretches_hind_legs(actions)
        return f"never bows, so it stands and stretches its neck{hind}"
    if name == "pant" and not actions.pant.jaw:
        return "never pants, so it breathes hard with its mouth shut"
    return None
