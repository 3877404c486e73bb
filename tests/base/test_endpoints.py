from dataclasses import replace

import pytest
from openapi_spec_validator import validate

from siteops_core.app import App
from siteops_core.base.context import Context
from siteops_core.base.errors import SetupError
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import Endpoint, endpoint
from siteops_core.organization.accounts.members import add_account

BAD_BODIES = {
    "broken JSON": (b'{"name": ', 400, "not valid JSON"),
    "not UTF-8": (b'{"name": "\xff"}', 400, "not valid JSON"),
    "half a surrogate": (rb'{"name": "\ud800"}', 400, "not valid JSON"),
    "NaN": (b'{"name": NaN}', 400, "not valid JSON"),
    "a list": (b"[1]", 400, "body"),
    "nothing": (b"", 400, "name: Field required"),
    "a wrong type": (b'{"name": {"a": 1}}', 400, "name"),
    "a NUL": (rb'{"name": "a\u0000b"}', 400, "name: must not hold a NUL"),
    "a NUL in a key": (rb'{"name": "a", "\u0000": 1}', 400, "NUL"),
    "a line break": (rb'{"name": "a\nb"}', 400, "name"),
    "a huge number": (b'{"name": "a", "size": 1' + b"0" * 40 + b"}", 400, "size: is too large"),
    "an infinite number": (b'{"name": "a", "size": 1e999}', 400, "size: is too large"),
    "deep nesting": (b'{"name": ' + b"[" * 50 + b"]" * 50 + b"}", 400, "nested"),
    "endless nesting": (b"[" * 100_000, 400, "not valid JSON"),
    "too much": (b'{"name": "' + b"a" * 3_000_000 + b'"}', 413, "larger than"),
}


@pytest.mark.parametrize("case", BAD_BODIES)
def test_bad_input_is_refused_by_name_and_changes_nothing(siteops, case):
    body, status, words = BAD_BODIES[case]

    error = siteops.admin.post("/accounts", body, expect=status)

    assert words in error["message"]
    assert error["data"] == {"status": status}
    assert siteops.admin.get("/accounts") == []


@pytest.mark.parametrize(
    "path",
    ["/sites/%ff", "/filters/a%00b/versions", "/sites?page=x", "/sites?field=%ff", "/activity-logs?page=" + "9" * 30],
)
def test_a_bad_path_or_query_is_a_400(siteops, path):
    assert siteops.admin.get(path, expect=400)["code"] == "rest_invalid_param"


def test_a_refusal_names_the_place_in_the_callers_own_terms(siteops):
    path = f"/sites/{siteops.add_site().site_id}/production/magiclogin/0"
    assert siteops.admin.get(path, expect=400)["message"].startswith("wordpress_user: ")
    assert siteops.admin.post("/providers", {"provider": "ssh"}, expect=400)["message"] == "provider: must be an object"


def test_an_id_too_large_for_the_database_is_just_unknown(siteops):
    assert siteops.admin.get(f"/sites/{'9' * 40}/details", expect=403)["code"] == "permission_denied"


@pytest.mark.parametrize(("method", "path"), [("GET", "/nothing"), ("PATCH", "/sites"), ("GET", "/sites/x/details")])
def test_an_unknown_route_or_method_has_the_error_body(siteops, method, path):
    assert siteops.admin.request(method, path, expect=404).json["code"] == "rest_no_route"


def test_a_trailing_slash_is_optional_and_scalars_may_come_in_the_query(siteops):
    siteops.admin.post("/accounts/?name=+Bakery+")

    assert [account["name"] for account in siteops.admin.get("/accounts/")] == ["Bakery"]


def test_curl_may_call_its_json_a_form(siteops):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    siteops.admin.post("/accounts", b'{"name": "A&B"}', headers=form)
    siteops.admin.post("/accounts", b"name=C%26D", headers=form)

    assert [account["name"] for account in siteops.admin.get("/accounts")] == ["A&B", "C&D"]


def test_a_list_comes_whole_or_in_pages(siteops):
    for name in "abcde":
        siteops.account(name)

    page = siteops.admin.request("GET", "/accounts?per_page=2&page=2")

    assert len(siteops.admin.get("/accounts")) == 5
    assert [account["name"] for account in page.json] == ["c", "d"]
    assert page.headers["X-Total-Count"] == "5"
    assert '</v1/accounts?per_page=2&page=3>; rel="next"' in page.headers["Link"]


def test_a_reply_carries_the_request_id(siteops):
    assert (
        siteops.admin.request("GET", "/me", headers={"X-Request-Id": "from-proxy"}).headers["X-Request-Id"]
        == "from-proxy"
    )
    assert len(siteops.admin.request("GET", "/me", headers={"X-Request-Id": "a b"}).headers["X-Request-Id"]) == 16


def test_health_and_readiness_lie_beside_the_api(siteops):
    assert siteops.anonymous.app.get("/healthz").json == siteops.anonymous.app.get("/readyz").json == {"status": "ok"}


@pytest.mark.one_database
@pytest.mark.slow
def test_the_openapi_document_is_valid_and_holds_every_endpoint(siteops):
    document = siteops.anonymous.get("/openapi.json")

    validate(document)
    operations = [operation for path in document["paths"].values() for operation in path.values()]
    assert len(operations) == len(siteops.installation.declared.all(Endpoint))
    assert [operation["operationId"] for operation in operations if not operation["summary"]] == []
    assert "X-WP-Nonce" in document["components"]["schemas"]["SignedIn"]["properties"]["nonce"]["description"]
    assert "POST /run/code" in siteops.anonymous.request("GET", "/reference").text


def test_an_endpoint_needs_a_permission():
    with pytest.raises(TypeError, match="needs"):
        endpoint("GET", "/open")(lambda: None)


def test_a_placeholder_that_nothing_checks_stops_start_up(tmp_path):
    def view(ctx: Context, thing_id: int) -> Done: ...

    app = App({"data_dir": tmp_path})
    model = app.installation.declared.find(Endpoint, ("GET", "/me"))
    app.installation.declared.add("new", replace(model, path="/things/{thing_id}", view=view))

    with pytest.raises(SetupError, match="thing_id"):
        app.wsgi()


def test_a_write_that_would_never_be_committed_is_an_error(siteops):
    with pytest.raises(RuntimeError, match="writes=True"), siteops.installation.reading() as ctx:
        add_account(ctx, "Lost")


def test_no_two_schemas_share_a_title(siteops):
    titles = [each["title"] for each in siteops.anonymous.get("/openapi.json")["components"]["schemas"].values()]

    assert len(titles) == len(set(titles)) > 100
