"""Look up a vector for each token of a corpus, through a cache."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from er_core.core.arrays import Floats
from er_core.match.dtal.embed.spaces import DIMENSIONS, Space
from er_core.match.dtal.embed.tokens import Corpus


@dataclass(frozen=True)
class Embedded:
    """A corpus, and a row of `vectors` for each of its words."""

    corpus: Corpus
    vectors: Floats


def embed(corpus: Corpus, space: Space, cache: Path | None = None) -> Embedded:
    """The folder `cache` has a Parquet file for each model. The model is loaded only if that lacks some token."""
    known = pl.DataFrame(schema={"token": pl.String, "vector": pl.Array(pl.Float32, DIMENSIONS)})
    file = cache and cache / f"{space.digest}.parquet"
    if file and file.exists():
        known = pl.read_parquet(file, glob=False)
    if len(new := corpus.words.filter(~corpus.words.is_in(known["token"].implode()))):
        known = pl.concat([known, pl.DataFrame({"token": new, "vector": space.vectors(new)})])
        if file:
            file.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=file.parent) as draft:
                known.write_parquet(Path(draft, file.name), compression="lz4")
                Path(draft, file.name).replace(file)
    found = pl.DataFrame({"token": corpus.words}).join(known, on="token", maintain_order="left")
    return Embedded(corpus, space.scaled(found["vector"].to_numpy(writable=True)))
