import json

import pytest

from siteops_core.wordpress.inventory.collector_text import InvalidCollectorOutput, parse

SHOP = {"name": "shop", "title": "Shop: \u2028 Pro", "status": "active", "version": "2.10"}
TWEAK = {"name": "shop", "title": "", "status": "must-use", "version": ""}
LINES = {
    "plugins": json.dumps([SHOP], ensure_ascii=False),
    "themes": json.dumps([SHOP]),
    "mu_plugins": json.dumps([TWEAK]),
    "core": "6.8.1",
    "home_url": "https://www.shop.test:8443/blog",
    "users": '[{"ID":"1","user_login":"owner","roles":"administrator"}]',
    "database_name": "shop",
    "database_username": "shop_user",
    "database_password": " p:a ss ",
    "core_verify_checksums": "0",
    "subsite_count": "",
    "default_role": "subscriber",
    "token": "d" * 32,
    "core_checksum_details": '{"status":"fail","modified":["index.php"],"extra":[],"missing":[]}',
    "component_hashes": f'{{"shop":"{"a" * 64}","shop":"{"b" * 64}","mu:shop":"{"c" * 64}"}}',
    "core_file_hashes": "[]",
    "error_logs": '[{"name":"debug.log","size":9,"lines":1}]',
    "session_signal": "{}",
}


def report(**changes):
    return "".join(f"{key}:{value}\n" for key, value in (LINES | changes).items())


def test_a_report_becomes_sync_data():
    data = parse(report())
    assert data["plugins"] == [SHOP | {"hash": "a" * 64}, TWEAK | {"hash": "c" * 64}]
    assert data["themes"] == [SHOP | {"hash": "b" * 64}]
    assert (data["core"], data["home_url"]) == ("6.8.1", "https://www.shop.test:8443/blog")
    assert (data["database_password"], data["core_verify_checksums"], data["subsite_count"]) == (" p:a ss ", 0, 0)
    assert data["users"][0]["ID"] == 1
    assert data["details"] == {
        "mu_plugins": [TWEAK | {"hash": "c" * 64}],
        "default_role": "subscriber",
        "core_checksum_details": {"status": "fail", "modified": ["index.php"], "extra": [], "missing": []},
        "core_file_hashes": {},
        "error_logs": [{"name": "debug.log", "size": 9, "lines": 1}],
    }


def test_windows_line_ends_a_byte_order_mark_and_banners_change_nothing():
    assert parse("\ufeff" + report().replace("\n", "\r\n")) == parse(report())
    assert parse(f"Welcome!\nusers: 3 logged in\n{report()}Last login: today") == parse(report())


def test_a_server_without_wordpress_gives_the_minimal_sync():
    assert parse("Welcome!\r\nWordPress not found\r\n") == {"token": "basic"}


@pytest.mark.parametrize("key", ["plugins", "themes"])
@pytest.mark.parametrize("value", ["", "Notice: hello[]", "{}", "null", '"[]"', "[" * 5000])
def test_without_both_lists_nothing_is_stored(key, value):
    with pytest.raises(InvalidCollectorOutput, match=f"^Response not valid: the {key} line"):
        parse(report(**{key: value}))


@pytest.mark.parametrize("noise", ["Notice: hello", "Notice: hello\n", "Coming soon\n"])
@pytest.mark.parametrize("key", ["home_url", "users", "database_name", "token", "default_role", "error_logs", "core"])
def test_noise_is_never_stored_as_a_value(key, noise):
    data = parse(report(**{key: noise + LINES[key]}))
    assert key not in data | data["details"]
    assert data["plugins"][0]["name"] == "shop"


@pytest.mark.parametrize("noise", ["Warning: hello", "hello\n"])
def test_noise_is_never_stored_as_a_password(noise):
    assert "database_password" not in parse(report(database_password=f"{noise}secret"))


def test_an_unreadable_line_does_not_erase_what_is_stored():
    assert "mu_plugins" not in parse(report(mu_plugins="Notice: hello"))["details"]


def test_one_bad_record_spoils_no_other():
    plugins = [7, {"name": ["x"]}, SHOP | {"title": "a\0\ud800", "version": 2}]
    data = parse(report(plugins=json.dumps(plugins), mu_plugins="[]", users='[{"ID":1e99,"user_login":"x"}]'))
    assert data["plugins"] == [SHOP | {"title": "a\ufffd\ufffd", "version": "2", "hash": "a" * 64}]
    assert data["users"] == []
