"""What MLflow is told of a run: its name, tags, settings, datasets and figures."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from textwrap import indent
from typing import Any

import polars as pl

from er_core.params import Params
from er_core.project.provenance import Change, Provenance
from er_core.project.tracking.timing import Timing
from er_core.runtime.digests import digest_text

_NAME_LENGTH, _BRIEF_LENGTH, _TAG_LENGTH = 60, 45, 5000
_COLOURS = "#1f77b4 #ff7f0e #2ca02c #d62728 #9467bd #8c564b #e377c2 #7f7f7f #bcbd22 #17becf".split()


def run_name(number: int, changed: list[Change] | None) -> str:
    """The run's number, and as much as fits of what changed since the run before, if there was one."""
    briefs = [_cut(" ".join(change.brief.split()), _BRIEF_LENGTH) for change in changed or ()]
    shown = max(n for n in range(len(briefs) + 1) if len(", ".join(briefs[:n])) <= _NAME_LENGTH)
    what = ", ".join(briefs[:shown]) + f" and {len(briefs) - shown} more" * (shown < len(briefs))
    return f"{number}: {what or ('first run' if changed is None else 'no change')}"


def run_tags(
    number: int, params: Params, changed: list[Change] | None, more: Mapping[str, str | None]
) -> dict[str, str]:
    """The description is Markdown, so the settings in it are a block of code, which is shown as it is."""
    said = indent("\n".join(" ".join(change.said.split()) for change in changed or ()), "    ")
    tags = {
        "task": params.goal,
        "changed": ", ".join(dict.fromkeys(change.kind for change in changed or ())),
        "mlflow.note.content": said and f"Since the run before:\n\n{said}",
        "mlflow.runColor": _COLOURS[(number - 1) % len(_COLOURS)],  # MLflow's are random, and often the same
        **more,
    }
    return {key: _cut(value, _TAG_LENGTH) for key, value in tags.items() if value}


def run_params(made: Provenance) -> Iterator[Any]:
    from mlflow.entities import Param

    versions = {"tables": digest_text(repr(made.tables))} | made.versions
    for key, value in (made.settings | {f"version.{name}": value for name, value in versions.items()}).items():
        # A table's name may have characters that MLflow allows in no key.
        yield Param(re.sub(r"[^\w. -]", lambda found: f"_{ord(found[0]):x}_", key), value)


def run_datasets(params: Params, made: Provenance) -> Iterator[Any]:
    """Each table's name, path, hash and size, and the same for the labels and the truth."""
    from mlflow.entities import Dataset, DatasetInput, InputTag

    given = [(name, "table", made.tables[name], file.path, made.rows[name]) for name, file in params.tables.items()]
    given += [("labels", "training", made.versions["labels"], "data/labels.csv", made.labels)] * bool(made.labels)
    for name, context, version, path, rows in given:
        dataset = Dataset(name, version[:8], "local", json.dumps({"uri": path}), profile=json.dumps({"num_rows": rows}))
        yield DatasetInput(dataset, [InputTag("mlflow.data.context", context)])
    if params.truth:
        truth = Dataset("truth", made.versions["truth"][:8], "local", json.dumps({"uri": params.truth}))
        yield DatasetInput(truth, [InputTag("mlflow.data.context", "evaluation")])


def run_metrics(curve: pl.DataFrame, figures: Mapping[str, float], timing: Timing) -> tuple[list[Any], list[Any]]:
    """The final figures, and the rest: the learning curve that leads to them, and each stage's time.

    A curve's step is the number of labels. Other figures are at step 0, which MLflow draws as bars.
    """
    from mlflow.entities import Metric

    now = int(time.time() * 1000)
    *earlier, last = curve.unique("labels", keep="last", maintain_order=True).drop("round").to_dicts()
    final = [Metric(key, value, now, last["labels"] * (key in last)) for key, value in {**last, **figures}.items()]
    rest = [Metric(key, value, now, point["labels"]) for point in earlier for key, value in point.items()]
    rest += [Metric(f"seconds.{stage}", seconds, now, 0) for stage, seconds in timing.seconds.items()]
    return [each for each in final if each.value is not None], [each for each in rest if each.value is not None]


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."
