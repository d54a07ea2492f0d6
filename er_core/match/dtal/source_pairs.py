"""Turn source tasks into the network's training pairs."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from er_core.block import block
from er_core.core.records import Records
from er_core.core.truth import oracle, rows_named
from er_core.errors import UserError
from er_core.match.dtal.examples import Examples, Source
from er_core.prepare import prepare
from er_core.prepare.as_written import as_written
from er_core.read.tasks import Task
from er_core.synthetic import generate

_DOMAINS = ("people", "companies", "products", "publications")
_NEIGHBOURS = 3  # leaves about one match in five candidates, as the published splits have


def generated_sources() -> list[Task]:
    """Generated tasks, for a user who has no source."""
    return [generate(domain, 800, seed, shape="short", damage=0.25) for seed, domain in enumerate(_DOMAINS)]


def labelled(tasks: Sequence[Task]) -> list[tuple[pl.DataFrame, Source]]:
    """Each task's records as written, and its labelled pairs of them, in an order that their content decides."""
    prepared = sorted(((prepare(task.tables), task) for task in tasks), key=lambda both: both[0].rows["hash"].to_list())
    return [(as_written(records, task.tables), _source(records, task)) for records, task in prepared]


def _source(records: Records, task: Task) -> Source:
    """Label pairs from the task's splits or else its truth. With no `valid` split, a quarter are held out for that."""
    if "train" in task.splits or task.truth is None:
        train = _examples(records, task.splits["train"])
    else:
        pairs = block(records, _NEIGHBOURS)
        train = Examples(pairs, oracle(records, task.truth)(records.rows_of(pairs)).astype(np.int8))
    if not len(train):
        raise UserError(
            f"The source {task.name} has no labelled pair of its own records. Check its ids, or leave it out."
        )
    if "valid" in task.splits:
        return Source(train, _examples(records, task.splits["valid"]))
    train = train.sample(None, seed=0)
    return Source(train[len(train) // 4 :], train[: len(train) // 4])


def _examples(records: Records, labels: pl.DataFrame) -> Examples:
    rows, known = rows_named(records, labels.select("left_id", "right_id", "label").drop_nulls())
    pairs, label = records.records_of(rows), known["label"].to_numpy()
    return Examples(pairs, label)[np.lexsort((label, pairs.keys))]
