"""`with_dedupe.py LEFT RIGHT MATCHES LABELS LINKS`: link two tables of the same columns by dedupe's active learning.

It runs in the peers' environment, and its questions are answered from the true matches.
"""

import csv
import sys
from pathlib import Path

import dedupe


def rows(file: str) -> list[dict[str, str]]:
    with Path(file).open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))


def main(left: str, right: str, matches: str, labels: str, links: str) -> None:
    tables = [
        {row["id"]: {column: value.lower() or None for column, value in row.items()} for row in rows(file)}
        for file in (left, right)
    ]
    true = {(row["ltable_id"], row["rtable_id"]) for row in rows(matches)}
    columns = [column for column in rows(left)[0] if column != "id"]
    linker = dedupe.RecordLink([dedupe.variables.String(column, has_missing=True) for column in columns])
    linker.prepare_training(*tables)
    for _ in range(int(labels)):
        one, other = pair = linker.uncertain_pairs().pop()
        answer = "match" if (one["id"], other["id"]) in true else "distinct"
        linker.mark_pairs({"match": [], "distinct": [], answer: [pair]})
    linker.train()
    with Path(links).open("w", encoding="utf-8", newline="") as text:
        csv.writer(text).writerows([("left_id", "right_id"), *(pair for pair, _ in linker.join(*tables))])


if __name__ == "__main__":
    main(*sys.argv[1:])
