"""The `resolve` and `evaluate` stages: from scores to links or clusters, and their quality."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import polars as pl

from er_core.core.decisions import decisions_in
from er_core.core.labels import count_set_aside, named, to_answers, to_ask_again
from er_core.evaluate.audit import Audit, AuditResult
from er_core.evaluate.evaluation import Evaluation, summarise
from er_core.pipeline.stage_call import StageInputs
from er_core.prepare.originals import Originals
from er_core.resolve.outcome import Outcome, count_matched
from er_core.resolve.threshold import Decision, hold_precision

_LABELS_FOR_DTAL = 100


def resolve(inputs: StageInputs) -> Decision:
    scores = inputs["validate"], inputs["block"], inputs["rank"].logit, inputs["learn"].answers
    cardinality, precision = inputs.setting("resolve.cardinality"), inputs.setting("resolve.precision")
    return hold_precision(*scores, cardinality, precision, inputs["learn"].rules)


def outcome_of(fetch: Callable[[str], Any]) -> Outcome:
    scores = fetch("validate"), fetch("block"), fetch("rank").logit, fetch("learn").answers
    return Outcome(*scores, fetch("resolve").frame, fetch("resolve").rules)


def evaluate(inputs: StageInputs) -> Evaluation:
    outcome, decision = outcome_of(inputs.__getitem__), inputs["resolve"]
    summary = summarise(
        outcome,
        Originals(outcome.records, inputs["tables"]),
        decision,
        inputs["truth"],
        earlier=inputs["learn"].curve,
        contradictions=named(outcome.records, decision.contradictions),
        audit=inputs["audit"] and _audit_result(inputs["audit"], inputs["labels"], outcome),
        untaught=inputs.setting("matcher") == "dtal" and len(outcome.answers.taught.sure) < _LABELS_FOR_DTAL,
    )
    metrics, labels = dict(summary.metrics), inputs["labels"]
    metrics |= _duplicates_within(outcome)
    if len(labels):
        counts = count_set_aside(outcome.records, labels), len(to_ask_again(outcome.records, labels))
        metrics |= {name: n for name, n in zip(("labels_set_aside", "labels_to_ask_again"), counts, strict=True) if n}
    if decisions := decisions_in(labels):
        metrics["decisions"] = len(decisions)
    simulated = len(inputs["learn"].labels.filter(origin="simulated"))
    return replace(summary, metrics=metrics, baselines=inputs["baselines"], simulated=simulated)


def _duplicates_within(outcome: Outcome) -> dict[str, int]:
    """For each of several tables, how many of its rows are in an entity with an earlier one."""
    if not (names := outcome.records.schema.names):
        return {}
    rows = outcome.records.rows.select("table", group=outcome.group)
    counts = rows.group_by("table").agg(pl.len() - pl.col("group").n_unique()).sort("table").rows()
    return {f"duplicates_in.{names[table]}": count for table, count in counts}


def _audit_result(latest: Audit, labels: pl.DataFrame, outcome: Outcome) -> AuditResult | None:
    if not (audit := latest.reported(labels)) or not (found := audit.estimate(labels)):
        return None
    sample = to_answers(outcome.records, audit.matched_sample.with_columns(label=1, round=1)).pairs
    then, now = audit.sample.matched, count_matched(outcome.frame)
    kept = min(now, then * int(outcome.holds(sample).sum()) / max(1, len(audit.matched_sample)))
    return AuditResult(
        found, audit.labels, audit.date, then, changed=(then + now - 2 * kept) / max(1, then + now - kept)
    )
