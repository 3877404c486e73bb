"""The lab as a pytest plugin.

A test that needs a program which is not installed is skipped and named in the summary. With CI=true it fails.
"""

import os
from collections import defaultdict
from contextlib import ExitStack, closing
from functools import cache

import pytest

from tests.lab import Lab, MissingProgram
from tests.lab.smtp import SmtpSink
from tests.lab.stacks import DEBIAN, STACKS

LEFT_OUT = "left out: "


@pytest.fixture(scope="session")
def labs():
    """`labs("current")` is the lab of that stack."""
    with ExitStack() as opened:
        yield cache(lambda name: opened.enter_context(Lab(STACKS[name], quick=True)))


@pytest.fixture
def stack():
    """The name of the stack that the test's sites run on. tests/conftest.py says which tests get which."""
    return DEBIAN.name


@pytest.fixture
def lab(labs, stack, monkeypatch):
    lab = labs(stack)
    monkeypatch.setenv("PATH", str(lab.programs), prepend=os.pathsep)
    return lab


@pytest.fixture
def sshd(lab):
    """A shared SSH server. To restart or change one, use `new_sshd`."""
    return lab.sshd


@pytest.fixture(scope="session")
def postgres(labs):
    return labs(DEBIAN.name).postgres


@pytest.fixture
def new_sshd(lab):
    """`lab.new_sshd`, for servers that end with the test."""
    with ExitStack() as servers:
        yield lambda **options: servers.enter_context(closing(lab.new_sshd(**options)))


@pytest.fixture
def new_wordpress(lab):
    """`lab.new_wordpress`, for sites that end with the test."""
    with ExitStack() as sites:
        yield lambda **options: sites.enter_context(closing(lab.new_wordpress(**options)))


@pytest.fixture
def wordpress(new_wordpress):
    return new_wordpress()


@pytest.fixture
def smtp(labs):
    with closing(SmtpSink()) as sink:
        yield sink


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects.
def pytest_collection_modifyitems(items):
    for item in items:
        if "labs" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.lab)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    return (yield from _skip_if_a_program_is_missing())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    return (yield from _skip_if_a_program_is_missing())


def _skip_if_a_program_is_missing():
    try:
        return (yield)
    except MissingProgram as missing:
        if os.environ.get("CI", "").lower() in ("true", "1"):
            raise
        pytest.skip(f"{LEFT_OUT}{missing}")


def pytest_terminal_summary(terminalreporter):
    tests_by_reason = defaultdict(list)
    for report in terminalreporter.stats.get("skipped", ()):
        if reason := report.longrepr[-1].partition(LEFT_OUT)[2]:
            tests_by_reason[reason].append(report.nodeid)
    for reason, tests in tests_by_reason.items():
        terminalreporter.section(f"{len(tests)} left out: {reason}", yellow=True)
        terminalreporter.line("\n".join(sorted(tests)))
