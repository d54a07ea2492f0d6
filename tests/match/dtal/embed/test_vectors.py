from dataclasses import dataclass, field

import fasttext
import numpy as np
import polars as pl
import pytest

from er_core.errors import UserError
from er_core.match.dtal.embed import DIMENSIONS, FileSpace, embed, tokenise, train_space

WORDS = ["international", "internationale", "conference", "database", "1999", "2000", "smith", "jones"]


def corpus_of(words):
    return tokenise([pl.DataFrame({"text": words})])


@pytest.fixture(scope="module")
def space():
    random = np.random.default_rng(0)
    return train_space(corpus_of(WORDS + ["".join(random.choice(list("abcdefghijklm"), 7)) for _ in range(2000)]))


@pytest.fixture
def file(space, tmp_path):
    space.content.tofile(tmp_path / "mine.bin")
    return tmp_path / "mine.bin"


def test_trained_vectors_are_near_only_for_tokens_that_are_spelt_alike(space):
    text = embed(corpus_of(WORDS), space)
    unit = text.vectors / np.linalg.norm(text.vectors, axis=1, keepdims=True)
    near = np.argwhere(np.triu(unit @ unit.T, 1) > 0.4).tolist()
    assert [text.corpus.words.gather(pair).to_list() for pair in near] == [WORDS[:2]]


@pytest.mark.parametrize("words", [WORDS, [None]])
def test_training_repeats_on_any_number_of_values_in_any_order(words):
    one, other = (embed(corpus_of(WORDS), train_space(corpus_of(values))).vectors for values in (words, words[::-1]))
    assert one.shape[1] == DIMENSIONS
    assert np.isfinite(one).all()
    assert np.array_equal(one, other)


def test_a_users_vectors_are_used_as_they_are(file):
    text, model = embed(corpus_of(WORDS), FileSpace.at(file)), fasttext.load_model(str(file))
    assert np.array_equal(text.vectors, [model[word] for word in text.corpus.words])


def test_a_rerun_computes_only_new_tokens(file, tmp_path):
    @dataclass(frozen=True)
    class Watched(FileSpace):
        asked: list = field(default_factory=list)

        def vectors(self, words):
            self.asked.append(words.to_list())
            return super().vectors(words)

    space, cache = Watched.at(file), tmp_path / "cache"
    for words in (WORDS[:-1], WORDS, WORDS):
        cached = embed(corpus_of(words), space, cache)
    assert space.asked[1:] == [WORDS[-1:]]
    assert [path.suffix for path in cache.iterdir()] == [".parquet"]
    assert np.array_equal(cached.vectors, embed(corpus_of(WORDS), space).vectors)


def test_a_file_that_cannot_serve_is_named(file, tmp_path):
    with pytest.raises(UserError, match="no such file"):
        FileSpace.at(tmp_path / "missing.bin")
    space = FileSpace.at(file)
    file.write_text("2 300\nword 0.1 0.2\n" * 5)
    with pytest.raises(UserError, match="has changed"):
        embed(corpus_of(WORDS), space)
    with pytest.raises(UserError, match="not a fastText model"):
        embed(corpus_of(WORDS), FileSpace.at(file))
    fasttext.train_unsupervised(str(file), dim=10, bucket=10, epoch=1, thread=1, verbose=0).save_model(str(file))
    with pytest.raises(UserError, match="has 10 dimensions"):
        embed(corpus_of(WORDS), FileSpace.at(file))
