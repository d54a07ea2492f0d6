"""A project's current audit. The sample is stored in `data/audit/`, and its answers are stored with the labels."""

import polars as pl

from er_core.core.labels import named, next_round
from er_core.core.pairs import IDS
from er_core.core.truth import rows_named
from er_core.errors import UserError
from er_core.evaluate.audit.stored_audit import ORIGIN, Audit
from er_core.params import Params
from er_core.pipeline.inspection import draw_audit
from er_core.project import snapshots
from er_core.project.driver import Driver
from er_core.project.folder import Project
from er_core.project.label_store import add_labels, stored_labels


def open_audit(project: Project, params: Params, count: int, new: bool) -> Audit:
    """Return the unfinished audit, or else draw a new one from the current result."""
    driver = Driver(project, params)
    with project.locked():
        driver.reach("resolve")
        audit = driver.fetch("audit")
        if (
            new
            or not audit
            or audit.unanswered(stored_labels(project)).is_empty()
            or not _has_same_records(audit, driver)
        ):
            audit = draw_audit(driver, count)
            snapshots.copy(project, project["audit"], audit)
    return audit


def answer_audit(project: Project, params: Params, answers: pl.DataFrame, where: str) -> Audit:
    """Store a sheet's answers to the audit. Pairs outside the sample are refused, since they would bias it."""
    audit, stored = Driver(project, params).fetch("audit"), stored_labels(project)
    if not audit or len(answers.join(audit.questions, on=IDS, how="anti")):
        raise UserError(
            f"{where} has pairs that the last audit did not ask about. `er label --import` takes any pairs."
        )
    latest = answers.select(*IDS, "label").unique(IDS, keep="last", maintain_order=True)
    news = latest.join(stored.filter(origin=ORIGIN), on=[*IDS, "label"], how="anti", nulls_equal=True)
    news = audit.questions.join(news, on=IDS, maintain_order="left")
    add_labels(project, news.with_columns(round=next_round(stored), origin=pl.lit(ORIGIN)))
    return audit


def _has_same_records(audit: Audit, driver: Driver) -> bool:
    """Whether the audit's questions still refer to the same records."""
    records = driver.fetch("validate")
    return named(records, rows_named(records, audit.questions)[0]).equals(audit.questions)
