"""What the docs name must exist, in the examples that can't be run too."""

import re
from functools import cache

import pytest
import typer

from driver.command import ROOT
from windfall.cli.main import _app

PAGES = sorted(
    page
    for pattern in ("*.md", "docs/**/*.md", "examples/*.md", "examples/*/*.md", "libs/*.md")
    for page in ROOT.glob(pattern)
)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    """Without its blocks of code, in which a comment looks like a heading."""
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links(page):
    return re.findall(r'(?:\]\(|<img src=")(?!https?:)([^)"#]*)#?([^)"]*)[)"]', prose(page))


@cache
def anchors(page):
    text = prose(page)
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    slugs = {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
    return slugs | set(re.findall(r'<a name="(.*?)"', text))


@each_page
def test_its_links_lead_somewhere(page):
    for path, anchor in set(links(page)):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)


@pytest.mark.parametrize("readme", ["README.md", "README.zh-CN.md", "docs/README.md"])
def test_a_readme_links_every_page(readme):
    index = ROOT / readme
    linked = {index.parent / path for path, _ in links(index)}
    assert set(ROOT.glob("docs/*.md")) - linked - {index} == set()


def figures_in_tables(page):
    return re.findall(r"(?<=\| )[\d,.]+(?= [|(])", prose(page))


def test_the_readmes_figures_are_those_that_were_measured():
    headlines = set(figures_in_tables(ROOT / "README.md"))
    assert headlines and headlines <= set(figures_in_tables(ROOT / "docs/performance.md"))


def test_the_two_readmes_have_the_same_sections_links_and_figures():
    def outline(page):
        shape = re.findall(r"^(?:#+|-|\|)", prose(page), re.MULTILINE)
        return shape, set(links(page)[1:]), figures_in_tables(page)  # the first link leads to the other

    assert outline(ROOT / "README.md") == outline(ROOT / "README.zh-CN.md")


def test_the_commands_and_flags_that_it_shows_exist():
    windfall = typer.main.get_command(_app(""))
    text = "\n".join(page.read_text() for page in PAGES)
    lines = re.findall(r"(?:^|`|\$\(|bin/)windfall ([a-z][^`#|>)\n]*)", text, re.MULTILINE)
    assert len(lines) > 50
    for line in lines:
        command, words = windfall, line.split()
        while words and hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {flag for parameter in command.params for flag in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= known, line


def test_the_make_targets_that_it_shows_exist():
    targets = " ".join(re.findall(r"^([a-z -]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)).split()
    shown = {name for page in PAGES for name in re.findall(r"(?:^|`)make ([a-z-]+)", page.read_text(), re.M)}
    assert {"demo", "test"} <= shown <= set(targets)
