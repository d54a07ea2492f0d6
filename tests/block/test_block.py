import numpy as np
import polars as pl
import pytest

from er_core.block import block
from er_core.block.blocking_keys import RECORD_BITS, Neighbourhoods, entries
from er_core.block.index import RECORD, index
from er_core.block.neighbours import BY_GRAMS, Search, nearest, profiles
from er_core.evaluate.metrics import blocking_recall
from er_core.match.similarity import find_candidates, load_prior
from er_core.prepare import prepare
from er_core.prepare.corpus import corpus_of
from er_core.read import read_table
from er_core.synthetic import DOMAINS, Dedupe, Link, generate
from er_core.synthetic.decoys import hidden


@pytest.mark.parametrize("domain", DOMAINS)
def test_candidates_keep_the_true_links_and_grow_with_the_rows(domain):
    task = generate(domain, 1500, seed=9100, regime=Link() if len(domain) % 2 else Dedupe(0.4))
    records = prepare(task.tables)
    pairs = block(records)
    assert blocking_recall(records, pairs, task.truth) > 0.98
    assert len(pairs) < 16 * len(records) and (np.diff(pairs.keys) > 0).all() and (pairs.left < pairs.right).all()
    assert not task.linking or pairs.left.max() < records.split <= pairs.right.min()


def test_amounts_and_dates_that_drift_find_each_other_with_no_help_from_text():
    random, count = np.random.default_rng(0), 3000
    amount, day = np.exp(random.uniform(1, 10, count)), random.integers(19000, 19700, count)
    tables = [
        pl.DataFrame({"amount": a.round(2), "date": pl.Series(d).cast(pl.Date), "memo": "card"}).with_row_index("id")
        for a, d in ((amount, day), (amount * random.uniform(0.98, 1.02, count), day + random.integers(0, 4, count)))
    ]
    records, ids = prepare([read_table(table) for table in tables]), pl.Series(range(count)).cast(pl.String)
    assert blocking_recall(records, block(records), pl.DataFrame({"left_id": ids, "right_id": ids})) > 0.97


@pytest.mark.parametrize("split", [12, 30])
def test_the_index_holds_the_keys_that_join_records_from_rarest_to_commonest(split):
    random = np.random.default_rng(split)
    filed = list(zip(random.integers(0, 60, 200).tolist(), random.integers(0, 30, 200).tolist(), strict=True))
    built = index(np.sort(np.array([key << RECORD_BITS | record for key, record in filed], np.uint64)), 30, split)
    groups = [sorted({record for key, record in filed if key == wanted}) for wanted in range(60)]
    groups = [group for group in groups if len(group) > 1 and (split == 30 or group[0] < split <= group[-1])]
    for record in range(30):
        keys = built.keys[built.key_start[record] : built.key_start[record + 1]]
        found = [(built.members[start:end] & RECORD).tolist() for start, _, end, _ in built.bounds[keys]]
        assert found == sorted((group for group in groups if record in group), key=len)


def test_the_nearest_are_in_order_and_their_trigram_cosines_are_right():
    corpus = corpus_of(prepare(generate("films", 300, seed=9101, regime=Dedupe(0.4)).tables))
    count, near = corpus.records, Neighbourhoods.of(corpus).steps(corpus)
    ranked_by = profiles(corpus, near)
    filed = index(entries(corpus, near, [range(count)], [12], count), count, count)
    found, parts = nearest(Search(filed, ranked_by, count, 600, np.arange(11)), np.arange(count, dtype=np.int32))
    assert (np.diff(parts.sum(2)) < 1e-4).all() and (found != np.arange(count)[:, None]).all()
    grams = [set(own.tolist()) for own in np.split(ranked_by.grams, ranked_by.start[1:-1])]

    def weight(of):
        return sum(int(ranked_by.weight[gram]) for gram in of)

    for record, column in np.argwhere(found >= 0)[::7]:
        own, other = grams[record], grams[found[record, column]]
        cosine = weight(own & other) / ((1 + weight(own)) * (1 + weight(other))) ** 0.5
        assert parts[record, column, BY_GRAMS] == pytest.approx(cosine, abs=1e-4)


@pytest.mark.parametrize("regime", [Dedupe(0.3), Dedupe(0.01), Link(), Link(0.9, 0.02, left=Dedupe(0.9))], ids=str)
def test_the_sieve_settles_most_neighbours_and_keeps_the_matches(regime, monkeypatch):
    monkeypatch.setattr("er_core.block.search.LARGE", 0)
    task = generate("people", 6000, seed=9102, regime=regime, shape="full")
    records = prepare(task.tables)
    every, sieved = block(records), find_candidates(records, load_prior())
    assert (every.find(sieved) >= 0).all() and len(sieved) < 0.8 * len(every)
    assert blocking_recall(records, sieved, task.truth) > blocking_recall(records, every, task.truth) - 0.01


def test_true_links_are_found_in_a_crowd_of_decoys():
    task = hidden(generate("products", 400, seed=9103, shape="short"), 30_000)
    records = prepare(task.tables)
    assert len(task.tables[1].ids) > 30_000 > 10 * len(task.tables[0].ids)
    assert blocking_recall(records, find_candidates(records, load_prior()), task.truth) > 0.97
