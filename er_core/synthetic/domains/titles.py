"""Titles of works, made from phrases with gaps."""

import polars as pl

from er_core.synthetic.draw import Draw, listed
from er_core.synthetic.forms import chosen
from er_core.synthetic.words import english

PHRASES = """The {adjective} {noun}, {adjective} {noun}, {noun} of the {other}, {noun} and {other}, {verb} the {noun},
    {noun}, The {noun}, A {noun} in {other}, {verb} My {adjective} {noun}, {other}'s {noun}, No {noun} for {other}"""


def titles(draw: Draw, phrases: str = PHRASES, vocabulary: int = 5000) -> pl.Series:
    """Titles in which a few words are everywhere and most are rare."""
    gaps = {"noun": "noun", "other": "noun", "third": "noun", "adjective": "adjective", "verb": "verb"}
    words = pl.DataFrame({gap: draw.coin(english(part), vocabulary).str.to_titlecase() for gap, part in gaps.items()})
    forms = listed(phrases)
    return words.select(chosen(forms.to_list(), draw.ranks(len(forms), skew=0.3))).to_series()
