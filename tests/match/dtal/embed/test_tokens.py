import numpy as np
import polars as pl

from er_core.core.pairs import Pairs
from er_core.match.dtal.embed import tokenise
from er_core.match.dtal.embed.tokens import BLANK, MAX_TOKENS


def read_back(corpus):
    return np.array(corpus.sentences(), object)[corpus.cells].tolist()


def test_values_are_lower_cased_and_split_as_nltk_splits_them():
    corpus = tokenise([pl.DataFrame({"name": ["Don't PANIC, (ever).", "北京 Straße"]})])
    assert read_back(corpus) == [["do n't panic , ( ever ) ."], ["北京 straße"]]


def test_a_blank_is_a_token_that_no_text_can_be():
    corpus = tokenise([pl.DataFrame({"name": [None, " \t", "NULL"]})])
    assert read_back(corpus) == [[BLANK], [BLANK], ["null"]]


def test_tasks_of_different_schemas_share_their_values():
    corpus = tokenise([pl.DataFrame({"a": ["x y", "z"]}), pl.DataFrame({"b": ["X  Y", "q"], "c": ["z", "q"]})])
    assert read_back(corpus) == [["x y", BLANK], ["z", BLANK], ["x y", "z"], ["q", "q"]]
    assert len(corpus.sentences()) == 4
    moved = corpus.of_task(1, Pairs.of(np.array([0]), np.array([1])))
    assert (moved.left.tolist(), moved.right.tolist()) == ([2], [3])


def test_an_essay_is_cut_short():
    assert np.diff(tokenise([pl.DataFrame({"a": ["word " * 1000]})]).starts).max() == MAX_TOKENS
