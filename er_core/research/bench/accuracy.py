"""Every measurement of one task, as rows of one table."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from er_core.evaluate.metrics import blocking_recall
from er_core.match.similarity import Prior
from er_core.read.tasks import Task
from er_core.research.bench.cost import cost_of_task
from er_core.research.bench.protocols import PROTOCOLS, Trial
from er_core.research.bench.variants import ablations, regimes


def measure(task: Task, folder: Path, prior: Prior, budgets: Sequence[int], seeds: int) -> Iterator[dict[str, Any]]:
    """Rows that say what was `measured` and in which `variant`, for the task that was read from `folder`."""
    if task.family in prior.families:
        raise ValueError(f"the prior has seen the family of {task.name}")
    trial = Trial.of(task, prior)
    recall = None if task.truth is None else blocking_recall(trial.records, trial.candidates.pairs, task.truth)
    sizes = {"rows": trial.records.rows.height, "candidates": len(trial.candidates), "blocking_recall": recall}
    yield {"measured": "cost", **sizes, **cost_of_task(folder)}
    for name, protocol in PROTOCOLS.items():
        for seed in range(seeds):
            yield from ({"measured": name, "seed": seed, **row} for row in protocol(trial, budgets, seed))
    labels = max((budget for budget in budgets if budget <= 200), default=0)
    yield from ({"measured": "ablation", "variant": name, **row} for name, row in ablations(trial, labels))
    yield from ({"measured": "regime", "variant": name, **row} for name, row in regimes(task, prior))
