"""Relatives, colleagues and sister firms agree in most fields, and differ in their names.

A few true matches do too, so the networks forgive it. Where many likely pairs do, it is no slip: the table is full of
look-alikes.
"""

from typing import NamedTuple

import numpy as np

from er_core.compare import Candidates, shared_fields
from er_core.compare.features import FIELD, JOINT
from er_core.core.arrays import Bools, Floats
from er_core.core.records import Records

_SAMPLE = 2000
_NAME_WORDS = 5.5  # on average; longer titles of one thing often have words of their own
_UNUSUAL = 3  # pairs that clash, which say nothing of a table however small it is


class Clash(NamedTuple):
    """The `pairs` that differ in one way, and the `shares` of likely pairs from which that costs, and costs `most`."""

    pairs: Bools
    shares: tuple[float, float]
    most: float

    def cost(self, logit: Floats) -> float:
        """In log odds. Where nearly all likely pairs clash, the tables only write their names in different ways."""
        likely = logit > 0
        share = (int((likely & self.pairs).sum()) - _UNUSUAL) / max(int(likely.sum()), 1)
        return float(np.interp(share, [*self.shares, 0.9, 1], [0, self.most, self.most, 0]))


class ClashPenalty:
    """Takes the cost of each clash off the log odds. A cost never falls, since later passes have learned from it."""

    def __init__(self, records: Records, candidates: Candidates) -> None:
        """The clashes are two given names and, within one table, two names of which neither is found in the other."""
        self._clashes = [Clash(candidates.general[:, JOINT.other_name] > 100, (0.06, 0.2), 6)]
        if not records.linking and (field := _name_field(records)) is not None:
            edit, more = (candidates.of_fields[:, field, measure] for measure in (FIELD.edit, FIELD.more_found))
            self._clashes.append(Clash((edit > 0) & (edit < 200) & (more < 200), (0.22, 0.4), 5))
        self._costs = np.zeros(len(self._clashes), np.float32)

    def __call__(self, logit: Floats) -> Floats:
        self._costs = np.maximum(self._costs, [clash.cost(logit) for clash in self._clashes], dtype=np.float32)
        return logit - sum(cost * clash.pairs for cost, clash in zip(self._costs, self._clashes, strict=True))


def _name_field(records: Records) -> int | None:
    """The most varied of the shared fields that seldom hold a digit, if its values are short and mostly distinct."""
    sample = records.text.head(_SAMPLE)
    columns = [sample.to_series(int(field)).drop_nulls().alias("") for field in shared_fields(records.schema)]
    variety = [values.n_unique() * (3 * values.str.contains("[0-9]").sum() < len(values)) for values in columns]
    if 3 * max(variety, default=0) <= len(sample):
        return None
    values = columns[place := int(np.argmax(variety))]
    return place if values.str.count_matches(" ").sum() < (_NAME_WORDS - 1) * len(values) else None
