"""Link or deduplicate in memory, with no project folder. These run the same stages as the commands."""

import logging
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from er_core.core.cardinality import Cardinality
from er_core.core.labels import checked_labels
from er_core.core.records import Goal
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
from er_core.read.table_names import check_names, name_of_file, plain_names, with_names
from er_core.result import Result

log = logging.getLogger(__name__)

Ids = str | Sequence[str | None] | Mapping[str, str] | None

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
    left: Source | Mapping[str, Source],
    right: Source | None = None,
    *more: Source,
    id: Ids = None,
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
    """Find the records of two or more tables that refer to the same entity. Each should have few duplicates.

    Tables, `labels` and `truth` are paths, or polars, pandas or Arrow tables. The tables may also come as one dict, by
    name. Without that, three or more are named by their files' stems, and a frame is `table1`, `table2` and so on.
    `id` names the id column: one name for all the tables, a name for each in order, or a dict by table.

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
    sources, tables = _named([left, *([] if right is None else [right]), *more], id, "link")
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
    return _run(sources, labels, truth, labeller, model, synonyms, _merged(named | tables, settings))


def dedupe(
    table: Source | Mapping[str, Source],
    *more: Source,
    id: Ids = None,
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
    """Cluster the records that refer to the same entity, within and across tables. The options are `link`'s."""
    sources, tables = _named([table, *more], id, "dedupe")
    named = _as_settings(
        budget=budget,
        precision=precision,
        ignore=ignore,
        only=only,
        must_agree=must_agree,
        never_differ=never_differ,
        same_if=same_if,
    )
    return _run(sources, labels, truth, labeller, model, synonyms, _merged(named | tables, settings))


def _named(given: list[Any], ids: Ids, goal: Goal) -> tuple[dict[str, Source], dict[str, Any]]:
    """The tables by the names that the settings have for them, and those settings."""
    if len(given) == 1 and isinstance(given[0], Mapping):
        names, given = list(given[0]), list(given[0].values())
    else:
        files = [name_of_file(str(each)) if isinstance(each, str | PathLike) else None for each in given]
        names = [name or f"table{number}" for number, name in enumerate(files, 1)]
    if len(given) < 1 + (goal == "link"):
        raise UserError(f"`{goal}` needs at least {'two tables' if goal == 'link' else 'one table'}. Give more.")
    plain = plain_names(len(given), goal)
    if not plain:
        check_names(names)
    if isinstance(ids, Mapping):
        if unknown := [name for name in ids if name not in (*names, *plain)]:
            raise UserError(f"id: there is no table {unknown[0]!r}. Choose from {', '.join(plain or names)}.")
        ids = [ids.get(name, ids.get(key)) for name, key in zip(names, plain or names, strict=True)]
    each_id = ids if isinstance(ids, tuple | list) else [ids] * len(given)
    if len(each_id) != len(given):
        raise UserError(f"id: {len(each_id)} names were given for {len(given)} tables. Give one, or one for each.")
    tables = {name: {"id": column} for name, column in zip(plain or names, each_id, strict=True)}
    return dict(zip(tables, given, strict=True)), {"tables": tables, "task": None if plain else goal}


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
    tables = with_names((read_table(sources[n], f, f.path) for n, f in params.tables.items()), params.short_names)
    values: dict[str, Any] = {"tables": tables, "model": model}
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
