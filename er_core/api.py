"""Link or deduplicate in memory, with no project folder. These run the same stages as the commands."""

import logging
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from er_core.core.cardinality import Cardinality
from er_core.core.labels import checked_labels
from er_core.errors import UserError
from er_core.evaluate.column_notes import column_notes
from er_core.identity.marked_pairs import for_tables
from er_core.label.callback import Callback
from er_core.match.dtal.embed import FileSpace
from er_core.params import check_params
from er_core.pipeline.inputs import checked_truth, load_model, load_sources, matcher_of
from er_core.pipeline.memory import InMemory
from er_core.pipeline.stages.publishing import golden_options
from er_core.prepare.originals import Originals
from er_core.prepare.rule_codes import find_rules
from er_core.publish.golden.survivorship_rules import check_options
from er_core.read import Source, read_labels, read_table, read_truth
from er_core.read.synonym_files import SynonymSource, read_synonyms
from er_core.result import Result

log = logging.getLogger(__name__)

_SECTION_OF_OPTION = {
    "budget": "learn",
    "cardinality": "resolve",
    "precision": "resolve",
    "ignore": "columns",
    "only": "columns",
    "must_agree": "rules",
    "never_differ": "rules",
    "same_if": "rules",
}


def link(
    left: Source,
    right: Source,
    *,
    id: str | tuple[str | None, str | None] | None = None,
    labels: Source | None = None,
    truth: Source | None = None,
    labeller: Callback | None = None,
    budget: int = 0,
    precision: float | None = None,
    model: Any = None,
    cardinality: Cardinality = "auto",
    ignore: Sequence[str] = (),
    only: Sequence[str] = (),
    synonyms: SynonymSource | None = None,
    must_agree: Sequence[str] = (),
    never_differ: Sequence[str] = (),
    same_if: Sequence[str] = (),
    **settings: Any,
) -> Result:
    """Find the records of two tables that refer to the same entity.

    Tables, `labels` and `truth` are paths, or polars, pandas or Arrow tables. `id` names the id column: one name for
    both tables, or a pair of names.

    `budget` is the total number of labels to reach by active learning. The questions are answered from `truth`, or by
    `labeller(left, right)`. With no budget, the labeller is asked until more labels stop helping.

    `precision` is a target for the links' precision, such as 0.99. `model` is an earlier result's `.model`, or a folder
    with a saved one; it is applied as it is, with no learning.

    `ignore` names columns to leave out of matching, and `only` the columns to match on. `synonyms` is a CSV file or a
    list of lists, with one group of equivalent words or phrases in each row.

    Matches must have the same value in each column of `must_agree`, and in each of `never_differ` unless one is blank.
    Rows with the same value in a column of `same_if`, or in both of `A+B`, are one entity. Only a label overrides these
    rules.

    Any other setting is given as in params.yaml, such as `block={"neighbours": 20}`.
    """
    left_id, right_id = id if isinstance(id, tuple | list) else (id, id)
    named = _as_settings(
        budget=budget,
        precision=precision,
        cardinality=cardinality,
        ignore=ignore,
        only=only,
        must_agree=must_agree,
        never_differ=never_differ,
        same_if=same_if,
    )
    named["tables"] = {"left": {"id": left_id}, "right": {"id": right_id}}
    return _run({"left": left, "right": right}, labels, truth, labeller, model, synonyms, _merged(named, settings))


def dedupe(
    table: Source,
    *,
    id: str | None = None,
    labels: Source | None = None,
    truth: Source | None = None,
    labeller: Callback | None = None,
    budget: int = 0,
    precision: float | None = None,
    model: Any = None,
    ignore: Sequence[str] = (),
    only: Sequence[str] = (),
    synonyms: SynonymSource | None = None,
    must_agree: Sequence[str] = (),
    never_differ: Sequence[str] = (),
    same_if: Sequence[str] = (),
    **settings: Any,
) -> Result:
    """Cluster the records of one table that refer to the same entity. The options are those of `link`."""
    named = _as_settings(
        budget=budget,
        precision=precision,
        ignore=ignore,
        only=only,
        must_agree=must_agree,
        never_differ=never_differ,
        same_if=same_if,
    )
    named["tables"] = {"table": {"id": id}}
    return _run({"table": table}, labels, truth, labeller, model, synonyms, _merged(named, settings))


def _run(
    sources: dict[str, Source],
    labels: Source | None,
    truth: Source | None,
    labeller: Callback | None,
    model: Any,
    synonyms: SynonymSource | None,
    settings: dict[str, Any],
) -> Result:
    places = {
        "tables": {side: {"path": _name(source, f"the {side} frame")} for side, source in sources.items()},
        "truth": None if truth is None else _name(truth, "the truth"),
        "model": None if model is None else _name(model, "the model"),
        "synonyms": None if synonyms is None else _name(synonyms, "the synonyms"),
    }
    if model is not None:
        settings = {"matcher": matcher_of(model), **settings}
    if labeller:  # the labeller answers the questions, and the truth is used only to evaluate
        budget, settings = settings["learn"]["budget"], _merged(settings, {"learn": {"budget": 0}})
    named = {f"{section}.{option}": option for option, section in _SECTION_OF_OPTION.items()}
    params = check_params(_merged(_with_paths_as_text(settings), places), "the options", named)
    tables = tuple(read_table(sources[side], file, file.path) for side, file in params.tables.items())
    values = {"tables": tables, "model": model}
    values["sources"] = load_sources([Path(path) for path in params.sources])
    values["vectors"] = FileSpace.at(Path(params.vectors)) if params.vectors else None
    values["synonyms"] = None if synonyms is None else read_synonyms(synonyms)
    if labels is not None:
        where, file = _name(labels, "the labels"), Path(labels) if isinstance(labels, str | PathLike) else None
        given, by_side = (
            checked_labels(read_labels(labels), tables, where),
            dict(zip(params.tables, tables, strict=True)),
        )
        values["labels"] = for_tables(given, by_side, file, params.columns.ignore, where)
    if truth is not None:
        values["truth"] = checked_truth(read_truth(truth), tables, _name(truth, "the truth"))
    if isinstance(model, str | PathLike):
        values["model"] = load_model(Path(model), params.matcher)
    elif model is not None and not hasattr(model, "schema"):
        raise UserError(f"The model is a {type(model).__name__}. Give an earlier result's `.model`, or a folder.")
    run = InMemory(params, values)
    # Report a mistake in the rules before the long stages run.
    find_rules(tables, run.fetch("validate").schema, params.rules.model_dump())
    check_options(Originals(run.fetch("validate"), tables), golden_options(params))
    result = Result(run, sources)
    for note in column_notes(run.fetch("evaluate").schema, run.fetch("evaluate").tables):
        log.info("%s", note)
    if not labeller:
        return result
    return result.label(labeller, max(0, budget - int(result.metrics["labels"])) if budget else None)


def _as_settings(**options: Any) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for option, value in options.items():
        settings.setdefault(_SECTION_OF_OPTION[option], {})[option] = value
    return settings


def _merged(settings: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    both = (key for key in over if isinstance(over[key], Mapping) and isinstance(settings.get(key), Mapping))
    return {**settings, **over, **{key: _merged(settings[key], over[key]) for key in both}}


def _with_paths_as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_paths_as_text(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_paths_as_text(item) for item in value]
    return str(value) if isinstance(value, PathLike) else value


def _name(source: Any, otherwise: str) -> str:
    return str(source) if isinstance(source, str | PathLike) else otherwise
