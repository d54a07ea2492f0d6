"""fastText models (Bojanowski et al. 2017): the user's own, or one trained on the tables."""

import hashlib
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
import xxhash

from er_core.core.arrays import Bytes, Floats
from er_core.errors import UserError
from er_core.match.dtal.embed.tokens import Corpus
from er_core.runtime.progress import bar, track

DIMENSIONS = 300
_LENGTH = 8.0  # of a whitened vector; it sets how far the BiGRU's first weights move its gates


@dataclass(frozen=True)
class FileSpace:
    """The user's fastText `.bin`. It may be gigabytes, so it is not copied. Its vectors are used unscaled."""

    path: str
    digest: str

    @classmethod
    def at(cls, path: Path) -> Self:
        if not path.is_file():
            raise UserError(f"{path}: there is no such file. Give a fastText model's .bin, or leave the vectors out.")
        with path.open("rb") as file:
            return cls(str(path.resolve()), hashlib.file_digest(file, xxhash.xxh3_128).hexdigest())  # type: ignore[arg-type]

    def vectors(self, words: pl.Series) -> Floats:
        if self.at(Path(self.path)).digest != self.digest:
            raise UserError(f"{self.path} has changed since the network learned from it. Put it back, or learn again.")
        return _look_up(_load(self.path), words)

    def scaled(self, vectors: Floats) -> Floats:
        return vectors


@dataclass(frozen=True)
class TrainedSpace:
    """The bytes of a `.bin` trained on the tables, and the map that whitens its vectors.

    On so little text all vectors point nearly one way, and the network cannot tell one token from another. Whitening
    spreads them out, and leaves tokens close that share character n-grams.
    """

    content: Bytes
    centre: Floats
    whitening: Floats

    @property
    def digest(self) -> str:
        return xxhash.xxh3_128_hexdigest(self.content.data)

    def vectors(self, words: pl.Series) -> Floats:
        with tempfile.TemporaryDirectory() as folder:
            self.content.tofile(path := Path(folder, "model.bin"))
            return _look_up(_load(str(path)), words)

    def scaled(self, vectors: Floats) -> Floats:
        white = (vectors - self.centre) @ self.whitening
        return (white * (_LENGTH / np.linalg.norm(white, axis=1, keepdims=True).clip(1e-12))).astype(np.float32)


Space = FileSpace | TrainedSpace


def train_space(corpus: Corpus) -> TrainedSpace:
    """Train one epoch of skip-gram on the distinct values. It uses one thread, since only that is reproducible."""
    import fasttext

    sentences = corpus.sentences()
    with tempfile.TemporaryDirectory() as folder:
        text, saved = Path(folder, "text"), Path(folder, "model.bin")
        text.write_text("\n".join(sentences) + "\n", encoding="utf-8")
        # Every line ends in one special word, so no vocabulary is empty.
        least = min(5, len(sentences))
        with bar("Training fastText"):  # it reports no progress to its caller
            model = fasttext.train_unsupervised(
                str(text), dim=DIMENSIONS, epoch=1, bucket=10_000, minCount=least, thread=1, verbose=0
            )
        model.save_model(str(saved))
        content = np.fromfile(saved, np.uint8)
    vectors = _look_up(model, corpus.words).astype(np.float64)
    centre = vectors.mean(axis=0)
    variance, axes = np.linalg.eigh((vectors - centre).T @ (vectors - centre))
    spanned = min(max(len(vectors) - 1, 1), DIMENSIONS)  # few words leave directions empty, which new words may enter
    return TrainedSpace(content, centre, axes / np.sqrt(variance.clip(max(variance[-spanned], 1e-12))) @ axes.T)


def _load(path: str) -> Any:
    import fasttext

    try:
        model = fasttext.load_model(path)
    except ValueError as error:
        raise UserError(f"{path} is not a fastText model. Give its .bin; a .vec has no character n-grams.") from error
    if model.get_dimension() != DIMENSIONS:
        raise UserError(f"{path} has {model.get_dimension()} dimensions. Give a fastText model with {DIMENSIONS}.")
    return model


def _look_up(model: Any, words: pl.Series) -> Floats:
    return np.stack([model.get_word_vector(word) for word in track(words, "Looking up vectors")])
