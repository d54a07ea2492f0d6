"""Decide links or clusters. In order of authority: labels, rules, identical rows, limits, the score."""

from dataclasses import dataclass, replace
from itertools import count

import numpy as np
import polars as pl

from er_core.block import identical
from er_core.core.arrays import Bools, Floats
from er_core.core.cardinality import Cardinality
from er_core.core.logistic import sigmoid
from er_core.core.pairs import Answers, Pairs
from er_core.core.records import Records
from er_core.core.rules import NO_RULES, Rules
from er_core.resolve.clusters import FINALLY, MUST, NEVER, cluster
from er_core.resolve.constraints import Split, bridges
from er_core.resolve.links import between_rows, found_cardinality, within_limit
from er_core.resolve.own_duplicates import duplicate_costs, refunds
from er_core.resolve.same_if import ties

_SURE = 4.0  # log odds that override an inferred limit on links, since few tables obey one exactly
_ATTEMPTS = 3  # after which every "yes" comes before the scores
_TRUSTED = 40  # labels that halve those log odds
_LABELLED, _RULED, _IDENTICAL, _LIKE_LABELLED = 4e3, 3e3, 2e3, 1e3  # as logits, above any score


@dataclass(frozen=True)
class Resolution:
    """Links (`left_id,right_id,probability`) or clusters (`id,cluster`), and the labels that they could not obey."""

    frame: pl.DataFrame
    cardinality: Cardinality
    contradictions: Pairs


def resolve(
    records: Records,
    pairs: Pairs,
    logit: Floats,
    answers: Answers,
    cardinality: Cardinality = "auto",
    rules: Rules = NO_RULES,
) -> Resolution:
    """Resolve sorted candidates by their log odds. The order of the answers changes nothing."""
    answers = answers.sure
    answers = answers[np.argsort(answers.pairs.keys)]
    labelled, same = answers.pairs, identical(records)
    if rules:
        if records.linking:
            pairs, logit = pairs[logit > 0], logit[logit > 0]
        else:
            filled = np.flatnonzero(records.content.is_not_null().to_numpy())
            same = Pairs.of(np.append(filled, same.left), np.append(filled, same.right))
        split, (rows, source) = Split.of(records, rules), rules.between(records, pairs)
        (pairs, order), (same, _) = split.pairs_of(rows), split.pairs_of(rules.between(records, same)[0])
        records, rules, logit = split.records, split.rules, logit[source[order]]
        answers = replace(answers, pairs=split.moved(labelled))
    if records.linking:
        return _link(records, pairs, logit, answers, same, rules, cardinality)
    frame, disobeyed = _dedupe(records, pairs, logit, answers, same, rules)
    return Resolution(frame, "many-to-many", labelled[disobeyed])


def _link(
    records: Records,
    pairs: Pairs,
    logit: Floats,
    answers: Answers,
    same: Pairs,
    rules: Rules,
    cardinality: Cardinality,
) -> Resolution:
    yes, no = answers.pairs[answers.label == 1], answers.pairs[answers.label == 0]
    # A label also applies to the copies of its rows, unless they have their own labels or it breaks a rule.
    likely, logit = _overruled(
        (pairs[logit > 0], logit[logit > 0]),
        (records.records_of(no), NEVER),
        (records.records_of(yes[rules.allow(yes)]), _LIKE_LABELLED),
        (same, _IDENTICAL),
    )
    limit = found_cardinality(*records.ends(likely)) if cardinality == "auto" else cardinality
    rows, source = between_rows(records, likely)
    rows, logit = _overruled((rows, logit[source]), (ties(records, rules), _RULED), (no, NEVER), (yes, _LABELLED))
    while True:
        if cardinality == "auto":
            keep = _within_found_limit(records, rows, logit, _SURE / (1 + len(answers.taught) / _TRUSTED), limit)
        else:
            keep = within_limit(*records.ends(rows), logit, logit >= _RULED, limit)
        if not rules or not (barred := bridges(rules, rows[keep], logit[keep], len(yes))).any():
            break
        others = np.delete(np.arange(len(rows)), np.flatnonzero(keep)[barred])  # their rows are free to link again
        rows, logit = rows[others], logit[others]
    ids, (left, right) = records.rows["id"], records.ends(rows[keep])
    frame = pl.DataFrame({"left_id": ids[left], "right_id": ids[right], "probability": sigmoid(logit[keep]).round(4)})
    return Resolution(frame.sort("left_id", "right_id"), limit, Pairs())


def _within_found_limit(records: Records, rows: Pairs, logit: Floats, sure: float, limit: Cardinality) -> Bools:
    """Apply an inferred limit to records and not to rows, so that identical rows get the same links."""
    pairs = records.records_of(Pairs(*records.ends(rows)))
    _, first, copy = np.unique(pairs.keys, return_index=True, return_inverse=True)
    best = np.full(len(first), NEVER)
    np.maximum.at(best, copy, logit)
    return within_limit(pairs.left[first], pairs.right[first], best, best >= sure, limit)[copy]


def _overruled(*layers: tuple[Pairs, Floats | float]) -> tuple[Pairs, Floats]:
    """The sorted pairs whose logit is positive in the last layer that has them, and that logit."""
    keys = np.concatenate([pairs.keys for pairs, _ in layers])[::-1]
    logit = np.concatenate([np.broadcast_to(logit, len(pairs)) for pairs, logit in layers], dtype=np.float64)[::-1]
    keys, last = np.unique(keys, return_index=True)
    return Pairs.from_keys(keys[logit[last] > 0]), logit[last][logit[last] > 0]


def _dedupe(
    records: Records, pairs: Pairs, logit: Floats, answers: Answers, same: Pairs, rules: Rules
) -> tuple[pl.DataFrame, Bools]:
    """The clusters, and which answers they disobey."""
    row, copies = np.arange(len(records.rows)), records.copies()
    scored, same = records.rows_of(pairs), records.rows_of(same)
    by_table = None
    if records.schema.names:
        by_table = records.rows["table"].to_numpy(), (costs := duplicate_costs(records, pairs, logit))
        logit = logit + refunds(records, pairs, costs, answers)
    ruled = ties(records, rules, answers.pairs[answers.label == 0])
    # A copy is tied to the row before it as well as to the first, in case a label keeps it from the first.
    edges = Pairs.of(
        np.concatenate([answers.pairs.left, ruled.left, copies.left, copies.right - 1, same.left, scored.left]),
        np.concatenate([answers.pairs.right, ruled.right, copies.right, copies.right, same.right, scored.right]),
    )
    certain = np.full(len(ruled) + 2 * len(copies) + len(same), MUST)
    logit = np.concatenate([np.where(answers.label == 1, FINALLY, NEVER), certain, logit], dtype=np.float32)
    # A "yes" joins the two records' entities. Where a "no" or a rule stands between those, it joins just the records.
    for attempt in count():
        owner = cluster(row == records.row_start[records.record_of_row], edges, logit, rules, len(answers), by_table)
        split = (answers.label == 1) & (owner[answers.pairs.left] != owner[answers.pairs.right])
        late = np.flatnonzero(logit[: len(answers)] == FINALLY)
        if not split.any() or not len(late):
            break
        logit[late[split[late]] if split[late].any() and attempt < _ATTEMPTS else late] = MUST
    number = np.cumsum(owner == row)[owner]
    return records.rows.select("id", cluster=number).sort("cluster", "id"), split
