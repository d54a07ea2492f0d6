"""Records that say too little for identical rows to be one entity, such as only a town in a table of people."""

import numpy as np
import polars as pl

from er_core.core.arrays import Bools

_SAMPLE = 5000
_ENOUGH = 3  # values that together say enough, whatever they are


def say_too_little(text: pl.DataFrame) -> Bools:
    """Which records repeat one value where most do not, or are mostly blank with no value that could single them out.

    A value could if it has two words or a digit, and stands in a field whose values are mostly distinct.
    """
    columns = [column.alias("") for column in text]
    filled = np.sum([column.is_not_null().to_numpy() for column in columns], axis=0)
    little = (filled < _ENOUGH) & (2 * filled <= np.median(filled))
    for column in columns if little.any() else ():
        sample, which = column.head(_SAMPLE).drop_nulls(), np.flatnonzero(little)
        if 2 * sample.n_unique() > len(sample):
            little[which] = ~column.gather(which).str.contains("[ 0-9]").fill_null(False).to_numpy()
    repeats = text.select(pl.all_horizontal((pl.all() == pl.coalesce(pl.all())).fill_null(True))).to_series()
    repeats &= pl.Series(filled >= _ENOUGH)
    return little | (repeats.to_numpy() & (2 * repeats.sum() < len(repeats)))
