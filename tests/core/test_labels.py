import numpy as np
import polars as pl
import pytest

from er_core.core.labels import NO_LABELS, to_answers, to_labels
from er_core.prepare import prepare
from er_core.read import read_table


@pytest.mark.parametrize("sizes", [(6,), (6, 4), (4, 6)])
@pytest.mark.parametrize("seed", range(3))
def test_answers_are_the_latest_labels_of_the_records_that_exist(sizes, seed):
    rng = np.random.default_rng(seed)
    frames = [pl.DataFrame({"id": range(size), "name": rng.choice(["ann", "bo", "cy"], size)}) for size in sizes]
    records = prepare([read_table(frame) for frame in frames])
    rows = [(*map(str, rng.choice(7, 2, replace=False)), [0, 1, None][n % 3], n, "asked") for n in range(40)]
    labels = pl.DataFrame(rows, NO_LABELS.schema, orient="row")

    def latest(rows):
        return {tuple(row[:2] if len(sizes) == 2 else sorted(row[:2])): row[2:] for row in rows}

    expected = latest(row for row in rows if int(row[0]) < sizes[0] and int(row[1]) < sizes[-1])
    answers = to_answers(records, labels)
    assert len(answers) == len(expected)
    assert latest(to_labels(records, answers, labels).rows()) == expected
