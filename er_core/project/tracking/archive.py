"""`tracking/runs/`: what each tracked run was made from, under its MLflow id, so that its result can be made again."""

import shutil
from pathlib import Path

from er_core.errors import UserError
from er_core.pipeline.table import INPUTS
from er_core.project.folder import Project
from er_core.project.scaffold import write_scaffold
from er_core.project.settings import change_settings
from er_core.runtime.digests import code_version
from er_core.runtime.files import replace_folder, write_file

CODE = "code-version"
OWNER = "project-folder"


def archive(project: Project, run_id: str) -> None:
    """Copy a run's inputs. Its labels come from `results/`, since more may have been given while it ran."""

    def fill(folder: Path) -> None:
        copy = Project(folder)
        for name in set(INPUTS) - {"labels"}:
            shutil.copytree(project[name], copy[name])
        shutil.copyfile(project["publish"] / "labels.csv", copy["labels"])
        shutil.copyfile(project["params"], copy["params"])
        (folder / OWNER).write_bytes(bytes(project.root.resolve()))
        (folder / CODE).write_text(code_version(), encoding="utf-8")

    replace_folder(project["runs"] / run_id, fill, project["tracking"])


def archived(project: Project) -> list[Path]:
    """Oldest first."""
    return sorted((file.parent for file in project["runs"].glob(f"*/{CODE}")), key=archived_at)


def archived_at(run: Path) -> float:
    return (run / CODE).stat().st_mtime


def restore(project: Project, run_id: str, target: Project) -> bool:
    """Copy a run's settings and inputs into a new folder, and say whether the installed code is that run's."""
    kept = [run for run in archived(project) if Project(run).exists()]
    if len(found := [run for run in kept if run.name.startswith(run_id)]) != 1:
        known = ", ".join(run.name for run in kept[:-6:-1]) or "none"
        raise UserError(f"{project.root} has kept no one run whose id starts with {run_id!r}. The latest are: {known}.")
    target.check_free()
    shutil.copytree(found[0], target.root, ignore=shutil.ignore_patterns(CODE, OWNER), dirs_exist_ok=True)
    # A past result must not replace today's in the database.
    if text := change_settings(target, {"export.database": None}).text:
        write_file(target["params"], text)
    write_scaffold(target)
    return (found[0] / CODE).read_text(encoding="utf-8") == code_version()
