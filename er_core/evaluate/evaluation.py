"""The evaluation of a result, from which the metrics, the plots and the report are all written."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from er_core.block import identical
from er_core.core.arrays import Bools, Floats
from er_core.core.logistic import sigmoid
from er_core.core.pairs import Pairs
from er_core.core.records import Records, Schema
from er_core.evaluate.audit import AuditResult
from er_core.evaluate.column_evidence import ColumnEvidence, column_evidence
from er_core.evaluate.curve import Point, point
from er_core.evaluate.entity_index import EntityIndex
from er_core.evaluate.metrics import blocking_recall, quality
from er_core.evaluate.report_examples import Examples, examples
from er_core.evaluate.verdict import Verdict, judge
from er_core.prepare.originals import Originals
from er_core.publish.entities import groups_of_rows
from er_core.publish.exports import questions_sheet
from er_core.resolve.outcome import Outcome
from er_core.resolve.same_if import sharing
from er_core.resolve.threshold import LABELS_TO_EXPECT, Decision, doubtful_band

BINS = 20
_FIELDS_SHOWN = 7


@dataclass(frozen=True)
class Evaluation:
    """Everything that the report shows.

    `curve` has a row for each `Point`, and its last row is the final result. `scores` is a histogram of the candidates'
    probabilities. `sizes` counts clusters by their size, or records by their number of links. `unused` has the columns
    that matching left out. `review` has the uncertain pairs, if there is a precision target. `rules` maps each hard
    rule to the number of likely pairs that it kept apart, and `same_if` maps each joining rule to the number of rows
    that share a value, and the most that share one. `confidence` is each row's in its entity. `most_links` is the most
    that any left record has, and any right one. `true_matches` says whether a truth has any.
    """

    metrics: dict[str, float]
    verdict: Verdict
    curve: pl.DataFrame
    scores: pl.DataFrame
    sizes: pl.DataFrame
    tables: tuple[str, ...]
    schema: Schema
    unused: tuple[str, ...]
    columns: tuple[ColumnEvidence, ...]
    confidence: Floats
    most_links: tuple[int, ...]
    true_matches: bool
    contradictions: pl.DataFrame
    examples: Examples
    audit: AuditResult | None
    review: pl.DataFrame | None
    rules: dict[str, int]
    same_if: dict[str, tuple[int, int]]
    baselines: pl.DataFrame | None = None
    simulated: int = 0  # labels

    @property
    def published_metrics(self) -> dict[str, Any]:
        """The contents of metrics.json."""
        return {"confidence": self.verdict.confidence, **self.metrics}


def summarise(
    outcome: Outcome,
    originals: Originals,
    decision: Decision,
    truth: pl.DataFrame | None,
    earlier: tuple[Point, ...],
    contradictions: pl.DataFrame,
    audit: AuditResult | None,
    untaught: bool,
) -> Evaluation:
    records, band = outcome.records, doubtful_band(outcome, decision.cardinality)
    verdict, taught = judge(outcome, untaught), outcome.answers.taught
    figures, review, ruled_out = {}, None, _ruled_out(outcome)
    counts = {"candidates": len(outcome.pairs), "labels": len(taught), "contradictions": len(contradictions)}
    if truth is not None:
        figures = quality(outcome.frame, truth) | {"blocking_recall": blocking_recall(records, outcome.pairs, truth)}
    if decision.expected is not None:
        figures["threshold"] = decision.threshold
        if len(taught.sure) >= LABELS_TO_EXPECT:
            figures["expected_precision"] = decision.expected
        review, counts["to_review"] = questions_sheet(originals, band.pairs, band.logit), len(band)
    if outcome.rules:
        counts["ruled_out"] = int(ruled_out.any(axis=1).sum())
    shared = {str(rule): sharing(records, outcome.rules, n) for n, rule in enumerate(outcome.rules.same_if)}
    if shared:
        counts["ruled_in"] = pl.concat(shared.values())["row"].n_unique()
    if audit:
        figures |= audit.estimate.figures()
    bins = (sigmoid(outcome.logit) * BINS).astype(np.uint8).clip(max=BINS - 1)
    entity = groups_of_rows(records, outcome.frame) if records.linking else outcome.group
    index, columns = EntityIndex(outcome, originals, entity), column_evidence(outcome, originals)
    return Evaluation(
        metrics=_found(records, outcome.frame) | counts | {name: round(float(v), 4) for name, v in figures.items()},
        verdict=verdict,
        curve=pl.DataFrame([asdict(each) for each in (*earlier, point(outcome.logit, taught, figures))]),
        scores=pl.DataFrame(
            {"probability": (np.arange(BINS) + 0.5) / BINS, "candidates": np.bincount(bins, minlength=BINS)}
        ),
        sizes=_sizes(outcome),
        tables=originals.names,
        schema=records.schema,
        unused=tuple(heading.name for heading in originals.headings if not heading.field),
        columns=columns,
        confidence=index.confidence,
        most_links=_most_links(outcome),
        true_matches=truth is not None
        and bool(truth["entity"].is_duplicated().any() if "entity" in truth else len(truth)),
        contradictions=contradictions,
        examples=examples(index, band, [column.field.name for column in columns[:_FIELDS_SHOWN]]),
        audit=audit,
        review=review,
        rules=dict(zip(map(str, outcome.rules.stated), ruled_out.sum(axis=0).tolist(), strict=True)),
        same_if={
            rule: (len(rows), int(rows["key"].unique_counts().to_numpy().max(initial=0)))
            for rule, rows in shared.items()
        },
    )


def _ruled_out(outcome: Outcome) -> Bools:
    """For each unmatched pair of rows that scores as a match or is identical, which rules it breaks."""
    records, rules = outcome.records, outcome.rules
    if not rules:
        return rules.broken_by(Pairs())
    rows = records.rows_of(Pairs.union(outcome.pairs[outcome.logit > 0].keys, identical(records).keys))
    if not records.linking:
        rows = Pairs.from_keys(np.append(rows.keys, records.copies().keys))
    return rules.broken_by(rows[~outcome.holds(rows)])


def _most_links(outcome: Outcome) -> tuple[int, ...]:
    ends = outcome.records.ends(outcome.links) if outcome.records.linking else ()
    return tuple(int(np.bincount(end).max(initial=0)) for end in ends)


def _sizes(outcome: Outcome) -> pl.DataFrame:
    if outcome.records.linking:
        sizes = np.bincount(np.append(outcome.links.left, outcome.links.right), minlength=len(outcome.group))
    else:
        sizes = np.diff(outcome.members[0])
    return pl.DataFrame(dict(zip(("size", "count"), np.unique(sizes, return_counts=True), strict=True)))


def _found(records: Records, frame: pl.DataFrame) -> dict[str, float]:
    if records.linking:
        right = int(records.rows["table"].sum())
        return {"left_records": len(records.rows) - right, "right_records": right, "links": len(frame)}
    sizes = frame["cluster"].unique_counts().to_numpy()
    return {
        "records": len(frame),
        "clusters": len(sizes),
        "duplicates": len(frame) - len(sizes),
        "largest_cluster": int(sizes.max()),
    }
