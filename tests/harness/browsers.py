import re
from urllib.parse import urlsplit

from tests.harness.clients import Client

PASSWORD = "correct horse 42"


def link_in(mail):
    return re.findall(r"https?://\S+", mail.get_body(["plain"]).get_content())[-1]


class Browser(Client):
    """A client that keeps cookies, and sends the nonce once it has signed in. `address` is only what it claims."""

    def __init__(self, siteops, address="127.0.0.1", user_agent="A browser"):
        super().__init__(siteops.wsgi, siteops.installation.settings.api_root)
        self.app.extra_environ["REMOTE_ADDR"] = address
        self.headers["User-Agent"] = user_agent

    @classmethod
    def of(cls, siteops, user, **options):
        """Signed in as `user`, who is given `PASSWORD`."""
        user.put("/me/profile", {"new_password": PASSWORD})
        browser = cls(siteops, **options)
        browser.sign_in(user.username)
        return browser

    def sign_in(self, name, password=PASSWORD, *, code=None, **options):
        login = {"user_login": name, "user_password": password, "tfa_code": code}
        reply = self.post("/login", {"command": "signIn", "login": login}, **options)
        if "nonce" in reply:
            self.headers["X-WP-Nonce"] = reply["nonce"]
        return reply

    def open(self, url, expect=200):
        parts = urlsplit(url)
        return self.app.get(f"{parts.path}?{parts.query}", status=expect)

    def submit(self, url, expect=200, **fields):
        form = self.open(url).form
        form.action = "{0.path}?{0.query}".format(urlsplit(url))
        for name, value in fields.items():
            form[name] = value
        return form.submit(status=expect)
