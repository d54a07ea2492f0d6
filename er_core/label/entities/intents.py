"""What a merge or a split asks for, and the labels that bring it about."""

from dataclasses import dataclass, field

import numpy as np

from er_core.core.arrays import Ints
from er_core.core.decisions import Kind
from er_core.core.pairs import DECIDED, UNSURE, Answers, Pairs
from er_core.errors import UserError
from er_core.evaluate.entity_index import EntityIndex
from er_core.evaluate.named_rows import names_of

# Each record gets several labels, so that a decision outlives the records that leave the table.
_PARTNERS, _ALL_PAIRS = 3, 100


@dataclass(frozen=True)
class Intent:
    """The rows `together` are to be one entity. The `others` are to be outside it, and to stay as they are."""

    kind: Kind
    together: Ints
    others: Ints = field(default_factory=lambda: np.zeros(0, np.int64))

    def applied_to(self, entity: Ints) -> Ints:
        """Each row's entity, if this and nothing else were to change."""
        changed = entity.copy()
        changed[self.together] = entity.max() + 1
        return changed


def merge_intent(index: EntityIndex, rows: Ints) -> Intent:
    """The entities of these rows are one. If they are already, the decision keeps them so."""
    if len(set(rows)) < 2:
        raise UserError("A merge needs two different records. Name one of each entity.")
    if not _can_join(index, together := index.members(*rows)):
        raise UserError(
            "These records are all in one table, and a link joins only records of different tables. "
            "Name a record of the other table too, or deduplicate this one with er dedupe."
        )
    return Intent("merge", together)


def split_intent(index: EntityIndex, rows: Ints) -> Intent:
    """These rows leave their entity, together."""
    if not len(rows):
        raise UserError("A split needs the records that are to leave their entity. Name at least one.")
    if len(firsts := index.one_of_each(rows)) > 1:
        one, other = names_of(index.originals, firsts[:2])
        raise UserError(f"{one!r} and {other!r} are in different entities. Split the records of one entity at a time.")
    if not len(others := np.setdiff1d(index.members(rows[0]), rows)):
        if index.size[rows[0]] == 1:
            raise UserError(
                f"{names_of(index.originals, rows)[0]!r} is alone in its entity, so there is nothing to split."
            )
        raise UserError("These are all the records of their entity. Name only those that are to leave it.")
    return Intent("split", np.unique(rows), others)


def apart_intent(index: EntityIndex, rows: Ints) -> Intent:
    """The entities of two rows are to stay two."""
    if len(firsts := index.one_of_each(rows)) != 2:
        raise UserError("These records are no longer in two entities. Look at them again.")
    return Intent("split", index.members(firsts[0]), index.members(firsts[1]))


def first_labels(index: EntityIndex, intent: Intent) -> Answers:
    """The labels that state the intent. They override every label and link that stands against it."""
    outcome, together, others = index.outcome, intent.together, intent.others
    yes, no = [_joining(index, together)], [_parting(index, together, others)]
    if intent.kind == "merge":
        yes.append(_between(outcome.said(0), together, together))
    no.append(_between(outcome.said(1), together, others))
    if outcome.records.linking:
        no.append(_between(outcome.links, together, others))
    # A pair that was answered in the same way keeps that answer, which goes on teaching the matcher.
    labels, taught = _answers(yes, no), outcome.answers.taught
    at = taught.pairs.find(labels.pairs)
    new = labels[np.append(taught.label, UNSURE)[at] != labels.label]
    return new if len(new) else labels


def further_labels(before: EntityIndex, after: EntityIndex, intent: Intent) -> Answers:
    """The labels that are still needed, given the result `after` those so far. There are none once it is met."""
    linking, no = before.outcome.records.linking, []
    torn = [rows for rows in (intent.together, intent.others) if len(after.one_of_each(rows)) > 1]
    yes = [_joining(before, rows if linking else after.one_of_each(rows)) for rows in torn]
    for shared in np.intersect1d(after.entity[intent.together], after.entity[intent.others]):
        one, other = (rows[after.entity[rows] == shared] for rows in (intent.together, intent.others))
        no.append(_parting(before, one, other))
        if linking:  # they may be linked through a third record
            outside = np.setdiff1d(after.members(one[0]), intent.together)
            no.append(_between(after.outcome.links, one, outside))
    return _answers(yes, no)


def _can_join(index: EntityIndex, rows: Ints) -> bool:
    return not index.outcome.records.linking or len(set(index.originals.table_of[rows])) > 1


def _joining(index: EntityIndex, rows: Ints) -> Pairs:
    """Each row with the next two in a ring or, in linked tables, with some of the other table's."""
    if index.outcome.records.linking:
        return _across(*_by_table(index, rows))
    ring = Pairs.of(np.tile(rows, 2), np.append(np.roll(rows, 1), np.roll(rows, 2)))
    return ring[ring.left != ring.right]


def _parting(index: EntityIndex, one: Ints, other: Ints) -> Pairs:
    if not index.outcome.records.linking:
        return _across(one, other)
    sides = zip(_by_table(index, one), _by_table(index, other)[::-1], strict=True)
    return Pairs.union(*(_across(*ends).keys for ends in sides))


def _by_table(index: EntityIndex, rows: Ints) -> list[Ints]:
    return [rows[index.originals.table_of[rows] == table] for table in (0, 1)]


def _across(one: Ints, other: Ints) -> Pairs:
    """All pairs of the two sets of rows or, where those are many, a few for each row."""
    few, many = sorted((one, other), key=len)
    if not len(few):
        return Pairs()
    steps = np.arange(min(len(few), max(_PARTNERS, _ALL_PAIRS // len(many))))
    return Pairs.of(np.repeat(many, len(steps)), few[(np.arange(len(many))[:, None] + steps).ravel() % len(few)])


def _between(pairs: Pairs, one: Ints, other: Ints) -> Pairs:
    forward, back = (np.isin(pairs.left, a) & np.isin(pairs.right, b) for a, b in ((one, other), (other, one)))
    return pairs[forward | back]


def _answers(yes: list[Pairs], no: list[Pairs]) -> Answers:
    same, different = (Pairs.union(Pairs().keys, *(pairs.keys for pairs in each)) for each in (yes, no))
    pairs = Pairs.union(same.keys, different.keys)
    return Answers(pairs, (same.find(pairs) >= 0).astype(np.int32), np.full(len(pairs), DECIDED, np.int32))
