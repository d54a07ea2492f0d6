"""Pairs of entities that might be one."""

import numpy as np

from er_core.core.arrays import Floats
from er_core.core.cardinality import Cardinality
from er_core.core.logistic import sigmoid
from er_core.core.pairs import Pairs
from er_core.evaluate.entity_index import EntityIndex
from er_core.resolve.threshold import doubtful_band


def missed_merges(index: EntityIndex, cardinality: Cardinality) -> tuple[Pairs, Floats]:
    """For each two, their likeliest pair of rows and the mean probability of their candidates. The likeliest are first.

    One likely pair says little about two large entities, so the mean decides the order.
    """
    outcome, entity = index.outcome, index.entity
    rows = doubtful_band(outcome, cardinality).pairs
    rows = rows[entity[rows.left] != entity[rows.right]]
    keys, first = np.unique(Pairs.of(entity[rows.left], entity[rows.right]).keys, return_index=True)
    between, of_record = Pairs.from_keys(keys), entity[outcome.records.row_start[:-1]]
    involved = np.isin(of_record, np.append(between.left, between.right))
    near = np.flatnonzero(involved[outcome.pairs.left] & involved[outcome.pairs.right])
    at = between.find(Pairs.of(of_record[outcome.pairs.left[near]], of_record[outcome.pairs.right[near]]))
    total = np.bincount(at[at >= 0], sigmoid(outcome.logit[near[at >= 0]]), len(keys))
    mean = total / np.bincount(at[at >= 0], minlength=len(keys)).clip(min=1)
    order = np.argsort(-mean, kind="stable")
    return rows[first[order]], mean[order]
