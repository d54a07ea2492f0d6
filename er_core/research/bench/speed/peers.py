"""Beside Splink with no labels, and beside dedupe with 200. The peers have an environment of their own."""

import logging
import subprocess
import venv
from collections.abc import Iterator
from pathlib import Path

from er_core.read.tasks import tables_in
from er_core.research.bench.speed.processes import Bench, Command, Row, judged, truth_in

log = logging.getLogger(__name__)

_RELEASES = {"splink": ["splink==5.0.0"], "dedupe": ["dedupe==3.0.3", "BTrees<6"]}  # it calls what BTrees 6 dropped
_LABELS, _TURNS = "200", 3


def beside_splink(bench: Bench, script: Path) -> Iterator[Row]:
    """`script` takes a table of people and writes `id,cluster`. All but the largest table are run in several turns."""
    python, result = python_with(bench, "splink"), bench.folder / "peer.csv"
    tasks = {f"{rows:,} people": bench.people(rows) for rows in (bench.rows // 10, bench.rows)}
    for place, (name, task) in enumerate([("historical_50k", bench.data / "historical_50k"), *tasks.items()]):
        for _ in range(_TURNS if place < len(tasks) else 1):
            yield {"work": name, **bench.er(task)}
            yield {"work": name, "tool": "Splink", **judged([python, script, *tables_in(task), result], task, result)}


def beside_dedupe(bench: Bench) -> Iterator[Row]:
    task, result, work = bench.data / "dblp_acm", bench.folder / "peer.csv", f"dblp_acm, {_LABELS} labels"
    script: Command = [python_with(bench, "dedupe"), "-P", Path(__file__).with_name("with_dedupe.py")]
    yield {"work": work, **bench.er(task, "--truth", truth_in(task), "--budget", _LABELS)}
    command: Command = [*script, *tables_in(task), truth_in(task), _LABELS, result]
    yield {"work": work, "tool": "dedupe", **judged(command, task, result)}


def python_with(bench: Bench, peer: str) -> Path:
    folder = bench.folder / "peers"
    if not (python := folder / "bin" / "python").exists():
        venv.create(folder, with_pip=True)
    log.info("Installing %s into %s", peer, folder)
    install = [python, "-m", "pip", "install", "--quiet", *_RELEASES[peer]]
    if (done := subprocess.run(list(map(str, install)), capture_output=True, text=True, check=False)).returncode:
        raise OSError(f"{peer} could not be installed:\n{done.stderr}")
    return python
