"""A project's DVC pipeline, a stage at a time."""

import logging
import os
import sysconfig
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from contextvars import copy_context
from graphlib import TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer
from typing import Any

from er_core.errors import UserError
from er_core.project.folder import Project
from er_core.runtime.privacy import switch_telemetry_off
from er_core.runtime.progress import handed_to_child

log = logging.getLogger("er_core.flow")

SECONDS_BEFORE_NOTICE = 2


@contextmanager
def open_pipeline(project: Project) -> Iterator[Any]:
    """Open DVC's `Repo`, and change to the project's folder meanwhile, since DVC resolves stage names from there.

    It waits for DVC's lock for as long as another command, such as `dvc push`, holds it.
    """
    if "{" in str(project.root) or "}" in str(project.root):
        raise UserError(f"DVC cannot work in {project.root}, whose path has a brace in it. Rename the folder.")
    switch_telemetry_off()
    from dvc.repo import Repo

    logging.getLogger("dvc").setLevel(logging.CRITICAL)
    with chdir(project.root), Repo(".", _wait_for_lock=True) as repo:
        yield repo


def wait_for_lock(pipeline: Any) -> None:
    """Return once DVC's lock is free, and say so if that takes a while."""
    notice = Timer(SECONDS_BEFORE_NOTICE, copy_context().run, [log.info, "Waiting for another DVC command to finish"])
    notice.start()
    try:
        with pipeline.lock:
            pass
    finally:
        notice.cancel()


def stages_in_order(pipeline: Any) -> dict[str, list[str]]:
    """The stages of the project's own dvc.yaml in running order, each with the stages that it depends on."""
    graph = pipeline.index.graph
    follows = {stage.name: [other.name for other in graph[stage]] for stage in graph if stage.relpath == "dvc.yaml"}
    return {name: follows[name] for name in TopologicalSorter(follows).static_order()}


def repair_pipeline(project: Project) -> None:
    """Delete DVC's rwlock, and dvc.lock if it is unreadable. A kill or a full disk can truncate either."""
    from dvc.exceptions import DvcException

    (project.root / ".dvc" / "tmp" / "rwlock").unlink(missing_ok=True)
    try:
        with open_pipeline(project) as pipeline:
            stages_in_order(pipeline)
    except DvcException:
        (project.root / "dvc.lock").unlink(missing_ok=True)


def is_changed(pipeline: Any, name: str) -> bool:
    with pipeline.lock:
        return pipeline.stage.get_target(name).changed()


def reproduce(pipeline: Any, name: str, force: bool = False) -> bool:
    """Run one stage unless it is up to date, and say whether it ran. A user's mistake in it is raised here."""
    from dvc.exceptions import DvcException

    with TemporaryDirectory() as folder, handed_to_child() as bars:
        error_file = Path(folder) / "error"
        # The stage must be run by this installation's `er`, whether or not its environment is activated.
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
        try:
            variables = {"PATH": path, "ER_ERROR_FILE": str(error_file), **bars}
            return bool(pipeline.reproduce(name, single_item=True, force=force, run_env=variables))
        except DvcException as error:
            mistake, failure = (error_file.with_suffix(status) for status in (".2", ".1"))
            if mistake.exists():
                raise UserError(mistake.read_text(encoding="utf-8")) from None
            cause = failure.read_text(encoding="utf-8") if failure.exists() else error.__cause__ or error
            raise OSError(f"The stage {name} failed: {cause}") from error
