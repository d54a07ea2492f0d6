"""How freely the matches of this task add or drop each common token: often for `inc` or `lake`, never for a size."""

from dataclasses import dataclass, field

import numpy as np

from er_core.compare.features import WEIGHTS
from er_core.compare.measures import FEWEST_HOLDERS, token_slot
from er_core.core.arrays import Floats, Ints
from er_core.core.pairs import Pairs
from er_core.prepare.corpus import Corpus
from er_core.runtime.kernels import kernel

SLOTS = 1 << 16
_RATE, _WEIGHT = range(2)
_UNKNOWN = 0.2  # the rate of a token that nothing is known of


@dataclass(frozen=True)
class DropRates:
    """For some tokens' `slots`: the share of matches with the token that drop it, and the match weight of a drop."""

    slots: Ints = field(default_factory=lambda: np.zeros(0, np.uint16))
    values: Floats = field(default_factory=lambda: np.zeros((0, 2), np.float32))

    def table(self) -> Floats:
        """The two values for every slot."""
        table = np.zeros((SLOTS, 2), np.float32)
        table[:, _RATE] = _UNKNOWN
        table[self.slots] = self.values
        return table


@dataclass(frozen=True)
class Held:
    """The slots of each record's common tokens."""

    start: Ints
    slots: Ints


def held_tokens(corpus: Corpus) -> Held:
    start, slots = np.zeros(corpus.records + 1, np.int64), np.empty(len(corpus.token), np.uint16)
    _hold(corpus, start, slots)
    return Held(start, slots[: start[-1]].copy())


def estimate_drop_rates(held: Held, pairs: Pairs, dropped: Ints, probability: Floats) -> DropRates:
    """From each pair's probability of being a match."""
    counts = np.zeros((SLOTS, 4))
    _count(
        held.start,
        held.slots,
        pairs.left,
        pairs.right,
        dropped,
        probability,
        np.zeros((len(held.start) - 1, 2)),
        counts,
    )
    slots = 1 + np.flatnonzero(counts[1:, 2] + counts[1:, 3])
    drops, other_drops, matches, others = counts[slots].T
    drops = np.maximum(drops - 1, 0)  # or a pair would vouch for its own difference
    rate = np.minimum((drops + _UNKNOWN) / (np.maximum(matches - 1, 0) + 1), 1)
    other_rate = (other_drops + 0.5) / (others + 1)
    trust = matches / (matches + 3)
    return DropRates(slots.astype(np.uint16), np.column_stack([rate, trust * np.log(rate / other_rate)]).astype("f4"))


@kernel
def weigh_drops(dropped: Ints, table: Floats, out: Floats) -> None:
    """Write each pair's features of its dropped tokens, on the scale of log odds."""
    for pair in range(len(dropped)):
        kept = free = total = worst = np.float32(0)
        least = np.float32(1)
        for slot in dropped[pair]:
            if slot:
                rate, weight = table[slot, _RATE], table[slot, _WEIGHT]
                kept, free, least = kept + 1 - rate, free + rate, min(least, rate)
                total, worst = total + weight, min(worst, weight)
        out[pair, WEIGHTS.kept_tokens_dropped], out[pair, WEIGHTS.free_tokens_dropped] = 4 * kept, 4 * free
        out[pair, WEIGHTS.least_drop_rate] = 8 * np.sqrt(least)
        out[pair, WEIGHTS.drop_weights_sum], out[pair, WEIGHTS.worst_drop_weight] = 2 * total, 2 * worst


@kernel
def _hold(c: Corpus, start: Ints, slots: Ints) -> None:
    fields, size = len(c.holds), 0
    for cell in range(len(c.cell)):
        for at in range(c.cell_start[cell], c.cell_start[cell + 1]):
            slots[size] = token_slot(c.term_hash[c.token[at]], cell % fields)
            size += c.token_counts[at] & (c.term_count[c.token[at]] >= FEWEST_HOLDERS)
        start[cell // fields + 1] = size


@kernel
def _count(
    start: Ints, slots: Ints, left: Ints, right: Ints, dropped: Ints, probability: Floats, mass: Floats, counts: Floats
) -> None:
    """For each slot: the matches and the other pairs that drop it, then those in which a record holds it."""
    for pair in range(len(left)):
        chance = probability[pair]
        for slot in dropped[pair]:
            counts[slot, 0] += chance
            counts[slot, 1] += 1 - chance
        for record in (left[pair], right[pair]):
            mass[record, 0] += chance
            mass[record, 1] += 1 - chance
    for record in range(len(mass)):
        for at in range(start[record], start[record + 1]):
            counts[slots[at], 2] += mass[record, 0]
            counts[slots[at], 3] += mass[record, 1]
