"""Words that are known before any table is seen: given names, alternatives, short forms, fillers and legal forms."""

import re
from functools import cache
from pathlib import Path

from cleanco.termdata import terms_by_country, terms_by_type

ALTERNATIVE = 1 << 14  # the senses below it are given names
SHORT_FORM = 1 << 15  # the senses between the two are alternatives, such as colours
KIND_SHIFT = 6  # alternatives of one kind differ only in these low bits

FILLER, LEGAL_FORM = 1, 2
_FILLERS = "the and of for at und et die der das el los las les"
_COMMON_LEGAL_FORMS = "co ag sa bv nv ab oy lp kk sl aktiengesellschaft aktiebolag limitada cie pty pvt oao pao"


@cache
def senses() -> dict[str, int]:
    """A number above zero for each known word, which is the same for two that may stand for one another."""
    kinds, names, short_forms = (
        Path(__file__).with_name(file).read_text(encoding="utf-8").splitlines()[1:]
        for file in ("alternatives.txt", "given_names.txt", "short_forms.txt")
    )
    groups = {group: SHORT_FORM | number for number, group in enumerate(short_forms)}
    groups |= {group: number for number, group in enumerate(names, 1)}
    for kind, line in enumerate(kinds):
        groups |= {group: ALTERNATIVE | kind << KIND_SHIFT | number for number, group in enumerate(line.split(","))}
    return {word: sense for group, sense in reversed(groups.items()) for word in group.split()}  # the first one wins


@cache
def legal_forms() -> tuple[str, ...]:
    """Those of cleanco that are one word, without their dots. Most that have two letters are other words too."""
    terms = {term.replace(".", "") for terms in (*terms_by_type.values(), *terms_by_country.values()) for term in terms}
    words = {term for term in terms if re.fullmatch("[a-z]{3,}", term) and not 0 < senses().get(term, 0) < SHORT_FORM}
    return tuple(sorted({*words, *_COMMON_LEGAL_FORMS.split()}))


def minor_words() -> dict[str, int]:
    """The words that a name may have or lack and still be the same name, each as `FILLER` or `LEGAL_FORM`."""
    return dict.fromkeys(legal_forms(), LEGAL_FORM) | dict.fromkeys(_FILLERS.split(), FILLER)
