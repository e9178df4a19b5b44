"""The tools' names and summaries, read from their files without running them.

Running them imports the solver, which is too slow for help and for a mistyped name.
"""

import ast
import functools
from pathlib import Path


@functools.cache
def tool_summaries() -> dict[str, str]:
    """From the first two arguments of each `TOOL = Tool(...)`, which must be plain text."""
    summaries = {}
    for file in sorted((Path(__file__).parent / "tools").glob("*.py")):
        for statement in ast.parse(file.read_bytes()).body:
            match statement:
                case ast.Assign([ast.Name("TOOL")], ast.Call(_, [name, summary, *_])):
                    summaries[ast.literal_eval(name)] = ast.literal_eval(summary)
    return summaries
