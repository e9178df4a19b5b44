"""One HTML file that holds an animal's clips, and drives them by keyboard with no server."""

from base64 import b64encode
from collections.abc import Collection
from pathlib import Path

from purrform.errors import PurrformError
from purrform.files.atomic import replacing

SUFFIX = ".html"

# examples/controller with three.js inside it, as web/vite.controller.ts builds it.
_TEMPLATE = Path(__file__).parents[2] / "assets" / "web" / "controller.html"
_IDLE = "idle-loop"


def check_clips(names: Collection[str]) -> None:
    if _IDLE not in names:
        raise PurrformError(f"A page starts the animal in {_IDLE}, so it must have that clip.")


def write_page(path: Path, model: bytes, facts: str) -> None:
    """`model` is a GLB of in-place clips, and `facts` is their JSON. Base64 needs no escaping."""
    files = b" ".join(
        b'data-%s="data:;base64,%s"' % (name, b64encode(content))
        for name, content in ((b"listing", facts.encode()), (b"model", model))
    )
    head, _, body = _TEMPLATE.read_bytes().rpartition(b"<body>")
    with replacing(path) as draft:
        draft.write_bytes(b"%s<body %s>%s" % (head, files, body))
