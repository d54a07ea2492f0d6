from dataclasses import replace

import numpy as np
import pytest

from er_core.compare import compare, shared_fields
from er_core.compare.aggregates import roles
from er_core.compare.candidates import compare_in
from er_core.core.pairs import Pairs
from er_core.core.texts import Texts
from er_core.prepare import prepare
from er_core.prepare.corpus import as_lines, corpus_of
from er_core.prepare.vocabulary import Vocabulary
from er_core.synthetic import Dedupe, generate


@pytest.mark.parametrize("domain", ["people", "products", "companies"])
def test_a_new_record_has_the_features_that_it_would_have_among_the_others(domain):
    records = prepare(generate(domain, 200, regime=Dedupe(0.5), shape="full").tables)
    count, shared = len(records), shared_fields(records.schema)
    others = replace(records, text=records.text[1:], numbers=records.numbers[1:], split=count - 1)
    pairs = Pairs(np.zeros(count - 1, np.int32), np.arange(1, count, dtype=np.int32))

    lines = Texts.of(as_lines(records.text)).data
    corpus, _ = Vocabulary.of(corpus_of(others)).corpus(lines, records.numbers, np.zeros(count, np.int64))

    found = compare_in(corpus, shared, roles(corpus_of(records), records, shared), pairs)
    for ours, theirs in zip(found.features, compare(records, pairs).features, strict=True):
        np.testing.assert_array_equal(ours, theirs)
