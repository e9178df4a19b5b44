"""The docs point at what is really there."""

import inspect
import re
import tomllib
from itertools import pairwise
from pathlib import Path

import pytest
from typer.main import get_command

import purrform
from purrform.cli.app import app
from purrform.take.purr.schema import FORMAT

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SOURCES = ("src/purrform", "web/src", "art", "tools", "examples", "benchmarks", "tests")


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r'(?:\]\(|(?:src|href)=")(?!\w+:)([^)"\s]+)', prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_every_page_is_linked_from_another():
    links = {
        (page.parent / name).resolve()
        for page in PAGES
        for name in re.findall(r"\]\(([^)#]+\.md)", prose(page))
    }
    assert {page.resolve() for page in PAGES[1:]} <= links


def in_module_columns(text):
    """The code in the columns of tables that are headed Module or Package."""
    names, column = [], None
    for before, line in pairwise(["", *text.splitlines()]):
        cells = [cell.strip() for cell in line.split("|")]
        if not before.startswith("|"):
            column = next((n for n, c in enumerate(cells) if c in ("Module", "Package")), None)
        elif column and line.startswith("|"):
            names += re.findall("`(.*?)`", cells[column])
    return names


@pytest.fixture(scope="module")
def missing():
    """Gives those of some names that end the path of no file or folder, with or without suffix."""
    paths = [ROOT / "web", *(ROOT / folder for folder in SOURCES)]
    paths += [path for folder in SOURCES for path in (ROOT / folder).rglob("*")]
    paths = [path for path in paths if not {"__pycache__", "node_modules"} & set(path.parts)]
    known = [each.as_posix() for path in paths for each in (path, path.with_suffix(""))]
    return lambda names: [
        name for name in names if not any(path.endswith(f"/{name.rstrip('/')}") for path in known)
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_source_files_that_a_page_names_exist(page, missing):
    files = re.findall(r"(?<=[` ])[\w/]+\.(?:py|tsx?|glsl)\b", page.read_text("utf-8"))
    assert not missing(files + in_module_columns(prose(page)))


def test_the_architecture_names_real_folders_and_every_package_in_order(missing):
    text = prose(ROOT / "docs/architecture.md")
    assert not missing(re.findall(r"`([\w.]+/[\w./]*)`", text))
    packages = in_module_columns(text.split("## Packages")[1].split("\n## ")[0])
    assert {path.parent.name for path in ROOT.glob("src/purrform/*/__init__.py")} <= set(packages)
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    assert packages == settings["tool"]["importlinter"]["contracts"][0]["layers"][::-1]


def test_the_species_page_has_examples_that_do_what_it_says(tmp_path, monkeypatch, capsys):
    text = (ROOT / "docs/species.md").read_text("utf-8")
    files = dict(re.findall(r"`(\w+\.toml)`[^`]*```toml\n(.*?)```", text, re.DOTALL))
    assert list(files) == ["spitz.toml", "hare.toml"]
    monkeypatch.chdir(tmp_path)
    for name, content in files.items():
        Path(name).write_text(content, "utf-8")
        purrform.load_rig(preset=name)
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], {})
    gaits = capsys.readouterr().out
    assert "bound" in gaits
    assert "trot" not in gaits


def test_the_synopsis_has_every_option_of_every_command():
    synopsis = (ROOT / "docs/command-line.md").read_text("utf-8").split("```")[1]
    *usages, animal = re.split(r"\n+(?=\S)", synopsis.replace("[TAKE.purr]", "studio").strip())
    for name, command in get_command(app).commands.items():
        own = " ".join(each for each in usages if each.startswith(f"purrform {name} "))
        listed = set(re.findall(r"-[\w-]+", own.replace("ANIMAL", animal)))
        options = [each.opts for each in command.params if each.opts[0].startswith("-")]
        assert not [each for each in options if not listed & set(each)], name


def test_the_page_on_take_files_describes_the_current_format():
    assert f"takejson-format-{FORMAT}" in anchors(ROOT / "docs/purr.md")


def test_the_api_page_has_every_public_name_and_its_true_parameters():
    text = prose(ROOT / "docs/api.md")
    code = " ".join(re.findall("`(.*?)`", text))
    assert set(purrform.__all__) <= set(re.findall(r"\w+", code))
    for name, listed in re.findall(r"`(\w+)\(([^`]*)\)`", text):
        if function := getattr(purrform, name, None) or getattr(purrform.Take, name, None):
            outer = re.sub(r"\w+\(.*?\)|=[^,]*", "", listed)
            assert set(re.findall(r"\w+", outer)) <= set(inspect.signature(function).parameters), (
                name
            )
