import json

import pytest

SHEET = """name,address,port,username,password,home_directory,account,environment
https://www.shop.test/,host1.test,2222,shop,"p,a;s ""ö"" ",/var/www/shop,Müller GmbH,
shop.test,host1.test,2222,shop,,/var/www/staging,,staging
sh-op.test,192.0.2.7,,other,007,public,müller gmbh,Production
blog.test,host2.test,22,blog,,,,
"""
EXPECTED = [
    ("blogtest", "blog.test", "Production", "blog", "22", "", ""),
    ("shoptest", "Müller GmbH", "Production", "shop", "2222", 'p,a;s "ö" ', "/var/www/shop"),
    ("shoptest", "Müller GmbH", "Staging", "shop", "2222", "", "/var/www/staging"),
    ("shoptest-2", "Müller GmbH", "Production", "other", "22", "007", "public"),
]
HEADER, ROWS = SHEET.split("\n", 1)
SEMICOLONS = SHEET.replace(",", ";").replace("p;a", "p,a")


@pytest.fixture
def run(siteops, tmp_path):
    def run(content, *options, expect=0):
        (file := tmp_path / "sites").write_bytes(content if isinstance(content, bytes) else content.encode())
        return siteops.cli("site", "import", file, "--no-check", *options, expect=expect).output

    return run


def stored(siteops):
    sites = [siteops.admin.get(f"/sites/{each['site_id']}") for each in siteops.admin.get("/sites")]
    names = ("environment", "username", "port", "password", "home_directory")
    return sorted(
        (site["site"], site["account"]["name"], *(environment[name] for name in names))
        for site in sites
        for environment in site["environments"]
    )


def test_a_sheet_is_previewed_imported_and_can_be_imported_again(siteops, run):
    preview = run(SHEET, "--dry-run")
    assert "shop@host1.test:2222" in preview and "Would add sites: 3, environments: 4, accounts: 2" in preview
    assert (stored(siteops), siteops.admin.get("/accounts")) == ([], [])

    run(SHEET)
    blog = siteops.admin.get("/sites/blogtest")
    siteops.admin.put(f"/sites/{blog['site_id']}/identity", {"name": "renamed.test"})

    assert "Added sites: 0, environments: 0, accounts: 0. Here already: 3." in run(SHEET)
    assert stored(siteops) == EXPECTED
    assert (blog["environments"][0]["updates_enabled"], blog["environments"][0]["monitor_enabled"]) == (0, 1)
    assert len(siteops.activity("action=created&entity_type=site")) == 3
    assert "environments: 1" in run(f"{HEADER}\nrenamed.test,host2.test,22,blog,,staging,,Staging")


@pytest.mark.one_database
@pytest.mark.parametrize(
    "content",
    [
        SEMICOLONS.replace("\n", "\r\n").encode("utf-8-sig"),
        f"sep=;\n{SEMICOLONS}",
        SHEET.replace(",", "\t").replace("p\ta", "p,a").encode("utf-16"),
        f'Our "sites, 2026",,\n\n{HEADER.title().replace("_", " ")},Notes\n,,,,\n{ROWS}\n\n',
        SHEET.replace("\n", "\r").replace("2222", "2222.0"),
    ],
    ids=["semicolons", "separator-line", "utf-16", "title", "old-mac"],
)
def test_a_sheet_reads_the_same_however_it_was_saved(siteops, run, content):
    run(content)

    assert stored(siteops) == EXPECTED


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("new.test,host.test,ssh,web,,,,", "Row 6: port"),
        ("new.test,,22,web,,,,", "Row 6: address"),
        ("new.test,host.test,22,web,,,999999,", "Row 6: account: there is no account 999999"),
        ("new.test,host.test,22,web,,,,Staging", "Row 6: environment: new.test needs a row for Production"),
        ("new.test,host.test,22,web,,,,Production.", "Row 6: environment: must be Production, Staging, or another"),
        ("new.test,host.test,22,web,a,b,/www,Shop,Production", "Row 6: has more cells than the header"),
        ("new.test,host.test,22,web,1.23457E+15,,,", "Row 6: password: the spreadsheet has rounded"),
        ('new.test,host.test,22,web,"open,,,', "Row 6: a quotation mark"),
        ("Blog.test,host3.test,22,blog,,,,", "Row 6: names the same site and environment as row 5"),
        ("new.test,host2.test,22,blog,,,,", "Row 6: has the same login and folder as row 5"),
    ],
)
def test_a_wrong_row_is_named_and_nothing_is_stored(siteops, run, row, fault):
    assert fault in run(SHEET + row, expect=1)
    assert (stored(siteops), siteops.admin.get("/accounts")) == ([], [])


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("content", "fault"),
    [(b"", "No header"), (b"PK\x03\x04", "workbook"), (b"\x89PNG\0", "not text"), (b'{"a": 1}', "not a reply")],
)
def test_a_file_of_another_kind_is_refused(run, content, fault):
    assert fault in run(content, expect=1)


def saved_reply():
    details = {"key": "", "environment_vars": "", "backup_settings": {"active": False, "interval": "weekly"}}
    plan = json.dumps({"name": "Standard", "next_renewal": "2020-01-01 00:00:00"})
    site = {"account_id": "70", "customer_id": "71", "provider": "elsewhere", "provider_site_id": None, "token": "t"}
    login = {"address": "host.test", "port": "22", "username": "web", "password": "pw", "offload_enabled": None}
    facts = {"storage": "5", "subsite_count": "", "updates_enabled": "1", "updates_exclude_plugins": "a,b"}
    return {
        "gui_url": "https://old.example.test",
        "accounts": [{"account_id": str(each), "name": "Same", "defaults": "", "plan": plan} for each in (70, 71, 72)],
        "sites": [
            site | {"site_id": "5", "name": "shop.test", "site": "shop", "details": json.dumps(details)},
            site | {"site_id": "6", "name": "gone.test", "site": "gone", "details": None, "status": "inactive"},
        ],
        "environments": [
            login | facts | {"site_id": site_id, "environment": "Production", "home_url": "https://shop.test"}
            for site_id in ("5", "6", "404")
        ],
        "account_site": [{"account_id": "72", "site_id": "5"}],
        "domains": [{"domain_id": "1"}],
    }


def test_a_saved_reply_brings_accounts_shares_and_settings_once(siteops, run):
    output = run(json.dumps(saved_reply()))

    assert "Added sites: 0, environments: 0, accounts: 0" in run(json.dumps(saved_reply()))
    assert "Not imported: environments of no site in the file (1), domains (1)." in output
    assert [site["site"] for site in siteops.admin.get("/sites")] == ["shop"]
    shop = siteops.admin.get("/sites/shop")
    [production] = shop["environments"]
    assert (shop["provider"], shop["account"]["plan"]) == ("ssh", {"name": "Standard"})
    assert shop["backup_settings"] == {"active": False, "interval": "weekly", "mode": "direct"}
    assert [production[name] for name in ("password", "storage", "updates_exclude_plugins")] == ["pw", 5, ["a", "b"]]
    assert len(siteops.admin.get(f"/sites/{shop['site_id']}/details")["shared_with"]) == 3


def test_plan_fields_that_cannot_be_read_are_named(siteops, run):
    reply = saved_reply()
    reply["accounts"][0] |= {"name": "Odd", "plan": json.dumps({"name": "Old", "interval": "24", "price": "a lot"})}

    output = run(json.dumps(reply))

    assert "The plan of Odd needs its interval, price entered again." in output
    assert output.count("entered again") == 1


def test_a_wrong_row_in_a_saved_reply_is_named(siteops, run):
    reply = saved_reply()
    reply["environments"][1]["port"] = "ssh"

    assert "Row 2 of environments: port" in run(json.dumps(reply), expect=1)
    assert siteops.admin.get("/accounts") == []


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("name", "encoding"), [("Dvořák", "windows-1250"), ("Café", "mac-roman"), ("Müller", "cp1252")]
)
def test_another_encoding_is_refused_until_it_is_named(siteops, run, name, encoding):
    content = f"name,address,username,account\nshop.test,host.test,shop,{name}\n".encode(encoding)

    refusal = run(content, expect=1)
    assert "Line 2 is not text in utf-8" in refusal and "--encoding" in refusal
    assert "no encoding klingon" in run(content, "--encoding", "klingon", expect=1)
    run(content, "--encoding", encoding)

    assert [each["name"] for each in siteops.admin.get("/accounts")] == [name]


@pytest.mark.one_database
def test_a_misspelt_column_or_a_file_past_a_limit_is_refused(siteops, run, tmp_path):
    with (huge := tmp_path / "huge").open("wb") as file:
        file.truncate(2**30)
    (deep := tmp_path / "deep").write_text('{"a": ' * 100_000)

    assert "Did you mean environment?" in run(SHEET.replace("environment", "enviroment"), expect=1)
    assert "at most 100,000 rows" in run("name,address,username\n" + "a,b,c\n" * 100_001, expect=1)
    assert "at most 16 MB" in run("name,address,username\n" + "," * 2**24, expect=1)
    for command in (["site", "import"], ["builds", "import"], ["ingest", "collector", "--site", "1"]):
        assert "larger than 64 MB" in siteops.cli(*command, huge, expect=1).output
    assert "nested more than 32 deep" in siteops.cli("advisories", "import", deep, expect=1).output
    assert stored(siteops) == []


def test_an_imported_site_never_gets_the_id_of_an_erased_one(siteops, run):
    erased = siteops.add_site()
    siteops.ingest("site-delete", erased.site_id)

    run(SHEET)

    assert stored(siteops) == EXPECTED
    assert min(each["site_id"] for each in siteops.admin.get("/sites")) > erased.site_id
