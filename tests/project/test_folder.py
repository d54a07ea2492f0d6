"""A project in the folders that people really have: shared with their files, linked elsewhere, in git, read-only."""

import os
import resource
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import pytest

# Root may write anywhere until it gives that right up.
UNPRIVILEGED = ["setpriv", "--bounding-set", "-dac_override"] if os.geteuid() == 0 else []


def test_the_users_own_files_stay_in_the_results_and_ours_go_when_they_are_out_of_date(night, contents):
    results = night.project["publish"]
    own = {name: name.encode() for name in ("notes.txt", "tables/golden.xlsx", "deep/down/x.csv", "plots/mine.png")}
    (results / "deep/down").mkdir(parents=True)
    for name, content in own.items():
        (results / name).write_bytes(content)
    (results / "empty").mkdir()
    (results / "shortcut").symlink_to(night.file)
    night.run("--precision", 0.99)
    night.run("--precision", 0, "--format", "parquet")
    found = contents(results)
    assert own.items() <= found.items() and not {"review.csv", "tables/golden.csv"} & set(found)
    assert (results / "empty").is_dir() and (results / "shortcut").is_symlink()

    assert "golden-yours.xlsx" in night.run("--format", "xlsx").err
    assert (results / "tables/golden-yours.xlsx").read_bytes() == own["tables/golden.xlsx"]
    night.project["published"].unlink()
    night.run()
    assert (results / "notes.txt").read_bytes() == own["notes.txt"]


@pytest.mark.parametrize("name", ["results", "work", "state", "data"])
def test_a_folder_may_be_a_link_to_another_disk(night, name):
    link = night.project.root / name
    with TemporaryDirectory(dir="/dev/shm" if Path("/dev/shm").is_dir() else None) as disk:
        link.symlink_to(shutil.move(link, Path(disk, "elsewhere")))
        (night.project["publish"] / "notes.txt").write_text("mine")
        night.export(night.table.head(-5))
        night.run()
        assert link.is_symlink() and [path.name for path in Path(disk).iterdir()] == ["elsewhere"]
        assert len(night.result("clusters")) == len(night.table) - 5
        assert (night.project["publish"] / "notes.txt").read_text() == "mine"


def test_results_may_lie_in_a_folder_that_cannot_be_renamed(night, shell, tmp_path):
    (share := tmp_path / "share").mkdir()
    night.project["publish"].symlink_to(out := shutil.move(night.project["publish"], share / "out"))
    (out / "notes.txt").write_text("mine")
    names = sorted(out.iterdir())
    share.chmod(0o555)
    night.export(night.table.head(-5))
    shell(*UNPRIVILEGED, "er", "dedupe", night.file, "-o", night.project.root)
    assert len(night.result("clusters")) == len(night.table) - 5 and sorted(out.iterdir()) == names


def test_a_read_only_project_gives_its_status_and_explains(night, er, shell):
    root, ids = night.project.root, night.table["id"][:2]
    explained = er("explain", root, *ids).out
    shutil.rmtree(night.project["rank"])
    (night.project["state"] / "recording.lock").touch()
    shell("chmod", "-R", "a-w", root)
    assert "no `er run` yet" in shell(*UNPRIVILEGED, "er", "status", root).stdout
    assert shell(*UNPRIVILEGED, "er", "explain", root, *ids).stdout == explained
    assert "is read-only" in shell(*UNPRIVILEGED, "er", "refresh", root, status=2).stderr
    shell("chmod", "-R", "u+w", root)


@pytest.mark.parametrize("name", ["questions.csv", "questions.xlsx"])
def test_an_export_that_fills_the_disk_leaves_no_file_and_can_be_tried_again(night, er, tmp_path, name):
    (folder := tmp_path / "out").mkdir()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3000, limits[1]))
    try:
        printed = er("label", ".", "--export", folder / name, status=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert f"{folder / name} was not written" in printed.err and not list(folder.iterdir())
    er("label", ".", "--export", folder / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_git_takes_no_table_or_sheet_from_the_folder_and_heeds_the_users_own_lines(er, tmp_path, encoding):
    (tmp_path / ".gitignore").write_bytes("# privé\r\n*.log\r\n".encode(encoding))
    (tmp_path / "exports").mkdir()
    table = pl.DataFrame({"id": [1, 2], "name": ["Ann Lee", "Anne Lee"]})
    for name in ("jan [1] *.csv", "exports/a.csv", "mine.log", "mine.py"):
        table.write_csv(tmp_path / name)
    er("dedupe", tmp_path / "jan [1] *.csv", "-o", tmp_path)
    er("dedupe", tmp_path / "exports/*.csv", "-o", tmp_path)
    er("label", tmp_path, "--export", tmp_path / "for Jo.xlsx")
    table.write_csv(tmp_path / "exports/b.csv")
    subprocess.run("git init -q && git add .", shell=True, cwd=tmp_path, check=True)
    added = subprocess.check_output(["git", "ls-files"], cwd=tmp_path, text=True).splitlines()
    assert {"mine.py", "data/labels.csv"} <= set(added)
    assert not [name for name in added if b"Ann Lee" in (tmp_path / name).read_bytes() and name != "mine.py"]
    assert "for Jo.xlsx" not in added and "# privé\n" in (tmp_path / ".gitignore").read_text(encoding="utf-8")


def test_dvc_runs_while_work_is_a_link_to_a_folder_outside_the_project(night, er, shell, tmp_path):
    work = night.project["work"]
    work.symlink_to(shutil.move(work, tmp_path / "elsewhere"))
    er("refresh", ".")
    shell("dvc", "repro", "code", cwd=night.project.root)
    work.unlink()
    er("refresh", ".")
    assert "no_scm" not in (night.project.root / ".dvc/config.local").read_text()
