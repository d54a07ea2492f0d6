"""The same work through each interface that users call. These use the shipped prior, and so give no F1."""

import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from er_core.label.page.views import act
from er_core.label.session import Session
from er_core.project.folder import Project
from er_core.project.settings import open_settings
from er_core.read import read_frame
from er_core.read.tasks import tables_in
from er_core.research.bench.cost import cost
from er_core.research.bench.speed.processes import Bench, Command, Row

_ER, _DVC = [sys.executable, "-m", "er_core"], [sys.executable, "-m", "dvc"]
_API = "import er_core, sys; getattr(er_core, sys.argv[1])(*sys.argv[2:]).metrics"
_ANSWERS = 200


def interfaces(bench: Bench) -> Iterator[Row]:
    small = tables_in(bench.data / "abt_buy")
    yield {"work": "`er --help`", **cost([*_ER, "--help"])}
    uncompiled = {"NUMBA_CACHE_DIR": str(bench.new_project("compiled").resolve())}
    first = cost([*_ER, "link", *small, "-o", bench.new_project()], uncompiled)
    yield {"work": "abt_buy: the first `er link` after installing", **first}
    for name, tables in {"abt_buy": small, f"{bench.rows:,} people": tables_in(bench.people(bench.rows))}.items():
        yield from ({"work": f"{name}: {work}", **row} for work, row in _of_tables(tables, bench.new_project()))


def _of_tables(tables: list[Path], project: Path) -> Iterator[tuple[str, Row]]:
    command = "link" if len(tables) == 2 else "dedupe"
    yield "the Python API", cost([sys.executable, "-c", _API, command, *tables])
    yield f"`er {command}`, with the report", cost([*_ER, command, *tables, "-o", project])
    result = read_frame(project / "results" / ("links.csv" if len(tables) == 2 else "clusters.csv"))
    ids = result.row(0)[:2] if len(tables) == 2 else result.filter(result["cluster"].is_duplicated())["id"][:2]
    yield "`er explain`, of a match", cost([*_ER, "explain", project, *ids])
    strangers = [read_frame(tables[side])["id"][side] for side in (0, -1)]
    yield "`er explain`, of two strangers", cost([*_ER, "explain", project, *strangers])
    repro: Command = [*_DVC, "--cd", project, "repro"]
    yield "`dvc repro`, every stage", cost(repro)
    yield "`dvc repro`, nothing changed", cost(repro)
    (project / "dvc.lock").unlink()
    shutil.rmtree(project / ".dvc" / "cache")
    yield "`er run`, every stage", cost([*_ER, "run", project])
    yield "`er run`, nothing changed", cost([*_ER, "run", project])
    yield from _labelling(Project(project))


def _labelling(project: Project) -> Iterator[tuple[str, Row]]:
    """What the page's server does for each key press, by a person who takes a tenth of a second to read."""
    start, person = time.perf_counter(), {"person": "bench"}
    waits: list[float] = []
    session = Session(project, open_settings(project).params)
    session.prepare()
    question = act(session, "question", person)["question"]
    yield "`er label`, the first question", {"seconds": time.perf_counter() - start}
    while question and len(waits) < _ANSWERS:
        time.sleep(0.1)
        agreeing = [line["agree"] for line in question["lines"]]
        answer, start = {"key": question["key"], "label": int(2 * sum(agreeing) >= len(agreeing))}, time.perf_counter()
        question = act(session, "answer", person | answer)["question"]
        waits.append(time.perf_counter() - start)
    session.close()
    yield "`er label`, the next question, 95th percentile", {"seconds": np.percentile(waits, 95)}
