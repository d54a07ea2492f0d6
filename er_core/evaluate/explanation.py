"""Why two records were matched, or were not."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from er_core.core.arrays import Floats
from er_core.core.logistic import sigmoid
from er_core.core.pairs import DECIDED, Pairs
from er_core.evaluate.entity_edges import edges_within
from er_core.prepare.originals import Originals
from er_core.publish.entities import groups_of_rows
from er_core.resolve.outcome import Outcome
from er_core.resolve.own_duplicates import seldom_twice
from er_core.runtime.terminal import printable, table_of_text

_RIVALS = 4  # for each of the two records


@dataclass(frozen=True)
class Contribution:
    """One column's contribution. `weight` is what it adds to the log odds, compared with a blank; None if unused."""

    column: str
    left: str
    right: str
    weight: float | None


@dataclass(frozen=True)
class RelatedPair:
    """Two records by id: a competing candidate, or a step of a path. `note` gives its outcome, or the kind of step."""

    id: str
    other: str
    probability: float
    note: str
    text: str


@dataclass(frozen=True, repr=False)
class Explanation:
    """`probability` is the model's, and `verdict` gives the decision and its reason.

    `rivals` are each record's best other candidates. `path` is the chain of pairs that joins two records of a cluster.
    """

    left_id: str
    right_id: str
    matched: bool
    verdict: str
    probability: float
    was_candidate: bool
    parts: tuple[Contribution, ...]
    rivals: tuple[RelatedPair, ...]
    path: tuple[RelatedPair, ...]

    def __repr__(self) -> str:
        left, right = printable(self.left_id), printable(self.right_id)
        lines = [f"{left} and {right} {self.verdict}.", f"The model's probability of a match: {self.probability:.1%}."]
        if not self.was_candidate:
            lines.append("They were never a candidate, so that score had no say in the result.")
        parts = [("" if p.weight is None else f"{p.weight:+.1f}", p.column, p.left, p.right) for p in self.parts]
        lines += ["", table_of_text([("part", "column", left, right), *parts])]
        lines += ["", "A part is what the column adds to the log odds, against its being blank."]
        for title, related in (("Rivals", self.rivals), ("The path between them", self.path)):
            rows = [(f"{p.id} – {p.other}", f"{p.probability:.1%}", p.note, p.text) for p in related]
            lines += ["", title, table_of_text(rows, one_line=True)] if rows else []
        return "\n".join(lines)


def explain(
    outcome: Outcome,
    originals: Originals,
    threshold: float,
    score: Callable[[Pairs], Floats],
    contributions: Callable[[Pairs], dict[str, float]],
    left_id: str,
    right_id: str,
) -> Explanation:
    """`score` gives the log odds of any pairs of records, and `contributions` splits one pair's by field."""
    records = outcome.records
    rows = originals.row_of(0, left_id), originals.row_of(int(records.linking), right_id)
    pair = Pairs.of(np.array(rows[:1]), np.array(rows[1:]))
    of_records = records.records_of(pair)
    logit = outcome.logit_of(pair)
    if copies := bool(of_records.left[0] == of_records.right[0]):
        chance, weights = float(records.content[int(of_records.left[0])] is not None), {}
    else:
        chance = float(sigmoid(score(of_records) if np.isnan(logit[0]) else logit)[0])
        weights = contributions(of_records)
    lines = originals.lines(rows)
    parts = [Contribution(line.name, line.values[0], line.values[1], weights.get(line.field or "")) for line in lines]
    parts.sort(key=lambda part: 1 if part.weight is None else -abs(part.weight))
    matched, was_candidate = bool(outcome.holds(pair)[0]), copies or not np.isnan(logit[0])
    return Explanation(
        left_id,
        right_id,
        matched,
        _verdict(outcome, pair, was_candidate and chance > 0.5, threshold, chance),
        chance,
        was_candidate,
        tuple(parts),
        tuple(rival for row, other in (rows, rows[::-1]) for rival in _rivals(outcome, originals, row, other)),
        _path(outcome, originals, *rows) if matched and not (records.linking or outcome.rules.join(pair)[0]) else (),
    )


def _verdict(outcome: Outcome, pair: Pairs, likely: bool, threshold: float, chance: float) -> str:
    records, matched = outcome.records, outcome.holds(pair)[0]
    said = [label for label in (0, 1) if outcome.said(label).find(pair)[0] >= 0]
    content = [records.content[int(records.record_of_row[end[0]])] for end in (pair.left, pair.right)]
    verdict = "are " + "not " * (not matched) + ("linked" if records.linking else "in one cluster")
    if said:
        decided = outcome.answers.round[outcome.answers.pairs.keys == pair.keys[0]][0] == DECIDED
        says = f"a {'decision' if decided else 'label'} says that they {'match' if said[0] else 'differ'}"
        return f"{verdict}, {'as' if said[0] == matched else 'though'} {says}"
    if rule := _rule_against(outcome, pair):
        return f"{verdict}, {'as labels outweigh' if matched else 'because of'} the rule that {rule}"
    if rule := _rule_for(outcome, pair):
        return f"{verdict}, {'by' if matched else 'despite'} the rule that {rule}" + (
            "" if matched else _why_not(outcome, pair)
        )
    if matched and content[0] is not None and content[0] == content[1]:
        return f"{verdict}, because the rows are identical"
    if matched == likely:
        return verdict
    if matched and records.schema.names and np.count_nonzero(outcome.group == outcome.group[pair.left[0]]) == 2:
        return f"{verdict}, because their tables have few duplicates, and neither has a better match"
    if matched:
        return f"{verdict}, by way of other records"
    if chance <= threshold:
        return f"{verdict}, because the precision asked for needs a higher score"
    if rule := _rule_against(outcome, _across_entities(outcome, pair)):
        return f"{verdict}, because with the records that they are matched to, they would break the rule that {rule}"
    if records.schema.names and (table := seldom_twice(outcome, pair)):
        return f"{verdict}, because their entity would have two records of {table}, which has few or no duplicates"
    return f"{verdict}, because " + (
        "a better link or a label took its place" if records.linking else "the rest of their clusters are too unlike"
    )


def _rule_against(outcome: Outcome, rows: Pairs) -> str | None:
    """The first rule that any of these pairs breaks."""
    broken = np.flatnonzero(outcome.rules.broken_by(rows).any(axis=0))
    return printable(str(outcome.rules.stated[broken[0]])) if len(broken) else None


def _rule_for(outcome: Outcome, pair: Pairs) -> str | None:
    """The first `same_if` rule that joins this pair."""
    joined = np.flatnonzero(outcome.rules.joined_by(pair)[0])
    return printable(str(outcome.rules.same_if[joined[0]])) if len(joined) else None


def _why_not(outcome: Outcome, pair: Pairs) -> str:
    """Why a pair that a `same_if` rule joins is not matched."""
    if rule := _rule_against(outcome, _across_entities(outcome, pair)):
        return f": with the records that they are matched to, they would break the rule that {rule}"
    if outcome.records.linking:
        return ": so many rows share this value that they are linked through a few of them"
    return ": a label keeps their clusters apart"


def _across_entities(outcome: Outcome, pair: Pairs) -> Pairs:
    """Pairs of rows across the two records' entities. Rows with the same rule codes are represented by one."""
    if not outcome.rules:
        return Pairs()
    entity = groups_of_rows(outcome.records, outcome.frame)
    if entity[pair.left[0]] == entity[pair.right[0]]:
        return Pairs()
    sides = (np.flatnonzero(entity == entity[end[0]]) for end in (pair.left, pair.right))
    one, other = (rows[np.unique(outcome.rules.codes[rows], axis=0, return_index=True)[1]] for rows in sides)
    return Pairs.of(np.repeat(one, len(other)), np.tile(other, len(one)))


def _rivals(outcome: Outcome, originals: Originals, row: int, partner: int) -> list[RelatedPair]:
    records, pairs = outcome.records, outcome.pairs
    own, theirs = records.record_of_row[[row, partner]]
    which = np.flatnonzero((pairs.left == own) | (pairs.right == own))
    which = which[pairs.left[which] + pairs.right[which] - own != theirs]
    which = which[np.argsort(-outcome.logit[which], kind="stable")[:_RIVALS]]
    others = records.row_start[pairs.left[which] + pairs.right[which] - own]
    rows = Pairs.of(np.full(len(others), row), others)
    held = "linked" if records.linking else "same cluster"
    notes = np.select([outcome.holds(rows), outcome.rules.allow(rows)], [held, "rejected"], "ruled out").tolist()
    return [
        _related_pair(originals, row, other, chance, note)
        for other, chance, note in zip(others, sigmoid(outcome.logit[which]), notes, strict=True)
    ]


def _path(outcome: Outcome, originals: Originals, start: int, end: int) -> tuple[RelatedPair, ...]:
    """The most probable chain of candidates, labels, rules and identical rows between two records of a cluster."""
    edges = edges_within(outcome, rows := np.flatnonzero(outcome.group == outcome.group[start]))
    steps = pairwise(edges.path(*np.searchsorted(rows, [start, end]).tolist()))
    return tuple(_related_pair(originals, rows[a], rows[b], *edges.between(a, b)) for a, b in steps)


def _related_pair(originals: Originals, row: int, other: int, chance: float, note: str) -> RelatedPair:
    own_id, other_id = originals.ids([row, other])
    return RelatedPair(own_id, other_id, float(chance), note, originals.in_brief(other))
