import pytest


def add(client, title, content="true", **fields):
    listed = client.post("/recipes", {"title": title, "content": content, **fields})
    return next(each for each in listed if each["title"] == title)


def test_a_recipe_is_its_owners_unless_an_administrator_makes_it_public(siteops):
    owner, stranger = siteops.user(), siteops.user()
    own, house = add(owner, "own", public=1), add(siteops.admin, "House", public=1)

    assert [(each["title"], each["user_id"], each["public"]) for each in owner.get("/recipes")] == [
        ("House", "system", 1),
        ("own", owner.user_id, 0),
    ]
    assert [each["title"] for each in stranger.get("/recipes")] == ["House"]
    stranger.put(f"/recipes/{own['recipe_id']}", {"title": "Mine"}, expect=403)
    owner.delete(f"/recipes/{house['recipe_id']}", expect=403)
    assert owner.put(f"/recipes/{own['recipe_id']}", {"content": "false", "public": 1})[1] == own | {"content": "false"}
    owner.delete(f"/recipes/{own['recipe_id']}")
    assert len(owner.get("/recipes")) == 1
    owner.post("/recipes", {"title": "Empty", "content": " "}, expect=400)


@pytest.mark.one_database
def test_a_recipe_runs_and_is_noted_where_it_succeeded(siteops, worker, sshd, tmp_path):
    (tmp_path / "stage").mkdir()
    site = siteops.enrol(sshd, tmp_path, staging=tmp_path / "stage")
    member = siteops.user("member", account=site.account_id)
    recipe = add(member, "Staging only", 'test "${PWD##*/}" = stage')

    job = member.command("recipe", site.site_id, value=recipe["recipe_id"], environment="Both")

    assert [each["ok"] for each in job["results"]] == [False, True]
    [entry] = member.get(f"/sites/{site.site_id}/timeline")
    assert (entry["author"], entry["description_raw"]) == ("member", "Ran the recipe Staging only (Staging)")
    member.command("recipe", site.site_id, value=add(siteops.admin, "Private")["recipe_id"], expect=403)
