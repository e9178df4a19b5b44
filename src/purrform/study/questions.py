"""What is asked. The factors and scales are the paper's; the wording is our own."""

from typing import NamedTuple

OVERALL = "overall"
TASKS = ("gaits", "jump", "happy", "bird", "hind", OVERALL)  # the lessons in order, then the end

# Five rounds in which each factor meets one other, and is first in two or three of its pairs.
_ROUNDS = ("05 14 32", "20 43 51", "01 24 35", "40 13 52", "03 21 45")

_AGREE = ("Not at all true", "Mostly untrue", "In between", "Mostly true", "Entirely true")
_EFFECT = ("Much harder", "Harder", "No different", "Easier", "Much easier")
_OFTEN = ("Hardly ever", "Seldom", "Half the time", "Usually", "Nearly always")


class Factor(NamedTuple):
    title: str
    a: str  # the two statements that are rated
    b: str
    wish: str  # how it is offered in a paired comparison


class LikertQuestion(NamedTuple):
    topic: str
    text: str
    scale: tuple[str, ...]  # for the answers 1 to 5


class Scale(NamedTuple):
    low: int
    high: int


RATING, COUNT, LIKERT = Scale(0, 10), Scale(0, 5), Scale(1, 5)

FACTORS = {
    "exploration": Factor(
        "Exploration",
        "I could try one idea after another without much trouble.",
        "I could keep track of my attempts, and tell which worked best.",
        "Trying lots of ideas",
    ),
    "enjoyment": Factor(
        "Enjoyment",
        "I had a good time.",
        "I would gladly come back and do more of this.",
        "Having a good time",
    ),
    "collaboration": Factor(
        "Collaboration",
        "A friend could easily have joined in.",
        "It would be simple to pass my work to someone else to build on.",
        "Working with other people",
    ),
    "expressiveness": Factor(
        "Expressiveness",
        "I could give the animal the character that I had in mind.",
        "There was room for my own imagination.",
        "Putting my own stamp on it",
    ),
    "immersion": Factor(
        "Immersion",
        "I was thinking about the animal, and hardly about the controls.",
        "I lost track of what was going on around me.",
        "Being absorbed in it",
    ),
    "results": Factor(
        "Results worth effort",
        "The animation repaid the work that I put in.",
        "I am pleased with how it turned out.",
        "A result that repays the work",
    ),
}
_NAMES = tuple(FACTORS)
PAIRS = tuple((_NAMES[int(p[0])], _NAMES[int(p[1])]) for each in _ROUNDS for p in each.split())
QUESTIONS = {
    "q1": LikertQuestion("Fun to use", "Purrform was fun.", _AGREE),
    "q2": LikertQuestion(
        "Natural control", "Moving the animal with my wand, mouse or finger came naturally.", _AGREE
    ),
    "q3": LikertQuestion(
        "Whole parts over joints",
        "I liked moving a whole tail, head or leg better than turning one joint at a time.",
        _AGREE,
    ),
    "q4": LikertQuestion(
        "Automation helps creativity",
        "The animal does some of the moving by itself. That made being creative…",
        _EFFECT,
    ),
    "q5": LikertQuestion(
        "Would rather not perform",
        "Given the choice, I would set poses with a mouse and keys instead of acting them out.",
        _AGREE,
    ),
    "q6": LikertQuestion(
        "Moved as meant", "How often did the animal move the way you meant?", _OFTEN
    ),
    "q7": LikertQuestion(
        "Could make their own", "I could now animate an idea of my own, beyond the lessons.", _AGREE
    ),
}

RATINGS = tuple(f"{factor}_{bank}" for bank in "ab" for factor in FACTORS)
COUNTS = tuple(f"{factor}_count" for factor in FACTORS)
INDEX_COLUMNS = tuple(f"{factor}_{part}" for factor in FACTORS for part in ("a", "b", "count"))
REQUIRED = ("participant", "task", *INDEX_COLUMNS)
COLUMNS = (*REQUIRED, *QUESTIONS)
SCALES = (
    dict.fromkeys(RATINGS, RATING) | dict.fromkeys(COUNTS, COUNT) | dict.fromkeys(QUESTIONS, LIKERT)
)
