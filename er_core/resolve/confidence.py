"""How surely each record belongs to its entity."""

import numpy as np

from er_core.core.arrays import Bools, Floats, Ints
from er_core.core.logistic import sigmoid
from er_core.core.pairs import Pairs
from er_core.resolve.outcome import SURE, Outcome
from er_core.resolve.same_if import ties

# A model with few labels is surer than it should be, so its log odds are divided by a temperature.
_UNTAUGHT, _HALF_TAUGHT = 0.6, 20  # what the temperature is above 1 with no labels; the labels that halve that


def record_confidence(outcome: Outcome, entity: Ints) -> Floats:
    """A probability for each row. `entity` has a number for each row, which it shares with the rest of its entity.

    Among others, it is the mean probability of the row's links, or of its candidates in its cluster. It is 1 if a label
    or a rule joins the row to its entity, or if it has only copies there. For a row that is alone, it is the
    probability that none of its candidates is a match.
    """
    records = outcome.records
    temperature = 1 + _UNTAUGHT / (1 + len(outcome.answers.taught.sure) / _HALF_TAUGHT)
    if records.linking:
        matched = outcome.matched
        together = _mean_at_ends(matched.pairs, sigmoid(np.nan_to_num(matched.logit, nan=SURE) / temperature), entity)
    else:
        of_record = entity[records.row_start[:-1]]
        inside = np.flatnonzero(of_record[outcome.pairs.left] == of_record[outcome.pairs.right])
        chance = sigmoid(outcome.logit[inside] / temperature)
        together = _mean_at_ends(outcome.pairs[inside], chance, of_record)[records.record_of_row]
    for pairs in (outcome.said(1), ties(records, outcome.rules)):
        obeyed = pairs[entity[pairs.left] == entity[pairs.right]]
        together[obeyed.left] = together[obeyed.right] = 1
    alone = np.bincount(entity)[entity] == 1
    return np.where(alone, _no_match(outcome, entity, alone, temperature), together).round(4)


def _mean_at_ends(pairs: Pairs, values: Floats, nodes: Ints) -> Floats:
    """For each node, the mean value of its pairs, or 1 if it has none."""
    ends = np.append(pairs.left, pairs.right)
    count = np.bincount(ends, minlength=len(nodes))
    return np.where(count > 0, np.bincount(ends, np.tile(values, 2), len(nodes)) / count.clip(min=1), 1)


def _no_match(outcome: Outcome, entity: Ints, alone: Bools, temperature: float) -> Floats:
    """It leaves out the candidates in entities that a label or a rule keeps the row from."""
    which = np.flatnonzero(outcome.logit > -SURE)
    rows, logit = outcome.records.rows_of(outcome.pairs[which]), outcome.logit[which]
    wanted = (alone[rows.left] | alone[rows.right]) & outcome.rules.allow(rows)
    rows, logit, denied = rows[wanted], logit[wanted], outcome.said(0)
    between, settled = (Pairs.of(entity[pairs.left], entity[pairs.right]).keys for pairs in (rows, denied))
    surprise = np.where(np.isin(between, settled), 0, np.logaddexp(0, logit / temperature))
    return np.exp(-np.bincount(np.append(rows.left, rows.right), np.tile(surprise, 2), len(entity)))
