"""Chromium, driven by Playwright. A console error or a failed script fails the test."""

import os
import shutil
import threading

import pytest
from django.conf import settings
from django.db import connection
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.building import run_jobs

os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright's sync API runs an event loop
PATIENCE = 60_000  # ms, which only a failing test waits out
expect.set_options(timeout=PATIENCE)

# Playwright is quicker than a page's scripts and than htmx, but it waits for what is disabled.
DISABLED_WHILE_LOADING = """
const loading = new Set([document]);
const show = () => {
  if (document.documentElement) document.documentElement.ariaDisabled = loading.size > 0 || null;
};
new MutationObserver(show).observe(document, { childList: true });
show();
addEventListener("load", () => show(loading.delete(document)));
addEventListener("htmx:before:request", ({ detail }) => show(loading.add(detail.ctx)), true);
addEventListener("htmx:finally:request", ({ detail }) => show(loading.delete(detail.ctx)), true);
"""


@pytest.fixture(scope="module")
def browser():
    """The Chromium on PATH, or else the one that `make test` has had Playwright fetch."""
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
        connection.close()


@pytest.fixture
def new_page(browser):
    """Opens a page in a profile of its own. Options are those of Playwright's `new_context`."""
    contexts, errors = [], []

    def note(message):
        # The browser reports every 4xx answer and lost connection, which some tests ask for.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            errors.append(message.text)

    def open_page(**options):
        context = browser.new_context(**{"viewport": {"width": 1360, "height": 800}} | options)
        context.set_default_timeout(PATIENCE)
        context.add_init_script(DISABLED_WHILE_LOADING)
        context.on("console", note)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        context.on("response", lambda got: got.status >= 500 and errors.append(got.url))
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page_as(live_server, new_page):
    """Opens a page of the test server, signed in as a user: `page_as(user, "/p/notes/...")`."""

    def open_page(user, path="/", **options):
        client = Client()
        client.force_login(user)
        name = settings.SESSION_COOKIE_NAME
        page = new_page(base_url=live_server.url, **options)
        page.context.add_cookies(
            [{"name": name, "value": client.cookies[name].value, "url": live_server.url}]
        )
        page.goto(path)
        return page

    return open_page


@pytest.fixture
def worker(live_server):
    """Runs jobs and routines in a thread, for as long as the test lasts."""
    stopped = threading.Event()

    def work():
        while not stopped.wait(0.1):
            run_jobs(routines=True)
        connection.close()

    thread = threading.Thread(target=work)
    thread.start()
    yield
    stopped.set()
    thread.join()
