"""Usage: python -m benchmarks.dashboard [--sites 3000] [--postgresql]

The fleet page in headless Chromium, against `siteops serve` over loopback. A key is timed from its event to the end of
the next frame, which includes up to 17 ms of waiting for that frame. CPU is the mean time that the page's main
thread worked for each step, which other load on the machine hardly changes.
"""

import argparse
import statistics

from benchmarks.api import median_ms, seeded
from tests.dashboard.browsing import Dashboard, chromium
from tests.harness.browsers import PASSWORD

SEARCHES = ("site1234", "account 7", "example", "no such site")
TIME_KEYS = """() => {
    if (window.keys) return;
    window.keys = [];
    addEventListener("keydown", ({ timeStamp }) => {
        requestAnimationFrame(() => setTimeout(() => keys.push(performance.now() - timeStamp)));
    }, true);
}"""
TIME_OPENING = """async () => {
    const began = performance.now();
    location.hash = "/sites";
    while (!document.querySelector(".canvas a")) await new Promise(requestAnimationFrame);
    return performance.now() - began;
}"""
TIME_SCROLLING = """async () => {
    const list = document.querySelector(".viewport"), frames = [];
    for (let before = await new Promise(requestAnimationFrame); frames.length < 200;) {
        list.scrollTop += 400;
        const time = await new Promise(requestAnimationFrame);
        frames.push(time - before);
        before = time;
    }
    return frames;
}"""


def measure(dashboard, label, action):
    """`action` returns the time of each of its steps."""
    session = dashboard.context.new_cdp_session(dashboard.page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    times = action(dashboard)
    metrics = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
    session.detach()
    slow = statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"{label:<28}{statistics.median(times):>8.1f}{slow:>8.1f}{metrics['TaskDuration'] * 1000 / len(times):>8.1f}")


def time_opening(dashboard):
    return [dashboard.open("/nowhere") or dashboard.page.evaluate(TIME_OPENING) for _ in range(9)]


def time_typing(dashboard):
    page = dashboard.page
    page.evaluate(TIME_KEYS)
    page.get_by_label("Search sites").focus()
    for text in SEARCHES:
        for key in [*text, *["Backspace"] * len(text)]:
            page.keyboard.press(key, delay=80)
    return page.evaluate("() => keys.splice(0)")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--sites", type=int, default=3000)
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    with seeded(options.sites, options.postgresql) as (fleet, installation, processes), chromium() as browser:
        installation.close()
        processes.serve("--no-worker")
        processes.api("PUT", "/me/profile", {"new_password": PASSWORD})
        dashboard = Dashboard(browser, f"http://127.0.0.1:{processes.port}")
        dashboard.sign_in("admin")
        dashboard.page.get_by_text("Recent activity").wait_for()

        print(f"{'In ms':<28}{'median':>8}{'95%':>8}{'CPU':>8}")
        measure(dashboard, "Opening the fleet", time_opening)
        measure(dashboard, "A key in its search", time_typing)
        dashboard.open("/sites?sort=-core&environment=all")
        measure(dashboard, "A key, sorted by a column", time_typing)
        measure(dashboard, "A frame of fast scrolling", lambda _: dashboard.page.evaluate(TIME_SCROLLING))
        rows, total = dashboard.main.locator(".canvas > *").count(), dashboard.main.get_by_role("status").inner_text()
        print(f"Rows in the page: {rows}, for {total}")
        print(f"GET /attention: {median_ms(processes.port, fleet.admin, 'GET', '/attention')[0]:.1f} ms")
        assert dashboard.errors == []


if __name__ == "__main__":
    main()
