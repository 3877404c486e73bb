import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from siteops_core.wordpress.inventory.checksums import NoList
from tests.fakes.server import Answer
from tests.fakes.wordpress_org import WordPressOrg

SHOP = {"shop.php": ["a"], "readme.txt": ["b", "c"]}


@pytest.fixture
def directory():
    with WordPressOrg() as directory:
        directory.plugins["shop", "1.0"] = {"shop.php": {"sha256": "a"}, "readme.txt": {"sha256": ["b", "c"]}}
        directory.core["6.8", "de_DE"] = {"index.php": "d"}
        yield directory


def test_a_list_is_fetched_once_however_many_ask(directory, tmp_path):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: directory.lists(tmp_path).plugin("shop", "1.0"), range(16)))
    assert answers == [SHOP] * 16
    assert len(directory.calls) == 1


def test_core_lists_go_by_version_and_locale(directory, tmp_path):
    assert directory.lists(tmp_path).core("6.8", "de_DE") == {"index.php": ["d"]}
    assert directory.lists(tmp_path).core("6.8") is NoList.UNLISTED


def test_offline_only_the_cache_is_read(directory, tmp_path):
    assert directory.lists(tmp_path, offline=True).plugin("shop", "1.0") is NoList.UNAVAILABLE
    assert directory.calls == []
    directory.lists(tmp_path).plugin("shop", "1.0")
    assert directory.lists(tmp_path, offline=True).plugin("shop", "1.0") == SHOP


def test_an_unlisted_plugin_is_asked_about_again_the_next_day(directory, tmp_path, monkeypatch):
    lists = directory.lists(tmp_path)
    assert lists.plugin("shop", "2.0") is NoList.UNLISTED
    directory.plugins["shop", "2.0"] = directory.plugins["shop", "1.0"]
    assert lists.plugin("shop", "2.0") is NoList.UNLISTED
    tomorrow = time.time() + 86400
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert lists.plugin("shop", "2.0") == SHOP


@pytest.mark.parametrize("outage", [Answer(503), Answer(429), Answer(200, b"<html>")])
def test_a_dead_directory_is_left_alone_for_a_while(directory, tmp_path, monkeypatch, outage):
    lists = directory.lists(tmp_path)
    directory.outage = outage
    assert [lists.plugin(slug, "1.0") for slug in ("shop", "other")] == [NoList.UNAVAILABLE] * 2
    assert len(directory.calls) == 1
    directory.outage = None
    later = time.monotonic() + 600
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert lists.plugin("shop", "1.0") == SHOP


def test_a_damaged_cache_file_is_fetched_again(directory, tmp_path):
    directory.lists(tmp_path).plugin("shop", "1.0")
    (cached,) = tmp_path.glob("*.json")
    cached.write_text('{"shop.ph')
    assert directory.lists(tmp_path).plugin("shop", "1.0") == SHOP


@pytest.mark.parametrize("name", ["..", "../a", "a/b", "a?b", "a%2fb", "a\n", "", "a" * 300])
def test_a_sites_names_cannot_steer_the_url_or_the_cache(directory, tmp_path, name):
    lists = directory.lists(tmp_path / "lists")
    assert {lists.plugin(name, "1.0"), lists.plugin("shop", name), lists.core("6.8", name)} == {NoList.UNLISTED}
    assert (directory.calls, list(tmp_path.iterdir())) == ([], [])
