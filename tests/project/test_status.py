from datetime import UTC, datetime, timedelta

import pytest

from er_core.errors import UserError
from er_core.project.folder import Project
from er_core.project.status import Schedule, health, recorded, set_schedule


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_a_run_is_well_while_it_lives_and_a_failure_stands_until_the_next_success(project):
    with recorded(project):
        assert health(project)[0]
        running = project["status"].read_text()
    project["status"].write_text(running)
    assert health(project)[1][0].endswith("It died before it ended.")
    with pytest.raises(OSError, match="full"), recorded(project):
        raise OSError("the disk is full")
    well, [line] = health(project)
    assert (well, line.endswith("failed. the disk is full")) == (False, True)
    with recorded(project):
        pass
    assert health(project)[0]


def test_a_missed_run_is_overdue_even_after_a_restart_and_until_a_run_answers_it(project):
    set_schedule(project, Schedule.starting("0 2 * * *", "Asia/Tokyo", datetime.now(UTC) - timedelta(days=3)))
    set_schedule(project, Schedule.starting("0 2 * * *", "Asia/Tokyo"))
    well, lines = health(project)
    assert (well, "overdue" in lines[-1]) == (False, True)
    with recorded(project):
        pass
    assert health(project)[0]


@pytest.mark.parametrize(
    ("cron", "zone", "after", "due"),
    [
        ("0 2 * * *", "Asia/Tokyo", "2026-03-01T00:00", "2026-03-01T17:00"),
        ("0 2 * * *", "UTC", "2026-03-01T02:00", "2026-03-02T02:00"),
        ("30 2 * * *", "Europe/Paris", "2026-03-28T12:00", "2026-03-29T01:30"),  # there is no 2:30 that night
        ("30 2 * * *", "Europe/Paris", "2026-10-25T00:31", "2026-10-26T01:30"),  # there are two, and one run
        ("0 2 */2 * 1-5", "UTC", "2026-03-03T12:00", "2026-03-04T02:00"),  # an odd day or a weekday
    ],
)
def test_a_run_is_due_when_prefect_starts_it(cron, zone, after, due):
    assert Schedule.starting(cron, zone, datetime.fromisoformat(f"{after}Z")).due == f"{due}:00+00:00"


def test_a_schedule_that_an_earlier_release_stored_still_holds(project):
    project["state"].mkdir()
    project["schedule"].write_text('{"cron": "0 2 * * *", "timezone": "UTC", "since": "2026-01-01T00:00:00+00:00"}')
    assert health(project)[1][-1].startswith("The next run is due")


@pytest.mark.parametrize(
    "given",
    [("nightly", "UTC"), ("0 25 * * *", "UTC"), ("0 0 31 2 *", "UTC"), ("0 2 * * *", "Mars"), ("0 2 * * *", "")],
)
def test_a_schedule_that_cannot_be_kept_is_the_users_mistake(given):
    with pytest.raises(UserError):
        Schedule.starting(*given)
