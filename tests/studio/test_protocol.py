import runpy
from pathlib import Path

TOOL = Path(__file__).resolve().parents[2] / "tools" / "protocol.py"


def test_the_page_has_the_same_messages_as_the_server():
    tool = runpy.run_path(str(TOOL))
    written = tool["TARGET"].read_text(encoding="utf-8")
    assert written == tool["generate"](), "Run `uv run python tools/protocol.py`."
