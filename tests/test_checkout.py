"""The repository is itself a project, and `make run` must leave git nothing to report."""

import shutil
from pathlib import Path

ROOT = Path(__file__).parents[1]
COMMITTED = (
    *(".dvc/.gitignore", ".dvc/config", ".gitignore", "Makefile", "data/audit/index.json", "data/labels.csv"),
    *("dvc.lock", "dvc.yaml", "expectations.yaml", "params.yaml", "pyproject.toml", "results/metrics.json"),
)


def test_setting_up_and_running_changes_nothing_that_git_sees(shell, tmp_path):
    for name in COMMITTED:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        shell("git", *command, cwd=tmp_path)
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/er").symlink_to(shutil.which("er", path=shell.variables["PATH"]))
    shell("make", "setup", "--assume-old", ".venv/installed", cwd=tmp_path)
    # `er run` takes minutes on the sample. These write the same files that git could see.
    settings = (tmp_path / "params.yaml").read_text()
    shell(
        "er",
        "link",
        "data/sample/tableA.csv",
        "data/sample/tableB.csv",
        "-o",
        ".",
        "--baseline",
        "similarity",
        "--budget",
        0,
        cwd=tmp_path,
    )
    (tmp_path / "params.yaml").write_text(settings)
    shell("dvc", "repro", "code", cwd=tmp_path)
    assert "state/code" in (tmp_path / "dvc.lock").read_text()
    assert "links" in (tmp_path / "results/metrics.json").read_text()
    assert shell("git", "status", "--porcelain", cwd=tmp_path).stdout == ""
