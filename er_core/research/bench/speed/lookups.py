"""Looking up records that were held back from a project. It uses the shipped prior."""

import json
import os
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from http.client import HTTPConnection
from pathlib import Path

import polars as pl

from er_core.lookup.service.web_app import TOKEN
from er_core.project_api import open_project
from er_core.read import read_frame
from er_core.read.tasks import tables_in
from er_core.research.bench.cost import cost
from er_core.research.bench.speed.peers import python_with
from er_core.research.bench.speed.processes import Bench, Command, Row, truth_in
from er_core.research.bench.speed.stopwatch import LOOKUPS, latency, rows
from er_core.runtime.servers import HOST

_ER: Command = [sys.executable, "-m", "er_core"]
_OPEN = "import er_core, sys; er_core.open_project(sys.argv[1]).finder()"


def lookups(bench: Bench) -> Iterator[Row]:
    """`agreement` is the share of held-back records whose answer is the entity that a full run puts them in."""
    name, task = f"{bench.rows:,} people", bench.people(bench.rows)
    project, new, _ = _held_back(bench, task)
    cost([sys.executable, "-c", _OPEN, project])  # so that no timed run has kernels to compile
    yield {"work": f"{name}: a new process opens the project", **cost([sys.executable, "-c", _OPEN, project])}
    records = rows(new)[:LOOKUPS]
    cost([*_ER, "dedupe", *tables_in(task), "-o", full := bench.new_project("full"), "--format", "none"])
    agreement = _share_right(_found(project, rows(new)), _clusters(full), _clusters(project), by_entity=True)
    yield {"work": "one record, in Python", **latency(open_project(project).lookup, records), "agreement": agreement}
    yield {"work": "one record, over HTTP", **_over_http(project, records)}
    many = read_frame(tables_in(task)[0]).sample(fraction=0.1, seed=bench.seed)
    many.write_csv(file := bench.folder / "many.csv")
    row = cost([*_ER, "lookup", project, file, "-o", bench.folder / "found.csv"])
    yield {"work": f"`er lookup`, {len(many):,} records", **row, "per_second": len(many) / row["seconds"]}


def beside_gazetteer(bench: Bench) -> Iterator[Row]:
    """`right` is the share of answers that the truth bears out. er has no labels, and dedupe 200."""
    task, work = bench.people(bench.rows // 10), f"one record among {bench.rows // 10:,}"
    project, new, known = _held_back(bench, task)
    truth, records = dict(read_frame(truth_in(task))["id", "entity"].rows()), rows(new)[:LOOKUPS]
    ours, start = latency(open_project(project).lookup, records), time.perf_counter()
    found = _found(project, records)
    ours["per_second"] = len(records) / (time.perf_counter() - start)
    yield {"work": work, **ours, "right": _share_right(found, truth, _clusters(project))}
    script, answers = Path(__file__).with_name("with_gazetteer.py"), bench.folder / "peer.json"
    command = [python_with(bench, "dedupe"), script, known, new, truth_in(task), answers]
    if (done := subprocess.run(command, capture_output=True, text=True, check=False)).returncode:
        raise OSError(f"dedupe failed:\n{done.stderr}")
    right = _share_right(json.loads(answers.read_bytes()), truth, _clusters(project))
    yield {"work": work, "tool": "dedupe", **json.loads(done.stdout), "right": right}


def _held_back(bench: Bench, task: Path) -> tuple[Path, Path, Path]:
    """A project of all but 1% of the task's rows, or 5,000; a file of those; and a file of the rest."""
    table = read_frame(tables_in(task)[0]).sample(fraction=1, shuffle=True, seed=bench.seed)
    count = min(len(table) // 100, 5000)
    table[:count].write_csv(new := bench.folder / "new.csv")
    table[count:].write_csv(known := bench.folder / "known.csv")
    cost([*_ER, "dedupe", known, "-o", project := bench.new_project()])
    return project, new, known


def _found(project: Path, records: list[dict[str, str]]) -> dict[str, str | None]:
    """For each record's id, that of a known row of the entity that it matches."""
    answers = open_project(project).lookup_many(records, limit=1)
    return {record["id"]: own[0].id if own else None for record, own in zip(records, answers, strict=True)}


def _clusters(project: Path) -> dict[str, str]:
    return dict(pl.read_csv(project / "results" / "clusters.csv", infer_schema=False)["id", "cluster"].rows())


def _share_right(
    found: Mapping[str, str | None], wanted: Mapping[str, str], known: Mapping[str, str], by_entity: bool = False
) -> float:
    """An answer is right if its row, or any of its entity, is `wanted` with the record; or none, if no `known` is."""
    together = {(wanted[name], entity if by_entity else name) for name, entity in known.items()}
    present = {entity for entity, _ in together}
    right = (
        wanted[name] not in present if row is None else (wanted[name], known[row] if by_entity else row) in together
        for name, row in found.items()
    )
    return sum(right) / len(found)


def _over_http(project: Path, records: list[dict[str, str]]) -> Row:
    token = secrets.token_hex(16)
    command: Command = [*_ER, "lookup", project, "--port", "0"]
    with subprocess.Popen(command, env={**os.environ, TOKEN: token}, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            connection = HTTPConnection(HOST, int(server.stdout.readline().split(f"{HOST}:")[1].split("/")[0]))
            headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

            def ask(record: dict[str, str]) -> object:
                connection.request("POST", "/lookup", json.dumps(record).encode(), headers)
                return json.load(connection.getresponse())["matches"]

            ask(records[0])
            return latency(ask, records) | {"cpu_ms": None}
        finally:
            server.terminate()
