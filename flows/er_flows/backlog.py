"""Clean up missed and dead flow runs. Every run reads the tables afresh, so one run replaces all that were missed."""

from contextlib import suppress
from datetime import UTC, datetime
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter, WorkPoolFilter
from prefect.exceptions import ObjectNotFound
from prefect.runtime import deployment, flow_run
from prefect.states import Cancelled, Crashed

from er_core.project.status import LastRun


def is_superseded(last: LastRun | None) -> bool:
    """Whether this is a deployment's run, and another run has started and ended since it was due."""
    return bool(deployment.id and last and last.state != "running" and last.start >= flow_run.scheduled_start_time)


def clear_backlog(last: LastRun | None) -> None:
    """Mark the last run as crashed if it died, and skip overdue runs. Call this only with the project's lock held."""
    with get_client(sync_client=True) as client:
        if last and last.state == "running" and last.flow_run not in (None, flow_run.id):
            with suppress(ObjectNotFound):
                if not client.read_flow_run(UUID(last.flow_run)).end_time:
                    client.set_flow_run_state(UUID(last.flow_run), Crashed(message="Its process died"), force=True)
        if not deployment.id:
            return
        missed = {
            "deployment_id": {"any_": [deployment.id]},
            "state": {"type": {"any_": ["SCHEDULED"]}},
            "expected_start_time": {"before_": datetime.now(UTC)},
        }
        for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(missed)):
            client.set_flow_run_state(run.id, Cancelled(name="Skipped", message="One run does for all"), force=True)


def mark_runs_crashed(pool: str) -> None:
    """Mark a pool's pending and running runs as crashed. Call this only when the pool has no worker."""
    begun = FlowRunFilter.model_validate({"state": {"type": {"any_": ["PENDING", "RUNNING"]}}})
    of_pool = WorkPoolFilter.model_validate({"name": {"any_": [pool]}})
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(flow_run_filter=begun, work_pool_filter=of_pool):
            client.set_flow_run_state(run.id, Crashed(message="Its worker died"), force=True)
