"""A project's current audit. The sample is stored in `data/audit/`, and its answers are stored with the labels."""

from dataclasses import replace
from functools import partial

import polars as pl

from er_core.core.labels import next_round
from er_core.core.pairs import IDS
from er_core.errors import UserError
from er_core.evaluate.audit.stored_audit import ORIGIN
from er_core.identity.marked_pairs import by_current_ids, marked, share_secrets
from er_core.params import Params
from er_core.pipeline.inspection import draw_audit
from er_core.project.audit_store import save_audit, stored_audit
from er_core.project.driver import Driver
from er_core.project.folder import Project
from er_core.project.label_store import add_labels, stored_labels


def open_audit(project: Project, params: Params, count: int, new: bool) -> pl.DataFrame:
    """All the questions of the unfinished audit, or else those of a new one, drawn from the current result.

    The figures of the last audit stand until the new one has the answers to take their place.
    """
    driver = Driver(project, params)
    with project.locked():
        driver.settle()
        driver.reach("resolve")
        audit, labels = driver.fetch("audit"), driver.fetch("labels")
        if audit and not new and len(audit.unanswered(labels)):
            return audit.questions
        stored, reported = stored_audit(project), audit and audit.reported(labels)
        earlier = stored and reported and (replace(stored, earlier=None) if reported is audit else stored.earlier)
        drawn = draw_audit(driver, count)
        stored = replace(drawn.with_pairs(partial(marked, driver.recogniser)), earlier=earlier)
        share_secrets(driver.recogniser, project["versions"], [*stored.all_pairs(), stored_labels(project)])
        save_audit(project, stored)
    return drawn.questions


def answer_audit(driver: Driver, answers: pl.DataFrame, where: str) -> None:
    """Store a sheet's answers to the audit. Pairs outside the sample are refused, since they would bias it."""
    audit, stored = driver.fetch("audit"), driver.fetch("labels")
    located = by_current_ids(driver.recogniser, answers).with_row_index()
    if not audit or len(located.join(audit.questions, on=IDS, how="anti")):
        raise UserError(
            f"{where} has pairs that the last audit did not ask about. `er label --import` takes any pairs."
        )
    latest = located.unique(IDS, keep="last", maintain_order=True)
    news = latest.join(stored.filter(origin=ORIGIN), on=[*IDS, "label"], how="anti", nulls_equal=True)
    news = answers[news["index"].sort()].with_columns(round=next_round(stored), origin=pl.lit(ORIGIN))
    add_labels(driver.project, driver.recogniser, news)
