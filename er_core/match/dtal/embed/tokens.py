"""Tables as the network reads them: each distinct value once, as a run of tokens."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.core.pairs import Pairs
from er_core.runtime.progress import track

BLANK = "NULL"
"""The only token of a blank, as in table 1 of Kasai et al. Real tokens are in lower case, so none is taken for it."""

MAX_TOKENS = 256
"""The network reads no further into a value, so that one very long text cannot slow every batch."""


@dataclass(frozen=True)
class Corpus:
    """The records of several tasks, one task after another; those of task `k` begin at `offsets[k]`.

    `cells` has a row for each record, and the number of its value for each attribute. Value `v` is the run
    `tokens[starts[v]:starts[v + 1]]` of positions in `words`. A task with fewer attributes than the widest is filled
    with blanks, which add nothing to a sum of differences.
    """

    words: pl.Series
    tokens: Ints
    starts: Ints
    cells: Ints
    offsets: Ints

    def of_task(self, task: int, pairs: Pairs) -> Pairs:
        """Pairs of one task's records, as pairs of the corpus's."""
        return Pairs.of(pairs.left + self.offsets[task], pairs.right + self.offsets[task])

    def sentences(self) -> list[str]:
        """Each distinct value, as its tokens with spaces between."""
        words = self.words.gather(self.tokens).to_list()
        return [" ".join(words[start:end]) for start, end in zip(self.starts[:-1], self.starts[1:], strict=True)]


def tokenise(tasks: Sequence[pl.DataFrame]) -> Corpus:
    """The corpus of these frames of text, which have a row for each record and a column for each attribute."""
    from nltk.tokenize import NLTKWordTokenizer  # unlike `word_tokenize`, it has no model to download

    split = NLTKWordTokenizer().tokenize
    columns = [[column.cast(pl.String).fill_null("").str.to_lowercase() for column in task] for task in tasks]
    texts = pl.concat([pl.Series([""]), *(column for task in columns for column in task)]).unique().sort()
    spaced = pl.Series([" ".join(split(text)[:MAX_TOKENS]) or BLANK for text in track(texts, "Tokenising")])
    values = spaced.unique().sort()
    value_of_text = values.search_sorted(spaced).to_numpy()

    offsets = np.cumsum([0, *(task.height for task in tasks)])
    cells = np.full((offsets[-1], max(task.width for task in tasks)), value_of_text[0], np.int32)
    for start, task in zip(offsets, columns, strict=False):
        for attribute, column in enumerate(task):
            cells[start : start + len(column), attribute] = value_of_text[texts.search_sorted(column).to_numpy()]

    runs = values.str.split(" ")
    tokens = runs.explode()
    words = tokens.unique().sort().rename("token")
    starts = np.append(0, np.cumsum(runs.list.len().to_numpy(), dtype=np.int64))
    return Corpus(words, words.search_sorted(tokens).to_numpy().astype(np.int32), starts, cells, offsets)
