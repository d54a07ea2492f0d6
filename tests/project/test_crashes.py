"""A run that dies in each stage in turn loses nothing, and the next needs no help."""

import logging
import resource
import shutil
import subprocess

import pytest

from er_core.pipeline.table import STAGES


@pytest.fixture
def changed(night, er, tmp_path, contents):
    """A labelled project whose table has changed, and a check that it comes to what an undisturbed one does."""
    ids = night.table["id"]
    (given := tmp_path / "given.csv").write_text(f"left_id,right_id,label\n{ids[0]},{ids[1]},1\n")
    night.run("--labels", given)
    night.export(night.table.head(-10))
    er("dedupe", night.file, "-o", calm := shutil.copytree(night.project.root, tmp_path / "calm"))
    before = contents(night.project["publish"]), night.project["labels"].read_bytes()

    def is_intact():
        return (contents(night.project["publish"]), night.project["labels"].read_bytes()) == before

    yield is_intact
    night.run()
    for name in ("clusters.csv", "changes.csv", "labels.csv"):
        assert (night.project["publish"] / name).read_text() == (calm / "results" / name).read_text()


def test_a_kill(night, changed, shell, until):
    folders = [".table.new", *(f".{name}.new" for name in STAGES if name != "publish"), ".results.new", "state/.3.new"]
    for folder in folders:
        (shell.site / "stop-in").write_text(folder)
        command = ["er", "dedupe", night.file, "-o", night.project.root]
        with subprocess.Popen(command, env=shell.variables, stderr=subprocess.DEVNULL) as process:
            until(lambda: (shell.site / "stopped").exists() or process.poll() is not None)
            process.kill()
        (shell.site / "stopped").unlink()
        assert changed()


def test_a_write_that_fails_as_on_a_full_disk(night, changed):
    limits, driver = resource.getrlimit(resource.RLIMIT_FSIZE), logging.getLogger("er_core.pipeline.stage_call")
    driver.setLevel(logging.DEBUG)
    for stage in STAGES.values():

        def fill_the_disk(record, stage=stage):
            if record.msg == stage.description:
                resource.setrlimit(resource.RLIMIT_FSIZE, (20, limits[1]))
            return False

        driver.addFilter(fill_the_disk)
        try:
            printed = night.run(status=1)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
            driver.removeFilter(fill_the_disk)
        assert "too large" in printed.err
        assert changed()
    driver.setLevel(logging.NOTSET)
