import re

import pytest

from siteops_core.organization.newsletter.mailing import write_copies
from tests.harness.billing import at_once
from tests.harness.clients import eventually

POST = {"title": "Winter news", "body": "We **moved**. <script>x</script>"}


@pytest.fixture
def readers(siteops):
    users = [siteops.user() for _ in range(3)]
    for each in users[:2]:
        each.post("/me/email-subscriber", {"enabled": True})
    return users[:2]


@pytest.fixture
def path(siteops):
    return f"/newsletter/{siteops.admin.post('/newsletter', POST)['newsletter_id']}"


def sent(siteops):
    at_once(*[lambda: write_copies(siteops.installation)] * 2)
    return sorted(each["To"] for each in siteops.mail())


def test_only_the_first_publication_mails_each_subscriber(siteops, readers, path):
    assert (sent(siteops), siteops.admin.get(path)["tone"]) == ([], "amber")
    for published in (True, True, False, True):
        siteops.admin.put(path, {"published": published})
        assert sent(siteops) == [each.email for each in readers]

    html = siteops.mail()[0].get_body(["html"]).get_content()
    assert "<strong>moved</strong>" in html and "<script" not in html
    assert siteops.admin.get(path)["tone"] == "green"
    assert [(each["title"], each["mailed_to"]) for each in siteops.admin.get("/newsletter")] == [("Winter news", 2)]


@pytest.mark.parametrize(
    ("media_type", "body"),
    [
        ("application/x-www-form-urlencoded", b"List-Unsubscribe=One-Click"),
        (
            "multipart/form-data; boundary=x",
            b'--x\r\nContent-Disposition: form-data; name="List-Unsubscribe"\r\n\r\nOne-Click\r\n--x--\r\n',
        ),
    ],
    ids=["form", "multipart"],
)
def test_one_click_unsubscribes(siteops, readers, media_type, body):
    post = siteops.admin.post("/newsletter", POST | {"published": True})
    sent(siteops)
    raw = next(text for file in (siteops.data_dir / "mail").iterdir() if readers[0].email in (text := file.read_text()))
    link = re.search(r"^List-Unsubscribe: <http\S+/v1(/\S+)>$", raw, re.MULTILINE)[1]
    assert "List-Unsubscribe-Post: List-Unsubscribe=One-Click" in raw

    siteops.anonymous.request("POST", link, body, headers={"Content-Type": media_type})
    again = post["actions"][-1]
    for _ in range(2):
        siteops.admin.post(again["route"], again["body"])
    assert sent(siteops) == [readers[0].email, readers[1].email, readers[1].email]


def test_unsubscribing_or_unpublishing_stops_a_copy_that_is_waiting(siteops, readers, path):
    siteops.admin.put(path, {"published": True})
    assert siteops.admin.put(path, {"published": False})["mailed_to"] == 0
    siteops.admin.post("/newsletter", POST | {"published": True})
    readers[0].post("/me/email-subscriber", {"enabled": False})
    assert sent(siteops) == [readers[1].email]


def test_a_draft_can_be_previewed_but_not_sent_to_all(siteops, path):
    def act(expect=200, **body):
        return siteops.admin.post(f"{path}/action", body, expect=expect).get("code")

    second = siteops.user("second", is_admin=True)
    act(send_to="preview"), act(send_to="editors"), act(send_to="custom", email="x@example.test")
    assert sent(siteops) == [siteops.admin.email, siteops.admin.email, second.email, "x@example.test"]
    assert {each["Subject"] for each in siteops.mail()} == {"[Preview] Winter news"}

    assert [act(400, send_to=each) for each in ("all", "custom", "x")] == ["not_published", "bad_email", "bad_send_to"]
    siteops.admin.put(path, {"published": True})
    assert act(400, send_to="all") == "no_subscribers"
    siteops.admin.delete(path)
    assert act(404, send_to="preview") == "not_a_post"


@pytest.mark.one_database
def test_a_worker_delivers_it_by_smtp(siteops, readers, smtp):
    siteops.configure(smtp_url=smtp.url)
    siteops.start_worker()
    siteops.admin.post("/newsletter", POST | {"published": True})
    eventually(lambda: len(smtp.messages) == 2)
    assert {each["Subject"] for each in smtp.messages} == {"Winter news"}
