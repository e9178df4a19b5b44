"""The page's folders import one way, in the order that web/README.md gives."""

import re
from pathlib import Path

WEB = next(
    folder / "web" for folder in Path(__file__).resolve().parents if (folder / "web").is_dir()
)
SOURCE = WEB / "src"
ORDER = re.findall(r"^\| `(\w+)` +\|", (WEB / "README.md").read_text("utf-8"), re.MULTILINE)
MODULES = sorted(SOURCE.glob("*/**/*.ts*"))


def test_each_folder_imports_only_from_those_before_it():
    def rank(path):
        return ORDER.index(path.relative_to(SOURCE).parts[0])

    imports = [
        (module, (module.parent / name).resolve())
        for module in MODULES
        for name in re.findall(r'(?:from |import[ (])"(\.[^"]+)"', module.read_text("utf-8"))
    ]
    inside = [(module, target) for module, target in imports if target.is_relative_to(SOURCE)]
    assert {rank(path) for pair in inside for path in pair} == set(range(len(ORDER)))
    assert [(module, target) for module, target in inside if rank(target) > rank(module)] == []


def test_no_two_modules_are_one_where_file_names_ignore_case():
    names = [str(module.with_suffix("")).lower() for module in MODULES]
    assert len(set(names)) == len(names)
