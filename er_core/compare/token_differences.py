"""The tokens that only one record of a pair has, such as a colour or an edition, for labels to put weights on."""

import numpy as np

from er_core.core.arrays import Ints
from er_core.core.pairs import Pairs
from er_core.prepare.corpus import Corpus
from er_core.runtime.kernels import kernel

TOKEN_SLOTS = 1 << 18  # a token's slot comes from its hash, so it is the same in any table
_FEWEST_RECORDS = 3  # a rarer token would only let a model memorise its pair


def differences(corpus: Corpus, pairs: Pairs) -> tuple[Ints, Ints]:
    """Where each pair's differing tokens start, and their slots."""
    fields = len(corpus.holds)
    ends = np.concatenate([pairs.left, pairs.right]).astype(np.int64) * fields
    start = np.zeros(len(pairs) + 1, np.int32)
    slots = np.empty((corpus.cell_start[ends + fields] - corpus.cell_start[ends]).sum(), np.int32)
    _differences(corpus, pairs.left, pairs.right, np.zeros(len(corpus.term_count), np.uint8), start, slots)
    return start, slots[: start[-1]]


@kernel
def _differences(c: Corpus, left: Ints, right: Ints, has: Ints, start: Ints, slots: Ints) -> None:
    fields, size = len(c.holds), 0
    for pair in range(len(left)):
        for one, other in ((left[pair], right[pair]), (right[pair], left[pair])):
            for at in range(c.cell_start[other * fields], c.cell_start[(other + 1) * fields]):
                has[c.token[at]] = 1
            for at in range(c.cell_start[one * fields], c.cell_start[(one + 1) * fields]):
                if c.token_counts[at] and not has[c.token[at]] and c.term_count[c.token[at]] >= _FEWEST_RECORDS:
                    slots[size] = c.term_hash[c.token[at]] % np.uint64(TOKEN_SLOTS)
                    size += 1
            for at in range(c.cell_start[other * fields], c.cell_start[(other + 1) * fields]):
                has[c.token[at]] = 0
        start[pair + 1] = size
