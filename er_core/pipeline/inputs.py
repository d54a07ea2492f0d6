"""The truth, the sources and the saved model, checked against the tables before any stage runs."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from er_core.core.labels import all_ids
from er_core.core.record_names import OF_PAIRS, OF_RECORDS, unqualified
from er_core.core.records import Schema, Table
from er_core.errors import UserError
from er_core.match.interface import matcher_named
from er_core.match.rank.ranked_model import RankedModel, unranked
from er_core.pipeline.sources import load_source
from er_core.prepare.column_options import TYPES
from er_core.read.tasks import Task
from er_core.runtime import store


def checked_truth(truth: pl.DataFrame, tables: Sequence[Table], where: str) -> pl.DataFrame:
    """Refuse a truth that is for other tables. It may name some unknown ids, but not only unknown ones."""
    beside = OF_RECORDS if "entity" in truth.columns else OF_PAIRS
    if tables[0].short_name:
        if len(truth) and not all(truth[column].is_in(all_ids(tables).implode()).any() for column in beside):
            names = ", ".join(table.short_name for table in tables)
            raise UserError(
                f"{where} names no record of the tables. Give it the columns table, id and entity, where a table is "
                f"one of {names}, and check `--id`."
            )
        return truth.drop(beside.values(), strict=False)
    truth = unqualified(truth, beside).drop(beside.values(), strict=False)
    if len(tables) == 2 and "entity" in truth.columns:
        raise UserError(f"{where} gives the entities of one table. The truth for linking has left_id,right_id.")
    if "entity" in truth.columns and truth["id"].is_duplicated().any():
        raise UserError(f"{where} gives the entities of several tables. Give those tables, or a truth for this one.")
    columns = {"id": tables[0]} if "entity" in truth.columns else {"left_id": tables[0], "right_id": tables[-1]}
    for column, table in columns.items():
        if len(truth) and not truth[column].is_in(table.ids.implode()).any():
            raise UserError(f"{where}: no {column} is an id of {table.name}. Check the file, and `--id`.")
    return truth


def load_sources(folders: Sequence[Path]) -> tuple[Task, ...]:
    return tuple(map(load_source, folders))


def load_model(folder: Path, matcher: str) -> Any:
    """The model in this folder, or in the results of the project in it."""
    if not folder.is_dir():
        raise UserError(f"{folder}: there is no such folder. A saved model is a project's results/model.")
    saved, kind = _saved_in(folder), matcher_named(matcher).Model
    if (saved / store.INDEX).exists() and (maker := matcher_of(folder)) != matcher:
        raise UserError(f"{folder} holds a model of {maker}, and the matcher is {matcher}. Choose {maker}.")
    model: Any = store.load(RankedModel if any(saved.glob("ranking.*")) else kind, saved, kind)
    try:
        _check_schema(model.schema)
        matcher_named(matcher).check(unranked(model))
    except (ValueError, TypeError, AttributeError, IndexError) as error:
        raise UserError(
            f"The model in {folder} cannot be used: {error}. Copy it again, or run its project again to make it anew."
        ) from None
    return model


def _check_schema(schema: Schema) -> None:
    fields = schema.fields
    types = {f"{field.kind}:{field.style}".removesuffix(":") for field in fields}
    texts = [text for field in fields for names in field.columns for text in (field.name, *names)]
    texts += [term for group in schema.synonyms for term in group]
    widths = [{len(schema.names)}] if schema.names else [{2}] if schema.swapped else [{1}, {2}]
    if (
        {len(field.columns) for field in fields} not in widths
        or len({field.name for field in fields}) < len(fields)
        or not all(isinstance(group, tuple) and group for group in schema.synonyms)
        or not types <= set(TYPES)
        or not all(isinstance(text, str) for text in texts)
    ):
        raise ValueError("its list of columns is damaged")


def matcher_of(model: Any) -> str:
    """The name of the matcher that made this model, or the one in this folder. Only `dtal`'s has `weights`."""
    if isinstance(model, str | PathLike):
        return "dtal" if any(_saved_in(Path(model)).glob("*weights.safetensors")) else "similarity"
    return "dtal" if hasattr(unranked(model), "weights") else "similarity"


def _saved_in(folder: Path) -> Path:
    published = folder / "results" / "model"
    return published if published.is_dir() else folder
