"""`purrform rig` and `purrform species`: what Purrform knows of an animal, in editable form."""

import json
import shlex
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, echo

from purrform.cli.console import rigging_bar, say, say_notes
from purrform.cli.options import HeightOption, MapOption, PresetOption, file_size
from purrform.errors import PurrformError
from purrform.species.catalogue import built_in_text, species_names

_MODEL = "A four-legged animal, as glTF, FBX, OBJ, STL or PLY."
_SPECIES = f"One of {', '.join(species_names())}."
_OUTPUT = (
    "Write the anatomy to MAP.json, to edit and give to any command as --map, or write the rigged "
    "model to RIGGED.glb or RIGGED.fbx."
)
_ROWS = {
    **{part: part for part in ("up", "forward", "spine", "neck", "head", "tail")},
    **{"LF": "left fore", "RF": "right fore", "LH": "left hind", "RH": "right hind"},
    **{part: part for part in ("jaw", "ears", "eyes")},
}


def rig(
    model: Annotated[str | None, Argument(metavar="MODEL", help=_MODEL)] = None,
    as_json: Annotated[bool, Option("--json", help="Print it as JSON.")] = False,
    output: Annotated[str | None, Option("--output", "-o", metavar="FILE", help=_OUTPUT)] = None,
    anatomy: MapOption = None,
    height: HeightOption = None,
    preset: PresetOption = None,
) -> None:
    """Show which joints are a model's spine, head, tail and legs. Rig a bare mesh."""
    if not model:
        raise PurrformError("MODEL is missing. Name its file, as in: purrform rig wolf.glb")

    from purrform.export.rig_report import describe_rig

    with rigging_bar() as progress:
        report = describe_rig(
            model, height=height, anatomy=anatomy, preset=preset, output=output, progress=progress
        )
    say(json.dumps(report, indent=2) if as_json else "\n".join(_lines(report, preset is None)))
    if not as_json:
        say_notes(report["notes"])
    if output and not output.lower().endswith(".json"):
        say(f"Wrote {output} ({file_size(Path(output))}).", to_stderr=as_json)
    elif output:
        use = shlex.join(["--rig", model, "--map", output])
        say(f"Wrote {output}. Edit it, then use it with: {use}", to_stderr=as_json)


def _lines(report: dict[str, Any], guessed: bool) -> Iterator[str]:
    size, units, sure = report["size"], report["units_per_metre"], report["confidence"] or {}
    yield (
        f"{report['model']}: a four-legged animal of {report['joints']:,} joints and "
        f"{report['triangles']:,} triangles"
    )
    yield (
        f"  size        {report['hip_height']:.3g} m at the hip; {size['length']:.3g} m long, "
        f"{size['height']:.3g} m high, {size['width']:.3g} m wide"
    )
    yield f"  unit        {'metres' if units == 1 else f'{units:g} to the metre'}"
    yield f"  moves as    {report['preset']}{' (guessed from its names and build)' * guessed}"
    yield "\n  part        sure  joints" if sure else "\n  part              joints, from its map"
    parts = report["map"] | report["map"]["legs"]
    for part, title in _ROWS.items():
        if parts.get(part) is not None or part in ("neck", "head", "tail"):
            text = (
                _direction(parts[part]) if part in ("up", "forward") else _joints(parts.get(part))
            )
            lead = f"  {title:<12}{f'{sure[part]:.0%}' if part in sure else '':>4}  "
            yield from textwrap.wrap(
                text, 100, initial_indent=lead, subsequent_indent=" " * 20, break_on_hyphens=False
            )
    yield ""
    for pair, bend in report["bends"].items():
        text = f"{bend['joint']} points {bend['points']}: {bend['reason']}"
        yield from textwrap.wrap(
            text, 100, initial_indent=f"  {pair + ' bend':<12}", subsequent_indent=" " * 14
        )


def _joints(value: Any) -> str:
    if isinstance(value, dict | list):
        listed = value.values() if isinstance(value, dict) else value
        return ", ".join(_joints(each) for each in listed if each is not None) or "none"
    return "none" if value is None else value if isinstance(value, str) else f"node {value}"


def _direction(vector: list[float]) -> str:
    if len(axes := [(v, name) for v, name in zip(vector, "XYZ", strict=True) if v]) == 1:
        return f"{'+' if axes[0][0] > 0 else '-'}{axes[0][1]}"
    return "({:.2f}, {:.2f}, {:.2f})".format(*vector)


def species(name: Annotated[str, Argument(metavar="NAME", help=_SPECIES)]) -> None:
    """Print a built-in species' file. Edit a copy, and give it to --preset."""
    echo(built_in_text(name), nl=False)
