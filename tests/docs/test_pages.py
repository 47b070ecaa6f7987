"""The manual agrees with the product, and its links lead somewhere."""

import re
import shlex

import pytest
from markdown_it import MarkdownIt

from tests.conftest import ROOT
from tests.support.flags import actions_of
from torchcases.cli import COMMANDS, parsed, parser_of

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def tokens(page):
    for block in MarkdownIt().enable("table").parse(page.read_text()):
        yield from (block, *(block.children or ()))


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def is_broken(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return not target.exists() or (bool(anchor) and anchor not in anchors(target))


def shell_lines(page):
    for token in tokens(page):
        if token.type == "fence" and token.info == "sh":
            yield from token.content.replace("\\\n", "").splitlines()
        elif token.type == "fence" and token.info == "console":
            yield from re.findall(r"^\$ (.*)", token.content, re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_within_the_project_leads_somewhere(page):
    links = (token.attrGet("href") or token.attrGet("src") for token in tokens(page))
    own = [link for link in links if link and "://" not in link]
    assert [link for link in own if is_broken(page, link)] == []


def test_every_example_parses():
    lines = [line for page in PAGES for line in shell_lines(page) if line.startswith("torchcases ")]
    assert lines
    for line in lines:
        _, name, *arguments = shlex.split(re.split(r" [|>] ", line)[0], comments=True)
        assert not vars(parsed(name, arguments)).get("passed_on"), line


def test_the_reference_of_the_commands_is_current(python_m):
    written = python_m("tools.commands_page", cwd=ROOT).stdout
    remedy = "Run `python tools/commands_page.py > docs/commands.md`."
    assert (ROOT / "docs/commands.md").read_text() == written, remedy


@pytest.mark.parametrize("name", COMMANDS)
def test_every_argument_says_what_it_means(name):
    assert [action.dest for action in actions_of(parser_of(name)) if not action.help] == []
