"""How seldom each of several tables has duplicates of its own, and so what it costs to put two of its rows together."""

import numpy as np

from er_core.core.arrays import Floats
from er_core.core.pairs import Answers, Pairs
from er_core.core.records import Records
from er_core.resolve.outcome import Outcome

_LIKELY = 1.0  # the log odds from which a pair is counted
_UNSEEN = 2.0  # pairs added to both counts, so that a small table shows little
_STRETCH = 2.0  # false matches are among the pairs counted, and so hide how rare the true ones are
_ALLOWED = {"link": 0.5, "dedupe": 1.5}  # of the cost, since a table with many duplicates still has fewer than that
_MOST = 8.0
_REFUND, _FULL_COST, _FULL_ANSWERS = 2.0, 12.0, 4  # log odds, given in full at this cost of two tables and so many no's


def duplicate_costs(records: Records, pairs: Pairs, logit: Floats) -> Floats:
    """For each table, the further log odds that two clusters need to join if both have one of its rows.

    The scores take no account of tables. So this is the log of the likely pairs that a table would have within it, if
    its records matched one another as often as they match others, over those that it has. It is never negative, and is
    infinite for a table that the user says has no duplicates.
    """
    schema, table, likely = records.schema, records.table_of_record, pairs[logit > _LIKELY]
    one, other = table[likely.left], table[likely.right]
    size, within, across = (
        np.bincount(each, minlength=len(schema.names))
        for each in (table, one[one == other], np.append(one[one != other], other[one != other]))
    )
    expected = across * (size - 1) / 2 / (len(records) - size)
    cost = _STRETCH * np.log((expected + _UNSEEN) / (within + _UNSEEN)) - _ALLOWED[schema.goal]
    return np.where(np.isin(schema.names, schema.duplicate_free), np.inf, cost.clip(0, _MOST))


def refunds(records: Records, pairs: Pairs, costs: Floats, answers: Answers) -> Floats:
    """Log odds to add to the pairs across tables that have a cost, once the matcher has been told no.

    Most such answers are about look-alikes that the costs keep apart anyway, yet they lower every score.
    """
    one, other = (records.table_of_record[end] for end in (pairs.left, pairs.right))
    told = min(np.count_nonzero(answers.taught.label == 0) / _FULL_ANSWERS, 1)
    return _REFUND * told * (one != other) * np.minimum((costs[one] + costs[other]) / _FULL_COST, 1)


def seldom_twice(outcome: Outcome, rows: Pairs) -> str | None:
    """Of the tables that both clusters of this one pair have, the name of the costliest, if any has a cost."""
    records, table = outcome.records, outcome.records.rows["table"].to_numpy()
    both = np.intersect1d(*(table[outcome.group == outcome.group[end[0]]] for end in (rows.left, rows.right)))
    costs = duplicate_costs(records, outcome.pairs, outcome.logit)[both]
    return records.schema.names[both[costs.argmax()]] if costs.any() else None
