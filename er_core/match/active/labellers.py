"""A labeller that needs no person."""

import numpy as np
import polars as pl

from er_core.core.records import Records
from er_core.core.truth import oracle
from er_core.match.active.rounds import Labeller


def simulated(records: Records, truth: pl.DataFrame) -> Labeller:
    """Answers from a truth file."""
    is_match = oracle(records, truth)
    return lambda pairs: is_match(pairs).astype(np.int8)
