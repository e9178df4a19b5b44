"""What follows for other actions from the way in which a species lies down."""

from purrform.species.schema import Actions


def lies_on_forearms(actions: Actions) -> bool:
    """Whether it lies on its forearms and hocks, from where it can sit up or curl up."""
    return actions.lies_down in ("sit", "crouch")


def bows(actions: Actions) -> bool:
    """Whether it stretches with its elbows on the ground."""
    return lies_on_forearms(actions)


def stretches_hind_legs(actions: Actions) -> bool:
    return bows(actions) or actions.lies_down == "kneel"
