"""What the form of a column's values says of its part in a record. Each function takes samples with no blanks."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl

from er_core.core.arrays import Bools
from er_core.core.records import Kind
from er_core.prepare.lexicon import ALTERNATIVE, senses
from er_core.prepare.phones import looks_like_phones
from er_core.prepare.text import tokenise

_WHOLE = r"^\S+@\S+$|^\w+://|^www\.|^(?s:.){80}"  # an email address, a web address, or prose
_STREET = r"^\D{0,12}[0-9]{1,5}[A-Za-z]?,? .*\p{L}{2}|^\p{L}.*\p{L}{2}\.?,? [0-9]{1,4} ?[A-Za-z]?(?:$|,)"
_POSTCODE = (
    r"(?i)^(?:[0-9]{4,6}|[0-9]{2,5}[ -][0-9]{2,4}|[0-9]{4} ?[a-z]{2}"
    r"|[a-z]{1,2}[0-9][a-z0-9]? ?[0-9][a-z]{2}|[a-z][0-9][a-z] ?[0-9][a-z][0-9])$"
)
_YEAR = "^(?:19|20)[0-9]{2}$"
_ONE_NAME = r"^\p{L}[\p{L}\p{M}'’.-]*$"
_MOST = 0.7
_GIVEN = 0.35  # the share of a column of given names that the lexicon has
_AS_VARIED = 0.5  # surnames have at least this many distinct values for each given name


def stands_alone(sample: pl.Series, kind: Kind) -> bool:
    """Whether its values are complete in themselves, as dates, telephone numbers and email addresses are."""
    return not len(sample) or kind == "date" or _mostly(sample, _WHOLE) or looks_like_phones(sample)


def streets_and_postcodes(samples: Sequence[pl.Series]) -> tuple[Bools, Bools]:
    """Which columns hold streets with house numbers, and which hold postcodes."""
    postcodes = np.array([_mostly(sample, _POSTCODE) and not _mostly(sample, _YEAR) for sample in samples])
    return np.array([_mostly(sample, _STREET) for sample in samples]) & ~postcodes, postcodes


def name_parts(samples: Sequence[pl.Series], in_address: Bools) -> Bools:
    """The column with the most given names and, as the surnames, the most varied other column of single words.

    A column that is `in_address`, as a town is, is neither.
    """
    words = [at for at, sample in enumerate(samples) if _mostly(sample, _ONE_NAME) and not in_address[at]]
    parts = np.zeros(len(samples), np.bool_)
    if len(words) < 2:
        return parts
    folded = {at: tokenise(samples[at]).drop_nulls() for at in words}
    variety = {at: (text.n_unique(), text.str.len_bytes().sum()) for at, text in folded.items()}
    given = {at: text.unique().is_in(_given_names()).sum() for at, text in folded.items()}
    first = max(words, key=lambda at: (given[at], variety[at]))
    last = max((at for at in words if at != first), key=variety.__getitem__)
    is_given = folded[first].is_in(_given_names()).sum() >= _GIVEN * len(samples[first])
    parts[[first, last]] = is_given and variety[last][0] >= _AS_VARIED * variety[first][0]
    return parts


def _mostly(sample: pl.Series, pattern: str) -> bool:
    return bool(sample.str.contains(pattern).sum() >= _MOST * len(sample))


@cache
def _given_names() -> pl.Series:
    return pl.Series([word for word, sense in senses().items() if sense < ALTERNATIVE]).implode()
