"""A real table hidden in a crowd of made-up rows like its own."""

from dataclasses import replace

import numpy as np
import polars as pl

from er_core.read.tasks import Task

_SHORT = 3  # words; a value of no more, such as a brand, is taken whole
_CODE = 5  # characters; a shorter word with digits is more likely a size, such as 8gb


def hidden(task: Task, decoys: int, seed: int = 0) -> Task:
    """The task with so many more rows in its second table, none of which is a match.

    A decoy's long values begin as one real row's and end as another's, and its digits and codes are drawn anew.
    """
    left, right = task.tables
    rng = np.random.default_rng(seed)
    heads, tails = (right.values[rng.integers(len(right.ids), size=decoys)] for _ in range(2))
    made = pl.DataFrame([_redrawn(_spliced(head, tail), rng) for head, tail in zip(heads, tails, strict=True)])
    ids = pl.select(id=pl.format("decoy-{}", pl.int_range(decoys))).to_series()
    return replace(
        task, tables=(left, replace(right, ids=pl.concat([right.ids, ids]), values=right.values.vstack(made)))
    )


def _spliced(head: pl.Series, tail: pl.Series) -> pl.Series:
    first, second = pl.col("head").str.split(" "), pl.col("tail").fill_null("").str.split(" ")
    halves = first.list.head(first.list.len() // 2), second.list.slice(second.list.len() // 2)
    spliced = pl.when(first.list.len() > _SHORT).then(pl.concat_list(halves).list.join(" ")).otherwise("head")
    return pl.DataFrame({"head": head, "tail": tail}).select(spliced.alias(head.name)).to_series()


def _redrawn(values: pl.Series, rng: np.random.Generator) -> pl.Series:
    text = np.frombuffer(values.fill_null("").str.join("\0").item().encode(), np.uint8).copy()
    word, digits = np.cumsum(text <= ord(" "), dtype=np.int32), (text >= ord("0")) & (text <= ord("9"))
    is_code = (np.bincount(word[digits], minlength=word[-1] + 1) > 0) & (np.bincount(word) > _CODE)
    letters = is_code[word] & (text | 32 >= ord("a")) & (text | 32 <= ord("z"))
    for chosen, (first, last) in ((digits, b"09"), (letters, b"az")):
        text[chosen] = rng.integers(first, last, chosen.sum(), np.uint8, endpoint=True)
    return pl.Series(values.name, text.tobytes().decode().split("\0")).replace("", None)
