def test_an_entry_is_written_moved_hidden_and_deleted(siteops):
    account = siteops.account()
    first, second = (siteops.add_site(account=account).site_id for _ in range(2))
    author, colleague = siteops.user("author", account=account), siteops.user(account=account)
    process = siteops.admin.post("/processes", {"name": "Tidy up"})["process_id"]
    file = {"path": "style.css", "hunks": [{"line_start": 3, "removed": ["a"], "added": ["b", "c"]}]}
    text = "**Fixed** <script>alert(1)</script><img src=x onerror=alert(1)> [x](javascript:alert(1))"

    body = {"site_ids": [first], "process_id": process, "description": text, "files": [file]}
    [entry] = author.post("/process-logs", body)[str(first)]

    assert (entry["name"], entry["description_raw"], entry["public"]) == ("Tidy up", text, 1)
    assert "<strong>Fixed</strong>" in entry["description"]
    assert not any(unsafe in entry["description"] for unsafe in ("<script", "onerror", "href"))
    assert [(each["change_type"], each["lines_added"], each["site_id"]) for each in entry["files"]] == [
        ("modified", 2, first)
    ]
    route = f"/process-logs/{entry['process_log_id']}"
    assert colleague.get(route) == entry
    colleague.post(route, {"websites": [first]}, expect=403)
    colleague.delete(route, expect=403)
    assert author.post(route, {"websites": []}, expect=400)["code"] == "missing_sites"
    author.post(route, {"websites": [siteops.add_site().site_id]}, expect=403)

    change = {"websites": [{"site_id": second}], "public": 0, "created_at_raw": "2020-01-02 03:04:05", "files": []}
    [moved] = siteops.admin.post(route, change)[str(second)]

    assert (moved["author"], moved["created_at"], moved["name"], moved["files"]) == (
        "author",
        1577934245,
        "Tidy up",
        [],
    )
    assert author.get(f"/sites/{first}/timeline") == colleague.get(f"/sites/{second}/timeline") == []
    colleague.get(route, expect=403)
    assert author.delete(route) == {str(second): []}
    author.get(route, expect=404)


def test_only_an_administrator_writes_an_entry_on_no_site(siteops):
    siteops.user().post("/process-logs", {"description": "Note"}, expect=403)
    siteops.admin.post("/process-logs", {"description": "Note", "process_id": 10**9}, expect=400)

    assert siteops.admin.post("/process-logs", {"description": "Note"}) == {}
    assert [(each["description_raw"], each["websites"]) for each in siteops.admin.get("/process-logs")] == [
        ("Note", [])
    ]


def test_the_timeline_takes_as_many_statements_however_long_it_is(siteops):
    site, counts = siteops.add_site().site_id, []
    for _ in range(3):
        siteops.admin.post("/process-logs", {"site_ids": [site], "files": [{"path": "a"}]})
        with siteops.statements() as seen:
            siteops.admin.get(f"/sites/{site}/timeline")
        counts.append(len(seen))

    assert len(set(counts)) == 1


def test_a_process_is_shown_as_html_and_edited_as_markdown(siteops):
    fields = {"name": "Check backups", "description": "1. *Restore* one", "repeat_interval": "2-weekly", "roles": 3}
    route = f"/processes/{siteops.admin.post('/processes', fields)['process_id']}"

    siteops.admin.put(route, {"time_estimate": "1 hour"})

    page, raw = siteops.admin.get(route), siteops.admin.get(f"{route}/raw")
    assert (page["repeat"], page["time_estimate"]) == ("Weekly", "1 hour")
    assert "<li><em>Restore</em> one</li>" in page["description"]
    assert {name: raw[name] for name in fields} == fields | {"roles": "3"}
    assert siteops.admin.get("/processes") == [raw | {"repeat_interval": "Weekly"}]
    siteops.admin.put(route, {"repeat_interval": "sometimes"}, expect=400)
    siteops.admin.get("/processes/0", expect=404)
