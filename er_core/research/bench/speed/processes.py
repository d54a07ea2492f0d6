"""Running `er` or a peer on a task's folder, and judging what it wrote."""

import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from er_core.evaluate.metrics import quality
from er_core.read import read_frame, read_truth
from er_core.read.tasks import TRUTH_FILE, Task, family_of, save_task, tables_in
from er_core.research.bench.cost import cost
from er_core.research.prior.held_out import Priors
from er_core.synthetic import generate_people

Row = dict[str, Any]
Command = list[str | Path]


@dataclass(frozen=True)
class Bench:
    """`rows` is the size of a large table. `data` has the public sets, and `folder` takes all that is made."""

    data: Path
    folder: Path
    priors: Priors
    rows: int
    seed: int

    def made(self, name: str, make: Callable[[], Task]) -> Path:
        """The folder of a generated task."""
        if not (folder := self.folder / "tables" / f"{name}-seed-{self.seed}").exists():
            save_task(make(), draft := folder.with_suffix(".new"))
            draft.rename(folder)
        return folder

    def people(self, rows: int) -> Path:
        return self.made(f"people-{rows}", lambda: generate_people(rows, self.seed))

    def new_project(self, name: str = "project") -> Path:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.folder / name

    def er(self, task: Path, *options: str | Path, project: Path | None = None) -> Row:
        """The cost and the F1 of `er link` or `er dedupe`, with a prior that has not seen the task's family."""
        tables, project = tables_in(task), project or self.new_project()
        command, result = ("link", "links.csv") if len(tables) == 2 else ("dedupe", "clusters.csv")
        start: Command = [
            sys.executable,
            "-m",
            "er_core.research.bench.with_prior",
            self.priors.folder_without(family_of(task)),
        ]
        row = judged([*start, command, *tables, "-o", project, *options], task, project / "results" / result)
        metrics = json.loads((project / "results" / "metrics.json").read_bytes())
        return {"tool": "er", **row, "blocking_recall": metrics.get("blocking_recall")}


def truth_in(task: Path) -> Path:
    return task / TRUTH_FILE[len(tables_in(task))]


def judged(command: Command, task: Path, result: Path) -> Row:
    """The cost of a command, and the F1 of the links or clusters that it writes to `result`."""
    return cost(command) | {"f1": quality(read_frame(result), read_truth(truth_in(task)))["f1"]}
