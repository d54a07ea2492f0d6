import shutil
import subprocess
import sys
from contextlib import ExitStack, closing
from types import SimpleNamespace

import polars as pl
import pytest

from er_core.label.page.page_server import Page
from er_core.label.session import Session
from er_core.project.folder import Project
from er_core.project.settings import open_settings

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
QUIET += ["--no-first-run", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
# The names on the PATH, and how to launch it. The channel drives an unpatched Firefox, through WebDriver BiDi.
BROWSERS = {
    "chromium": (("chromium", "chromium-browser", "google-chrome"), {"args": QUIET}),
    "firefox": (
        ("firefox-esr", "firefox"),
        {"channel": "moz-firefox", "firefox_user_prefs": {"network.dns.disabled": True}},
    ),
}
PATIENT = """
from er_core.cli import main
from er_core.label.page import attendance

attendance.ABSENT_AFTER = 900
raise SystemExit(main())
"""


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    names, options = BROWSERS[request.param]
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip(f"there is no {request.param} on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield (launched := playwright[request.param].launch(executable_path=path, **options))
        launched.close()


@pytest.fixture
def visit(browser):
    """Open a page in a browser profile of its own, which is one person, or in another tab `beside` a page.

    The test fails if a page raises an error, or asks for anything outside its address.
    """
    contexts, trouble = [], []

    def open_page(url, beside=None):
        contexts.append(beside.context if beside else browser.new_context(viewport={"width": 1000, "height": 600}))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda sent: sent.url.startswith((url, "data:")) or trouble.append(sent.url))
        page.goto(url)
        page.wait_for_selector("body[aria-busy=false]")
        return page

    yield open_page
    for context in set(contexts) & set(browser.contexts):
        context.close()
    assert trouble == []


@pytest.fixture
def host():
    """Serve a project's page from this process, which is quicker than `serve`, but updates no results."""
    with ExitStack() as stack:

        def start(folder):
            project = Project(folder)
            session = stack.enter_context(closing(Session(project, open_settings(project).params)))
            return stack.enter_context(Page(session))

        yield start


@pytest.fixture
def serve():
    """Start a command that serves the page, in a process of its own.

    A `patient` one never takes a page for closed because a busy machine has held up its requests.
    """
    started = []

    def start(*arguments, patient=True):
        program = ["-c", PATIENT] if patient else ["-m", "er_core"]
        command = [sys.executable, *program, *map(str, arguments), "--no-browser"]
        started.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return SimpleNamespace(process=process, url=process.stdout.readline().split()[-1])

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def on_disk():
    return lambda project: pl.read_csv(project / "data/labels.csv", infer_schema=False)
