"""How often the anatomy is still found when a model is rigged in other ways.

    uv run python benchmarks/detection.py [--seeds N] [--first SEED] [MODEL...]

Each model must stand facing +Z with one skin. Its truth is its own map, or else what is found in
it unchanged, so check that with `purrform rig`. The built-in cat and the tests' builds are added.
"""

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from purrform import PurrformError
from purrform.formats.gltf.document import Document, Json
from purrform.formats.gltf.reader import read_gltf
from purrform.rig.anatomy_map import map_in
from purrform.rig.detect.detector import find_map
from purrform.rig.loader import CAT

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
beasts, mutants, mutations, trimmings = map(
    import_module, ("beasts", "mutants", "mutations", "trimmings")
)


def animals(paths: list[Path]) -> Iterator[tuple[str, Document, Json]]:
    for path in (*paths, CAT):
        model = read_gltf(path)
        truth = map_in(model) or find_map(model).map
        legs = {n: [*v.values()] if isinstance(v, dict) else v for n, v in truth["legs"].items()}
        yield path.stem, model, truth | {"legs": legs}
    with tempfile.TemporaryDirectory() as folder:
        for body in ("dog", "horse", "dachshund"):
            made = beasts.beast(folder, body)
            yield body, read_gltf(made.path), made.map


def outcome(model: Document, truth: Json) -> tuple[str, list[str]]:
    try:
        faults = mutants.faults(find_map(model).map, truth)
    except PurrformError:
        return "refused", []
    if {"up", "forward"} & set(faults):
        return "turned", faults
    return "leg" if set(mutants.LEGS) & set(faults) else "backbone" if faults else "right", faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=0)
    options = parser.parse_args()
    total: Counter[str] = Counter()
    for number, (name, model, truth) in enumerate(animals(options.models)):
        counts: Counter[str] = Counter()
        for n in range(options.first, options.first + options.seeds):
            seed = 1000 * number + n
            mutant, wanted, changes = mutations.mutated(model, truth, seed, trimmings.mix(seed))
            kind, faults = outcome(mutant, wanted)
            counts[kind] += 1
            if kind != "right":
                print(f"  {name} {seed}: {kind} {' '.join(faults)} after {', '.join(changes)}")
        print(name, dict(counts), flush=True)
        total += counts
    print("all", dict(total))


if __name__ == "__main__":
    main()
