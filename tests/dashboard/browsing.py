"""Real Chromium, which can reach nothing but loopback."""

import shutil
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.harness.browsers import PASSWORD
from tests.lab import MissingProgram

WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
FLAGS = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
PATIENCE_MS = 60_000


@contextmanager
def chromium():
    if not (program := shutil.which("chromium")):
        raise MissingProgram("Chromium", "chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=FLAGS) as browser:
        yield browser


class Dashboard:
    """One person's browser. `errors` holds what its console and its scripts complained of."""

    def __init__(self, browser, url, **options):
        self.url, self.errors = url, []
        self.context = browser.new_context(viewport=WIDE, locale="en-GB", timezone_id="UTC", **options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(str(error.stack)))
        self.page.on("console", self._note)
        self.main, self.dialog = self.page.locator("main"), self.page.get_by_role("dialog")

    def _note(self, message):
        if message.type == "error":
            self.errors.append(f"{message.text} at {message.location['url']}")

    def sign_in(self, username, password=PASSWORD):
        self.page.goto(self.url)
        self.submit("Sign in", {"Username or email": username, "Password": password})

    def sign_in_as(self, user):
        user.put("/me/profile", {"new_password": PASSWORD})
        self.sign_in(user.username)
        expect(self.page.get_by_role("navigation", name="Main")).to_be_visible()
        self.settle()

    def choose_password(self, link):
        self.page.goto(link)
        self.page.get_by_label("Password").fill(PASSWORD)
        self.page.get_by_role("button").click()
        self.follow("Open the dashboard")

    def open(self, path):
        """Go to a page, and wait until all of it is drawn."""
        self.page.evaluate("() => document.querySelector('main').replaceChildren()")
        self.page.evaluate(_GO, path)
        self.settle()

    def settle(self):
        expect(self.page.locator("main:not([aria-busy]):not(:empty):not(:has(.skeleton))")).to_be_attached()

    def press(self, name):
        """A button, in the dialog if one is open."""
        self.page.locator("dialog[open], body:not(:has(dialog[open]))").get_by_role(
            "button", name=name, exact=True
        ).click()

    def choose(self, menu, item):
        """Not while the page is being drawn again, which would close the menu."""
        expect(self.page.locator("main:not([aria-busy])")).to_be_attached()
        self.press(menu)
        self.page.locator(":popover-open").get_by_role("button", name=item, exact=True).click()

    def follow(self, name):
        self.main.get_by_role("link", name=name, exact=True).click()

    def submit(self, name, values=None):
        """Fill in fields by their labels, and press a button."""
        for label, value in (values or {}).items():
            control = self.page.get_by_label(label, exact=True).last
            if control.evaluate("control => control.localName") == "select":
                control.select_option(label=value)
            else:
                control.fill(str(value))
        self.page.locator("form").get_by_role("button", name=name, exact=True).last.click()

    def finish_job(self):
        """See the job in the dialog succeed, and close it."""
        expect(self.dialog.get_by_role("status")).to_have_text("Finished")
        self.press("Close")

    def row(self, text):
        return self.main.get_by_role("row").filter(has_text=text)

    def barriers(self, *rules):
        """What axe-core finds serious or critical, by all of its rules or only these."""
        if not self.page.evaluate("() => 'axe' in window"):
            self.page.evaluate(Axe().axe_script)
        return self.page.evaluate(_BARRIERS, rules)

    def expect_refusal(self, status):
        """Browsers log every reply of 400 or more, wanted or not."""
        assert f"status of {status}" in self.errors.pop()


_GO = """path => {
    history.pushState(null, '', '#' + path);
    dispatchEvent(new HashChangeEvent('hashchange'));
}"""

_BARRIERS = """async rules => {
    const options = { iframes: false, preload: false, resultTypes: ['violations'] };
    const { violations } = await axe.run(rules.length ? { ...options, runOnly: rules } : options);
    return violations.filter(each => ['serious', 'critical'].includes(each.impact))
        .map(each => `${each.id}: ${each.nodes[0].html.slice(0, 150)} ${each.nodes[0].failureSummary}`);
}"""
