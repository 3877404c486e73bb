"""A program written against a release keeps working."""

from scripts.surface import breaks, recorded, surface


def test_nothing_public_is_removed_and_all_of_it_is_on_record():
    present = surface()

    assert breaks(recorded(), present) == []
    assert recorded() == present, "Run python scripts/surface.py"


def test_a_removal_or_a_new_demand_is_a_break_and_an_addition_is_not():
    before = recorded()
    after = {name: entries for name, entries in before.items() if name != "siteops doctor"}
    after["GET /me"] = [each for each in before["GET /me"] if each != ".username:string"] + [".new:string"]
    after["POST /accounts"] = ["!body.country", *(each for each in before["POST /accounts"] if each != "!body.name")]

    assert breaks(before, after) == [
        "GET /me has lost .username:string",
        "POST /accounts now needs body.country",
        "siteops doctor is gone",
    ]


def test_an_entry_may_go_once_the_changelog_names_it():
    before = {"siteops old": [], "GET /me": [".avatar:string", ".name:string"], "settings": ["colour"]}
    after = {"GET /me": [], "settings": []}
    changelog = "`siteops old` and the setting `colour` are gone. `GET\n/me` has no `avatar`, but a name."

    assert breaks(before, after, changelog) == ["GET /me has lost .name:string"]
