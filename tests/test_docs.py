"""The docs point at what is really there."""

import inspect
import re
from pathlib import Path

import pytest

import purrform

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SOURCES = ("src/purrform", "web/src", "art", "tools", "examples", "benchmarks")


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


def test_the_architecture_names_real_modules_and_every_package():
    text = prose(ROOT / "docs/architecture.md")
    named = set(re.findall(r"`([\w.]+/[\w./]*|\w+\.(?:py|tsx?))`", text))
    column = None
    for line in text.splitlines():
        cells = [cell.strip() for cell in line.split("|")]
        if len(cells) == 1:
            column = None
        elif column is None:
            column = next((n for n, cell in enumerate(cells) if cell in ("Module", "Package")), 0)
        else:
            named.update(re.findall("`(.*?)`", cells[column]))
    paths = [path for folder in SOURCES for path in (ROOT / folder).rglob("*")]
    paths += [ROOT / "web", ROOT / "web/src", *(ROOT / "tests").glob("*.py")]
    known = [each.as_posix() for path in paths for each in (path, path.with_suffix(""))]
    assert not [
        name for name in named if not any(path.endswith(f"/{name.rstrip('/')}") for path in known)
    ]
    assert {path.parent.name for path in ROOT.glob("src/purrform/*/__init__.py")} <= named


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
