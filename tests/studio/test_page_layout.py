"""The page's folders import one way, in the order that web/README.md gives."""

import re
from pathlib import Path

WEB = next(
    folder / "web" for folder in Path(__file__).resolve().parents if (folder / "web").is_dir()
)
SOURCE = WEB / "src"
ORDER = re.findall(r"^\| `(\w+)` +\|", (WEB / "README.md").read_text("utf-8"), re.MULTILINE)
MODULES = sorted(SOURCE.glob("*/**/*.ts*"))


def imported_by(module):
    """The page's own files that a module loads, or takes types from. Modules have no suffix."""
    names = re.findall(r'(?:from |import[ (])"(\.[^"]+)"', module.read_text("utf-8"))
    paths = [(module.parent / name).resolve() for name in names]
    return [path for path in paths if path.is_relative_to(SOURCE)]


def test_each_folder_imports_only_from_those_before_it():
    def rank(path):
        return ORDER.index(path.relative_to(SOURCE).parts[0])

    inside = [(module, target) for module in MODULES for target in imported_by(module)]
    assert {rank(path) for pair in inside for path in pair} == set(range(len(ORDER)))
    assert [(module, target) for module, target in inside if rank(target) > rank(module)] == []


def test_every_module_and_style_sheet_is_imported():
    """One that only listens for events is needed by no name, so the compiler would not miss it."""
    entries = [SOURCE / "main.tsx", SOURCE / "phone/main.tsx"]
    imported = {path for module in (*entries, *MODULES) for path in imported_by(module)}
    files = {module.with_suffix("") for module in MODULES if module not in entries}
    assert (files | set(SOURCE.rglob("*.css"))) - imported == set()


def test_no_two_modules_are_one_where_file_names_ignore_case():
    names = [str(module.with_suffix("")).lower() for module in MODULES]
    assert len(set(names)) == len(names)
