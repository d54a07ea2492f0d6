import shutil
import subprocess
import sys
from types import SimpleNamespace

import polars as pl
import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
QUIET += ["--no-first-run", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (path := next(found, None)):
        pytest.skip("there is no Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def serve():
    """Start a command that serves the page, in a process of its own."""
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "er_core", *map(str, arguments), "--no-browser"]
        started.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return SimpleNamespace(process=process, url=process.stdout.readline().split()[-1])

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def on_disk():
    return lambda project: pl.read_csv(project / "data/labels.csv", infer_schema=False)
