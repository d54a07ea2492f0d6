"""The names of a project's experiment and registered model. In a shared store, each name belongs to one project."""

import logging
import secrets
import time
from dataclasses import dataclass
from typing import Any

from er_core.project.folder import Project
from er_core.project.registry import local_uri, model_name, tracking_uri
from er_core.project.relocation import artifacts_uri
from er_core.project.tracking.archive import archived
from er_core.project.tracking.saved_view import EXPERIMENT_TAGS
from er_core.runtime.digests import digest_text
from er_core.runtime.files import write_file

log = logging.getLogger(__name__)

OWNER = "er.project"


@dataclass(frozen=True)
class Destination:
    """Where a project's runs and models go. `tags` mark a new registered model as the project's."""

    experiment_id: str
    model: str
    tags: dict[str, str]


def destination_of(client: Any, project: Project, given: str | None) -> Destination:
    """`given` is the setting `tracking.name`. Projects that give one name share it."""
    own, tags = tracking_uri(project) == local_uri(project), {}
    experiment, model = (given, given) if given else (project.root.resolve().name, model_name(project))
    if not (own or given):
        tags = {OWNER: (identity := _identity(project))}
        apart = f"{model}-{identity[:6]}"
        if client.get_experiment_by_name(apart):
            experiment = model = apart
        elif not _claim(client, project, experiment, model, identity):
            remedy = f"To share its runs and champion, or if it is this project moved, set `tracking.name: {model}`."
            log.warning("Another project in this MLflow is named %s, so this one is %s. %s", experiment, apart, remedy)
            experiment = model = apart
    return Destination(experiment_of(client, project, own, experiment, tags), model, tags)


def experiment_of(client: Any, project: Project, own: bool, name: str = "", tags: dict[str, str] | None = None) -> str:
    """The id of the experiment with this name, or the folder's. It is created if it is missing or was deleted."""
    name = name or project.root.resolve().name
    if found := client.get_experiment_by_name(name):
        if found.lifecycle_stage == "active":
            for key in EXPERIMENT_TAGS.keys() - found.tags.keys():
                client.set_experiment_tag(found.experiment_id, key, EXPERIMENT_TAGS[key])
            return found.experiment_id
        # A deleted experiment keeps its name, and only an active one can be renamed.
        client.restore_experiment(found.experiment_id)
        client.rename_experiment(found.experiment_id, f"{name} (deleted, {time.strftime('%Y-%m-%d %H:%M:%S')})")
        client.delete_experiment(found.experiment_id)
    return client.create_experiment(name, artifacts_uri(project) if own else None, EXPERIMENT_TAGS | (tags or {}))


def unless_missing(get: Any, key: str) -> Any:
    """What one of the client's `get_` methods returns, or None if there is no such thing."""
    from mlflow.exceptions import MlflowException

    try:
        return get(key)
    except MlflowException as error:
        if error.error_code != "RESOURCE_DOES_NOT_EXIST":
            raise
        return None


def _identity(project: Project) -> str:
    """A random part tells apart one path on two machines, and the path tells a project from its copy."""
    if not (file := project["tracking"] / "project-id").exists():
        write_file(file, secrets.token_hex(16))
    return digest_text(file.read_text(encoding="utf-8") + str(project.root.resolve()))


def _claim(client: Any, project: Project, experiment_name: str, model_name: str, identity: str) -> bool:
    """Whether these names are free or the project's. Those with no owner are its own if it has logged a run there."""
    experiment = client.get_experiment_by_name(experiment_name)
    model = unless_missing(client.get_registered_model, model_name)
    owners = {each.tags.get(OWNER) for each in (experiment, model) if each}
    if owners - {None}:
        return owners - {None} == {identity}
    if not owners:
        return True
    runs = (unless_missing(client.get_run, run.name) for run in archived(project)[-1:])
    if not (experiment and any(run and run.info.experiment_id == experiment.experiment_id for run in runs)):
        return False
    if experiment.lifecycle_stage == "active":
        client.set_experiment_tag(experiment.experiment_id, OWNER, identity)
    if model:
        client.set_registered_model_tag(model_name, OWNER, identity)
    return True
