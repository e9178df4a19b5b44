"""The actions of a fight: each species' own strike, and a pounce."""

from purrform.actions.choreography import ActionKind
from purrform.actions.pouncing import POUNCE
from purrform.actions.strikes import STRIKES

KINDS = {
    "attack": ActionKind("fight", "#e89a8c", lambda actions: STRIKES[actions.attacks]),
    "pounce": ActionKind("fight", "#e8b27c", lambda actions: POUNCE if actions.pounces else None),
}
