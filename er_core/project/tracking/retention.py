"""Delete old runs, and with them the values of records that have since been deleted. Labels and ids are kept.

A project deletes only what is its own: what lies inside its folder, and the runs that it logged from that folder.
"""

import logging
import shutil
import time
from pathlib import Path
from typing import Any

from er_core.project.folder import Project
from er_core.project.registry import local_uri, mlflow_client, tracking_uri
from er_core.project.tracking.archive import CODE, OWNER, archived, archived_at
from er_core.project.tracking.experiments import unless_missing

log = logging.getLogger(__name__)


def prune(project: Project, pipeline: Any, days: int) -> None:
    """`pipeline` is the project's DVC `Repo`. What the present results were made from is kept, however old."""
    cutoff = time.time() - days * 86_400
    if _is_inside(Path(pipeline.cache.local.path), project):
        with pipeline.lock:  # a `dvc push` may be reading the cache
            _prune_dvc(pipeline, cutoff)
    else:
        log.warning("DVC's cache is outside the project and may be shared, so it is not pruned. `dvc gc` does that.")
    for file in project["cache"].rglob("*"):
        if file.is_file() and file.stat().st_mtime < cutoff:
            file.unlink()
    if old := [run for run in archived(project)[:-1] if archived_at(run) < cutoff]:
        with mlflow_client(project, "MLflow did not prune its old runs") as client:
            for run in old:
                if _is_own(project, run):
                    _prune_run(client, run)
                elif _is_inside(run, project):
                    shutil.rmtree(run)
                    log.info("The run %s was logged from another folder, so it stays in MLflow.", run.name)


def _is_own(project: Project, run: Path) -> bool:
    """A copy of a project lists the original's runs too. In a store that both use, those are the original's."""
    if tracking_uri(project) == local_uri(project) and _is_inside(project["tracking"], project):
        return True
    return (run / OWNER).exists() and (run / OWNER).read_bytes() == bytes(project.root.resolve())


def _is_inside(path: Path, project: Project) -> bool:
    return path.resolve().is_relative_to(project.root.resolve())


def _prune_dvc(pipeline: Any, cutoff: float) -> None:
    """Delete the old outputs of our stages. `dvc gc` would also delete old versions of the user's other data."""
    runs = pipeline.stage_cache

    def objects(entry: Path) -> set[str]:
        used = runs.get_used_objs([(entry.parent.name, entry.name)], force=True)
        return {found.value for group in used.values() for found in group}

    entries = [entry for entry in Path(runs.cache_dir).glob("*/*/*") if not entry.name.startswith(".")]
    old = [entry for entry in entries if entry.stat().st_mtime < cutoff and b"cmd: er stage " in entry.read_bytes()]
    if not old:
        return
    present = {found.value for group in pipeline.used_objs(force=True).values() for found in group}
    expired = {entry: found for entry in old if not (found := objects(entry)) <= present or not found}
    if not expired:
        return
    kept = present.union(*(objects(entry) for entry in entries if entry not in expired))
    for entry, found in expired.items():
        # A folder's listing goes last, so that a prune that is cut short still knows of its files.
        for name in sorted(found - kept, key=lambda name: name.endswith(".dir")):
            Path(pipeline.cache.local.oid_to_path(name)).unlink(missing_ok=True)
        entry.unlink()


def _prune_run(client: Any, run: Path) -> None:
    """Delete a run's inputs and report. Its model and its MLflow entry go too, unless the model has an alias."""
    from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

    for part in run.iterdir():
        if part.is_dir():
            shutil.rmtree(part)
        elif part.name not in (CODE, OWNER):
            part.unlink()
    if not (found := unless_missing(client.get_run, run.name)):
        shutil.rmtree(run)
        return
    get_artifact_repository(found.info.artifact_uri).delete_artifacts()
    versions = client.search_model_versions(f"run_id = '{run.name}'")
    if any(client.get_model_version(each.name, each.version).aliases for each in versions):
        return
    for each in versions:
        client.delete_model_version(each.name, each.version)
    for model in client.search_logged_models([found.info.experiment_id], f"source_run_id = '{run.name}'"):
        get_artifact_repository(model.artifact_location).delete_artifacts()
        client.delete_logged_model(model.model_id)
    if found.info.lifecycle_stage == "active":
        client.delete_run(run.name)
    shutil.rmtree(run)
    log.info("Pruned the run %s", run.name)
