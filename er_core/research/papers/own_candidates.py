"""The experiment of Nguyen and Ichise on our own candidates, so that a block has all of a record's rivals."""

from pathlib import Path
from typing import Any

import numpy as np

from er_core.block import block
from er_core.core.truth import oracle
from er_core.match.dtal.examples import Examples
from er_core.prepare import prepare
from er_core.prepare.as_written import as_written
from er_core.read.tasks import load_task
from er_core.research.papers.classical import compare_rankers


def ranking(out: Path, data: str, target: str, pairs: int | None, seed: int) -> list[dict[str, Any]]:
    """The set has two tables and a complete truth. A block is the candidates of a record of the smaller table."""
    task = load_task(Path(data, target))
    assert task.truth is not None
    records = prepare(task.tables)
    candidates = block(records)
    label = oracle(records, task.truth)(records.rows_of(candidates)).astype(np.int8)
    rows = compare_rankers(as_written(records, task.tables), Examples(candidates, label), pairs, seed)
    return [row | {"family": task.family} for row in rows]
