"""`with_gazetteer.py KNOWN NEW ENTITIES FOUND`: look up new records by dedupe's Gazetteer, and print the timings.

It runs in the peers' environment. It learns from 200 answers about a sample of the known records. It is set up to be
quick: in one process, and with no index predicates.
"""

import json
import sys
import time
from pathlib import Path

import dedupe
from stopwatch import LOOKUPS, latency, rows

_LABELS, _SAMPLE = 200, 500


def main(known_file: str, new_file: str, entities: str, found: str) -> None:
    known, new = (
        {row["id"]: {column: value.lower() or None for column, value in row.items()} for row in rows(file)}
        for file in (known_file, new_file)
    )
    entity, members = {row["id"]: row["entity"] for row in rows(entities)}, dict[str, list[str]]()
    for name in known:
        members.setdefault(entity[name], []).append(name)
    pairs = [own for own in members.values() if len(own) > 1][:_SAMPLE]
    columns = [column for column in next(iter(known.values())) if column != "id"]
    gazetteer = dedupe.Gazetteer([dedupe.variables.String(column, has_missing=True) for column in columns], num_cores=0)
    gazetteer.prepare_training(*({own[side]: known[own[side]] for own in pairs} for side in (0, 1)))
    for _ in range(_LABELS):
        one, other = pair = gazetteer.uncertain_pairs().pop()
        answer = "match" if entity[str(one["id"])] == entity[str(other["id"])] else "distinct"
        gazetteer.mark_pairs({"match": [], "distinct": [], answer: [pair]})
    gazetteer.train(recall=0.95, index_predicates=False)
    gazetteer.index(known)

    asked = dict(list(new.items())[:LOOKUPS])
    alone = latency(lambda name: gazetteer.search({name: asked[name]}, threshold=0.5), asked)
    start = time.perf_counter()
    answers = gazetteer.search(asked, threshold=0.5)
    print(json.dumps(alone | {"per_second": len(asked) / (time.perf_counter() - start)}))
    Path(found).write_text(json.dumps({name: best[0][0] if best else None for name, best in answers}))


if __name__ == "__main__":
    main(*sys.argv[1:])
