"""How hard to look from each record of a table. Few records can afford a close look, and many must be quick."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from er_core.core.arrays import Ints


@dataclass(frozen=True)
class Effort:
    pieces: int  # of its tokens, that a record is filed under
    visits: int  # to members of the index
    ranks: Ints  # of nearness that are kept and, last, the end of the shortlist
    always: int  # how many of those pass any prefilter
    lost: float  # the share of the expected matches that a prefilter may stop

    @classmethod
    def of(cls, own: int, count: int, neighbours: int) -> Self:
        """For a table that has `own` of all the records."""
        linking = own < count
        size, odds = own * (1 + linking), (count - own) / own if linking else 1
        # Most records of a much larger table have no partner, and those that do are found from the other side too,
        # where a partner has to be picked out of a crowd.
        share = odds**0.5 if odds < 1 else np.clip(odds / 10, 1, 100) ** 0.4
        neighbours = min(max(2, round(neighbours * share)), 100)
        visits = np.clip(36e6 / size, 160, 2400 * np.clip(count / 50_000, 1, 10))
        shortlist = int(neighbours * np.interp(visits, [160, 600, 2400], [1.6, 2.5, 10]))
        # A few farther ranks join the parts of an entity so large that each record's nearest are all in its own part.
        farther = [] if linking else [r for r in (int(neighbours * 1.5**i) for i in range(1, 9)) if r < shortlist]
        return cls(
            pieces=int(np.clip(720_000 / size, 12, 48)),
            visits=int(visits),
            ranks=np.array([*range(neighbours), *farther, shortlist]),
            always=round(2 * share),
            lost=float(np.interp(size, [60_000, 200_000], [0.001, 0.015])),
        )
