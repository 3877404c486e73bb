import json
import re
from pathlib import Path

import pytest

from scripts.reference import pages
from siteops_core.cli.agents.changes import Changes
from siteops_core.cli.agents.questions import Questions
from siteops_core.cli.scaffolding import sdk_kinds
from siteops_core.sdk.hooks import Hooks
from siteops_core.sites.ingest.commands import IngestCommand
from tests.harness.processes import SCHEDULES

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_reference_pages_are_what_the_code_gives():
    outdated = [path.name for path, text in pages().items() if path.read_text() != text or "| None |" in text]

    assert outdated == [], "Describe each setting, and run python scripts/reference.py"


def test_every_link_between_pages_leads_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())]

    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_every_link_to_a_section_finds_its_heading():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}

    pattern = re.compile(r"\]\((?!https?:)([^)#]*)#([^)]+)\)")
    pages = [*PAGES, ROOT / "CHANGELOG.md"]
    links = [(page, name or page.name, at) for page in pages for name, at in pattern.findall(page.read_text())]

    assert links
    assert [(page.name, name, at) for page, name, at in links if at not in anchors(page.parent / name)] == []


@pytest.mark.one_database
def test_every_schedule_says_what_it_does(siteops):
    schedules = json.loads(siteops.cli("schedule", "list", "--json").stdout)

    assert sorted(each["name"] for each in schedules) == list(SCHEDULES)
    assert [each["name"] for each in schedules if not each["description"]] == []


def test_the_guide_to_providers_lists_every_kind():
    rows = re.findall(r"^\| `(\w+)` \| `sdk\.(\w+)` \|", (ROOT / "docs/writing-providers.md").read_text(), re.M)

    assert dict(rows) == {name: kind.__name__ for name, kind in sdk_kinds().items()}


@pytest.mark.one_database
def test_every_ingest_command_is_described(siteops):
    names, page = siteops.installation.declared.names(IngestCommand), (ROOT / "docs/ingest.md").read_text()

    assert names
    assert [name for name in names if f"`{name}`" not in page] == []


def test_the_guide_to_plugins_lists_every_hook_and_the_page_on_agents_every_tool():
    hooks = re.findall(r"^\| `(siteops_\w+)\(", (ROOT / "docs/writing-plugins.md").read_text(), re.M)
    tools = [name for kind in (Questions, Changes) for name in vars(kind) if not name.startswith("_")]

    assert set(hooks) == {name for name in vars(Hooks) if name.startswith("siteops_")}
    assert [name for name in tools if f"`{name}`" not in (ROOT / "docs/agents.md").read_text()] == []


def test_the_messages_that_troubleshooting_explains_are_ours():
    page = (ROOT / "docs/troubleshooting.md").read_text()
    starting = page[page.index("## Starting") : page.index("## Reaching")]
    source = "".join(path.read_text() for path in (ROOT / "siteops_core").rglob("*.py"))

    messages = re.findall(r"^\| ([^|]+) \|", starting, re.M)[1:]

    assert messages
    assert [each for each in messages if each not in source] == []
