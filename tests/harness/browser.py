"""Pages in headless Chromium. Screenshots go to build/screenshots."""

from contextlib import contextmanager
from urllib.parse import urlencode

from playwright.sync_api import expect

from driver.command import ROOT
from windfall.tokens import Keys

MARKUP = '<img src=x onerror="document.title=1">'
SIZES = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 740}}

expect.set_options(timeout=30_000)


@contextmanager
def opened(browser, suite, path, size="desktop", origin="", *, gateway="", fragment="", **query):
    """It must raise no error, ask no other host, fit its width, and let no text become markup."""
    origin, faults = origin or f"http://{suite.nodes[0].web_address}", []
    hosts = origin, gateway or origin
    with browser.new_context(viewport=SIZES[size], locale="en-US") as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(hosts) or faults.append(request.url))
        page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
        page.goto(f"{origin}/{path}?{urlencode(query)}#{fragment}".removesuffix("#"))
        yield page
        assert page.evaluate("() => document.documentElement.scrollWidth") <= SIZES[size]["width"]
        assert page.locator("img[onerror], #description b, #wins b").count() == 0
    assert faults == []


@contextmanager
def in_console(browser, suite, view, role="admin", size="desktop", origin="", **query):
    """A view of the console. On a suite with keys, "ops" signs in with the role."""
    with opened(browser, suite, f"console/{view}", size, origin, **query) as page:
        if keys := Keys(suite.settings):
            page.fill("input[type=password]", keys.sign("ops", [role], 600))
            page.keyboard.press("Enter")
        expect(page.locator("aside")).to_be_visible()
        yield page


def calls_to(page, name):
    """Gives a list, which gets the body of each call that the page makes to an RPC or an endpoint."""
    bodies = []
    page.on("request", lambda sent: sent.url.endswith(f"/{name}") and bodies.append(sent.post_data_json))
    return bodies


def lose_next_reply(page, name):
    """The next call to an RPC or an endpoint does its work, and the page hears nothing."""

    def lose(route):
        route.fetch()
        route.abort()

    page.route(f"**/{name}", lose, times=1)


def photograph(page, name):
    page.screenshot(path=ROOT / f"build/screenshots/{name}.png", full_page=True)
