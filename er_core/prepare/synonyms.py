"""The user's synonyms: words and phrases that mean the same, all of which are read as the longest of them."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import polars as pl

from er_core.core.arrays import Floats, Ints
from er_core.core.records import Kind, Synonyms
from er_core.prepare.kinds import normalise


def normalise_with(
    synonyms: Synonyms, columns: Sequence[pl.Series], counts: Sequence[Ints], kind: Kind, style: str
) -> list[tuple[pl.Series, Floats]]:
    """As `normalise`, with the synonyms in text replaced. Only whole words are, and of two that overlap, the first."""
    read = normalise(columns, counts, kind, style)
    if kind != "text" or not synonyms or not (replacements := _replacements(synonyms, style)):
        return read
    return [(_replaced(text, replacements), numbers) for text, numbers in read]


def _replaced(text: pl.Series, replacements: dict[str, str]) -> pl.Series:
    # With a space of its own on each side of each word, a term matches whole words, and leaves its neighbours theirs.
    spaced = (" " + text.str.replace_all(" ", "  ", literal=True) + " ").str.replace_many(replacements, leftmost=True)
    new = spaced.str.replace_all(" +", " ").str.strip_chars(" ")
    return new.zip_with(new != "", text)


@lru_cache(8)
def _replacements(synonyms: Synonyms, style: str) -> dict[str, str]:
    """What each normalised term is read as, the longest term first. Groups that share a term are one group.

    Normalising leaves nothing of a mark such as `&`, so the synonyms of one are dropped as it is.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    written = pl.Series([term for group in synonyms for term in group], dtype=pl.String)
    [(text, _)] = normalise([written], [np.ones(len(written), int)], "text", style)
    terms = text.fill_null("").to_frame("term").with_columns(node=pl.col("term").rank("dense") - 1)
    nodes, sizes = terms["node"].to_numpy(), np.array([len(group) for group in synonyms])
    firsts = nodes[np.repeat(np.cumsum(sizes) - sizes, sizes)]
    graph = coo_array((np.ones(len(nodes)), (nodes, firsts)), shape=(len(nodes), len(nodes)))
    terms = terms.with_columns(group=connected_components(graph, directed=False)[1][nodes]).unique("term")
    term = pl.col("term")
    terms = terms.sort(term.str.len_chars(), term, descending=[True, False])
    terms = terms.with_columns(to=pl.when((term == "").any()).then(pl.lit("")).otherwise(term.first()).over("group"))
    return {f" {term.replace(' ', '  ')} ": f" {to} " for term, to in terms.select("term", "to").rows() if term}
