"""What the command line says with a flag, the page says with a control."""

import ast
import re
from pathlib import Path

import pytest

import purrform
from purrform.studio.advice import Control, controls, plain
from purrform.studio.messages.requests import Problem

SOURCE = Path(purrform.__file__).parent
# These check the options of a command or a function, which the studio never gets wrong.
COMMANDS_ONLY = re.compile(
    r"^(cli|batch|study|studio|wand/trackers)/|sources\.py|animating\.py|layering\.py"
)


def messages():
    """Every string in the engine but docstrings, with an X for each value."""
    for path in sorted(SOURCE.rglob("*.py")):
        if not COMMANDS_ONLY.search(path.relative_to(SOURCE).as_posix()):
            nodes = list(ast.walk(ast.parse(path.read_bytes())))
            inner = [n.value for n in nodes if isinstance(n, ast.Expr)]
            inner += [part for n in nodes if isinstance(n, ast.JoinedStr) for part in n.values]
            for node in (n for n in nodes if n not in inner):
                parts = node.values if isinstance(node, ast.JoinedStr) else [node]
                if isinstance(node, ast.JoinedStr | ast.Constant):
                    yield "".join(
                        str(p.value) if isinstance(p, ast.Constant) else "X" for p in parts
                    )


def test_no_message_of_the_engine_reaches_the_page_with_a_flag():
    flagged = [text for text in messages() if re.search(r" --[a-z]|purrform [a-z]+ [-A-Z]", text)]
    assert len(flagged) > 15
    # Some are the last sentence of another.
    sent = (
        Problem(id=None, text=f"It failed. {text.strip()}").model_dump()["text"] for text in flagged
    )
    assert [text for text in sent if re.search("--|purrform ", text)] == []


@pytest.mark.parametrize(
    ("text", "words", "offered"),
    [
        ("It rises by 8.5 m. If z is its height, use --up z.", "It rises by 8.5 m.", ["up", "z"]),
        ("It is long. If not, set --scale. So there.", "It is long. So there.", ["scale", None]),
        ("Unsure. Check with `purrform rig`, or here.", "Unsure.", ["parts", None]),
    ],
)
def test_advice_becomes_a_control(text, words, offered):
    assert plain(text) == words
    assert [[each.option, each.value] for each in controls(text)] == [offered]


def test_each_reading_of_a_date_is_a_button():
    text = "It is ambiguous. Add --date-order dmy for 3 April, or --date-order mdy for 4 March."
    assert list(controls(text)) == [
        Control("date-order", "3 April", "dmy"),
        Control("date-order", "4 March", "mdy"),
    ]


def test_a_name_that_looks_like_advice_stays():
    text = "Done. The layer 'Use --up z. Use --scale.' is kept."
    assert plain(text).startswith("Done. The layer 'Use --up z.")


def test_a_post_is_spoken_of_in_words():
    with pytest.raises(purrform.PurrformError, match=r"^The bird would hang inside a block\."):
        purrform.Stage([purrform.Block(0, 0.6, 0.6, 1, 0.5)], purrform.Post(0, 0))
