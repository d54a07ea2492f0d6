"""MLflow's pages for a project's own store."""

from collections.abc import Iterator
from contextlib import contextmanager

from er_core.errors import UserError
from er_core.project.folder import Project
from er_core.project.registry import local_uri, quieten_mlflow
from er_core.project.relocation import artifacts_uri, database, relocate
from er_core.project.tracking import password
from er_core.project.tracking.addresses import experiment_page
from er_core.project.tracking.experiments import experiment_of
from er_core.runtime.servers import Server, login, serving


@contextmanager
def mlflow_ui(project: Project, port: int | None) -> Iterator[Server]:
    if not database(project).exists():
        raise UserError(f"{project.root} has no tracked runs. `er run {project.root}` makes one.")
    relocate(project)
    quieten_mlflow()
    from mlflow.server import constants

    variables = {
        constants.BACKEND_STORE_URI_ENV_VAR: local_uri(project),
        constants.REGISTRY_STORE_URI_ENV_VAR: local_uri(project),
        constants.ARTIFACT_ROOT_ENV_VAR: artifacts_uri(project),
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        password.VARIABLE: login(project["password"]),
    }
    app = f"{password.__name__}:{password.protected_mlflow.__name__}"
    with serving(app, project["tracking"] / "mlflow.log", variables, port) as server:
        server.wait_until_up(password.HEALTH)
        yield server


def runs_page(project: Project, server: Server, name: str | None = None) -> str:
    """The list of runs in the experiment with this name, or else in the latest run's. That may have an older name."""
    from mlflow import MlflowClient

    client = MlflowClient(local_uri(project))
    names = {each.experiment_id: each.name for each in client.search_experiments()}
    latest = (names[run.info.experiment_id] for run in client.search_runs(list(names), max_results=1))
    return experiment_page(server.url, experiment_of(client, project, True, name or next(latest, "")))
