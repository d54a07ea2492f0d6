"""Templates that write facts as text, such as `{last:upper}, {first:initial}. ({born:%Y})`.

After the colon comes a name from `STYLES`, a date format, a number of decimals, or a layout of digits like `###-####`.
A blank fact takes the text before it along, so no comma or bracket is left dangling.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.synthetic.words import ABBREVIATIONS, NICKNAMES

PLACEHOLDER = re.compile(r"([^{]*)\{(\w+):?([^}]*)\}([^{]*$|[)\]]?)")


def _plain(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKD").str.replace_all(r"\p{M}", "")


def _by_word(glossary: dict[str, str]) -> Callable[[pl.Expr], pl.Expr]:
    return lambda text: text.str.split(" ").list.eval(pl.element().replace(glossary)).list.join(" ")


STYLES: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "": lambda text: text,
    "upper": lambda text: text.str.to_uppercase(),
    "lower": lambda text: text.str.to_lowercase(),
    "bank": lambda text: _plain(text).str.to_uppercase().str.head(14),
    "plain": _plain,
    "slug": lambda text: _plain(text).str.to_lowercase().str.replace_all(r"[^a-z0-9]", ""),
    "squashed": lambda text: text.str.replace_all(r"\W", ""),
    "spaced": lambda text: text.str.replace_all("-", " ").str.replace_all(r"([A-Z])(\d)", "$1 $2"),
    "initial": lambda text: text.str.head(1),
    "clipped": lambda text: text.str.replace_all(r"\B[aeiou]", ""),
    "acronym": lambda text: text.str.replace_all(r"[^\p{Lu}]", ""),
    "stems": lambda text: text.str.replace_all(r" (of|on|and|the)\b", "").str.replace_all(r"(\w{4})\w{3,}", "$1."),
    "short": _by_word(ABBREVIATIONS),
    "nickname": _by_word(NICKNAMES),
    "roman": _by_word({"2": "II", "3": "III", "4": "IV", "5": "V"}),
    "filed": lambda title: title.str.replace(r"^(The|A) (.*)", "$2, $1"),
    "initials": lambda people: people.str.replace_all(r"(^|, )(\w)[^ ,]* ", "$1$2. "),
    "inverted": lambda people: people.str.replace_all(r"(\w)[^ ,]* ([^,]+)", "$2 $1"),
    "etal": lambda people: people.str.replace(r",.*", " et al."),
}


def _styled(fact: pl.Expr, style: str) -> pl.Expr:
    if "%" in style:
        return fact.dt.strftime(style)
    if "#" in style:
        digits = iter(range(len(style)))
        return pl.concat_str(fact.str.slice(next(digits), 1) if mark == "#" else pl.lit(mark) for mark in style)
    if style.isdigit():
        return fact.cast(pl.Decimal(scale=int(style))).cast(pl.String)
    return STYLES[style](fact.cast(pl.String))


@cache
def written(form: str) -> pl.Expr:
    """The text that a template gives for each row of a frame of facts. It is empty if all of its facts are blank."""
    pieces = [
        pl.concat_str(pl.lit(before), _styled(pl.col(fact), style), pl.lit(after))
        for before, fact, style, after in PLACEHOLDER.findall(form)
    ]
    return pl.concat_str(pieces, ignore_nulls=True).str.strip_chars(" ,;")


def chosen(forms: Sequence[str], choice: Ints) -> pl.Expr:
    """The text of each row in the form that `choice` numbers."""
    return pl.coalesce(pl.when(pl.Series(choice == at)).then(written(forms[at])) for at in np.unique(choice))


def mentioned(form: str) -> set[str]:
    """The facts that a template shows."""
    return {fact for _, fact, _, _ in PLACEHOLDER.findall(form)}
