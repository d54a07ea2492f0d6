"""`Result`, which `link` and `dedupe` return."""

from collections.abc import Mapping
from functools import cached_property
from html import escape
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from er_core.core.decisions import EntityDecision
from er_core.core.labels import checked_labels, for_files
from er_core.core.pairs import IDS
from er_core.core.record_names import OF_RECORDS, by_table, qualified
from er_core.core.records import Records
from er_core.core.truth import rows_named
from er_core.errors import UserError
from er_core.evaluate.audit import Estimate
from er_core.evaluate.audit.stored_audit import ORIGIN as AUDITED
from er_core.evaluate.explanation import Explanation
from er_core.evaluate.report import RunFacts, render
from er_core.evaluate.stopping import Progress
from er_core.label.active_learner import ActiveLearner
from er_core.label.callback import Callback, CallbackSession
from er_core.label.entities.change import Change
from er_core.label.entities.editor import Editor
from er_core.label.entities.entity import Entity
from er_core.label.entities.intents import Intent, merge_intent, split_intent
from er_core.params import check_params
from er_core.pipeline.inspection import draw_audit, explain_pair
from er_core.pipeline.memory import InMemory
from er_core.pipeline.stage_call import run_stage
from er_core.pipeline.stages.deciding import outcome_of
from er_core.pipeline.stages.publishing import DATABASE_TABLES, entities_table, for_database, golden_options
from er_core.pipeline.table import STAGES
from er_core.prepare.originals import Originals
from er_core.publish.entities import Entities, name_entities
from er_core.publish.exports import questions_sheet
from er_core.publish.golden.golden_table import Golden, golden
from er_core.publish.output_tables import output_tables
from er_core.read import Source, read_frame
from er_core.read.label_files import EXACT_IDS
from er_core.read.typed import as_frame, library_of
from er_core.runtime import store

_NO_PROJECT = "0" * 16  # the owner of the tables that Python writes, which no project replaces


class Result:
    """The links or clusters, with methods to label, audit, explain and save them.

    Frames have the columns of the result files, with ids as text. They are pandas or Arrow if the first table was, and
    otherwise polars. A result never changes: `label`, `audit`, `merge`, `split` and `undo` return a new one.
    `progress` says what the answers of the last `label` changed, and `change` what the last of the other three did.
    """

    def __init__(self, run: InMemory, sources: Mapping[str, Source], progress: Progress | None = None) -> None:
        self._run, self._sources, self.progress = run.complete(), sources, progress
        self.metrics: dict[str, Any] = run.fetch("evaluate").published_metrics
        self.model = run.fetch("rank").model
        self.change: Change | None = None

    def __repr__(self) -> str:
        return f"Result({', '.join(f'{name}={value}' for name, value in self.metrics.items())})"

    def _repr_html_(self) -> str:
        """The report for a notebook, in an iframe so that the two style sheets do not mix."""
        return f'<iframe sandbox srcdoc="{escape(self.report())}" style="width:100%;height:36rem;border:0"></iframe>'

    @cached_property
    def links(self) -> Any:
        """The linked pairs of two tables. None for any other task."""
        return self._in_callers_format(self._run.fetch("resolve").frame) if self._records.linking else None

    @cached_property
    def clusters(self) -> Any:
        """The cluster and `confidence` of each record, with its table if there are several. None if two are linked."""
        frame, records = self._run.fetch("resolve").frame, self._records
        if records.linking:
            return None
        confidence = records.rows.select("id", confidence=self._run.fetch("evaluate").confidence)
        frame = frame.join(confidence, on="id", maintain_order="left")
        return self._in_callers_format(by_table(frame, OF_RECORDS) if records.schema.names else frame)

    @cached_property
    def entities(self) -> Any:
        """`table`, `id`, `entity` and `confidence` for each record."""
        names, confidence = list(self._run.params.tables), self._run.fetch("evaluate").confidence
        return self._in_callers_format(entities_table(self._records, self._entities, names, confidence=confidence))

    @cached_property
    def labels(self) -> Any:
        """Every label used, in the form that `labels=` takes."""
        return self._in_callers_format(for_files(self._records, self._run.fetch("learn").labels))

    @cached_property
    def baselines(self) -> Any:
        return self._in_callers_format(self._run.fetch("evaluate").baselines)

    @cached_property
    def review(self) -> Any:
        """The uncertain pairs to review under a `precision=` target, with their values."""
        band = self._run.fetch("evaluate").review
        return None if band is None else self._in_callers_format(band.drop(EXACT_IDS))

    @property
    def estimate(self) -> Estimate | None:
        """Precision, recall and the matches lost in blocking. None until `audit` has enough answers."""
        finding = self._run.fetch("evaluate").audit
        return finding and finding.estimate

    @cached_property
    def tables(self) -> dict[str, Any]:
        """Your tables by name, then `joined` and `lookup` for linked ones, `golden` and `lineage`.

        The columns of a frame that you gave keep their types.
        """
        from er_core.publish.frame_types import given_columns, with_types

        entity, options = pl.Series(self._entities.ids), golden_options(self._run.params)
        sources = [self._sources[name] for name in options.tables]
        given = given_columns(sources)
        best = golden(self._originals, entity, options, given.keys())
        tables = output_tables(outcome_of(self._run.fetch), self._originals, options.tables, entity, best)
        found = {}
        for (name, table), source in zip_longest(tables.items(), sources):
            own = _with_column(source, table.frame.to_series(-1))
            found[name] = with_types(table, self._in_callers_format(table.frame), given) if own is None else own
        return found

    @property
    def column_groups(self) -> list[list[str]]:
        """The columns that a golden record takes from one record, in the form of `export={"groups": ...}`."""
        return self._golden.groups

    @cached_property
    def suspects(self) -> Any:
        """The labels, likeliest mistakes first. `doubt` is the probability of a mistake, given the other labels."""
        answers, learner = self._run.fetch("learn").answers.taught, ActiveLearner(self._run)
        learner.teach(answers)
        order = np.argsort(-(doubt := learner.doubts()), kind="stable")
        sheet = questions_sheet(self._originals, answers.pairs[order])
        sheet = sheet.with_columns(label=pl.Series(answers.label[order], dtype=pl.Int8).replace(-1, None))
        return self._in_callers_format(
            sheet.drop(EXACT_IDS).insert_column(
                sheet.get_column_index("label") + 1, pl.Series("doubt", doubt[order].round(4))
            )
        )

    def label(self, labeller: Callback, count: int | None = None, *, pairs: Source | None = None) -> "Result":
        """Ask `labeller(left, right)` about `count` pairs or, by default, until more labels stop helping.

        The active learner chooses the pairs, unless `pairs` gives their ids, as `review` and `suspects` do. An
        interrupt or `StopIteration` ends the questions, and keeps the answers.
        """
        session, progress = CallbackSession(self._run, labeller), None
        if pairs is None:
            progress = session.teach(count)
        else:
            ids = _ids_in(pairs, bool(self._records.schema.names)).unique(maintain_order=True).with_columns(label=None)
            wanted = checked_labels(ids, self._run.fetch("tables"), "pairs")
            session.ask(rows_named(self._run.fetch("validate"), wanted)[0][:count])
        return Result(self._run.with_inputs(labels=session.labels), self._sources, progress)

    def audit(self, labeller: Callback, count: int = 100) -> "Result":
        """Ask `labeller` about a random sample. The new result has the answers, and the `estimate` for this one."""
        audit, session = draw_audit(self._run, count), CallbackSession(self._run, labeller)
        session.ask(rows_named(self._run.fetch("validate"), audit.questions)[0], AUDITED)
        return Result(self._run.with_inputs(labels=session.labels, audit=audit), self._sources)

    def explain(self, left_id: object, right_id: object) -> Explanation:
        """Why two records were matched, or were not. It prints as `er explain` does."""
        return explain_pair(self._run, str(left_id), str(right_id))

    def show(self, id: object) -> Entity:
        """The entity of a record: its records, its golden record and why they are together."""
        return self._editor.show(id)

    def merge(self, *ids: object, by: str | None = None) -> "Result":
        """Make the entities of these records one. `by` is who decided: by default, your login name."""
        return self._decided(merge_intent(self._editor.index, self._editor.rows(ids)), by)

    def split(self, *ids: object, by: str | None = None) -> "Result":
        """Take these records out of their entity, together."""
        return self._decided(split_intent(self._editor.index, self._editor.rows(ids)), by)

    def undo(self, number: int | None = None) -> "Result":
        """Take back the merge or split with this number or, by default, the last."""
        decision = self._editor.decision(number)
        result = Result(self._run.with_inputs(labels=self._editor.labels_without(decision)), self._sources)
        result.change = self._editor.change_without(decision, result._editor)
        return result

    @property
    def decisions(self) -> list[EntityDecision]:
        """The merges and splits, oldest first."""
        return list(self._editor.decisions)

    def report(self) -> str:
        """The text of report.html."""
        params = self._run.params
        return render(self._run.fetch("evaluate"), self._entities.ids, RunFacts(params.matcher, params.model))

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the files of a project's results/ into a new or empty folder, and to `export`'s database."""
        if _in_use(path := Path(folder)):
            raise UserError(f"{folder} is in use. Name a new or empty folder.")
        path.mkdir(parents=True, exist_ok=True)
        run_stage(STAGES["publish"], self._run.params, self._run.fetch)(path, None)
        if self._run.params.export.database:
            self.write_back()

    def write_back(self, database: str | PathLike[str] | None = None) -> None:
        """Write the entities and the golden table to an SQLite file or `env:NAME`: by default, `export`'s database."""
        from er_core.publish.write_back import Destination, written_back

        params, export = self._run.params, self._run.params.export
        if database is not None:
            settings = params.model_dump() | {"export": export.model_dump() | {"database": str(database)}}
            export = check_params(settings, "the options", {"export.database": "database"}).export
        if not export.database:
            raise UserError("Name a database: an SQLite file, or env:NAME for the URL in that variable.")
        destination = Destination(export.database, _NO_PROJECT, export.database_schema, export.database_prefix)
        tables = for_database(self._originals.records, self._entities, list(params.tables), self._golden)
        with written_back(destination, tables, DATABASE_TABLES):
            pass

    def save_model(self, folder: str | PathLike[str]) -> None:
        """Save the model for `model=` or `--model`, into a new or empty folder or over an earlier saved model."""
        if _in_use(path := Path(folder)) and not store.is_sealed(path):
            raise UserError(f"{folder} is in use, and not by a model. Name a new or empty folder.")
        store.save(self.model, path, sealed=True)

    def _decided(self, intent: Intent, by: str | None) -> "Result":
        result = Result(
            self._run.with_inputs(labels=self._editor.decide(intent, by)[0].values["labels"]), self._sources
        )
        result.change = self._editor.change_by(intent, result._editor)
        return result

    @cached_property
    def _editor(self) -> Editor:
        return Editor.of(self._run)

    @property
    def _records(self) -> Records:
        return self._run.fetch("validate")

    @cached_property
    def _originals(self) -> Originals:
        return Originals(self._run.fetch("validate"), self._run.fetch("tables"))

    @cached_property
    def _entities(self) -> Entities:
        return name_entities(self._run.fetch("validate"), self._run.fetch("resolve").frame, None)

    @cached_property
    def _golden(self) -> Golden:
        return golden(self._originals, pl.Series(self._entities.ids), golden_options(self._run.params))

    def _in_callers_format(self, frame: pl.DataFrame | None) -> Any:
        library = library_of(next(iter(self._sources.values())))
        if frame is None or library not in ("pandas", "pyarrow"):
            return frame
        return frame.to_pandas() if library == "pandas" else frame.to_arrow()


def _in_use(path: Path) -> bool:
    return path.exists() and (not path.is_dir() or any(path.iterdir()))


def _ids_in(source: Source, several: bool) -> pl.DataFrame:
    frame = read_frame(source)
    if not set(IDS) <= set(frame.columns):
        raise UserError(f"`pairs` needs the columns {' and '.join(IDS)}, but has: {', '.join(frame.columns)}.")
    return (qualified(frame) if several else frame).select(IDS)


def _with_column(source: Any, column: pl.Series) -> Any:
    """The user's frame with one more column. None for a path, or for a frame whose empty rows were dropped."""
    source = as_frame(source)
    if getattr(source, "shape", (None,))[0] != len(column):
        return None
    match library_of(source):
        case "pandas":
            return source.assign(**{column.name: column.to_numpy()})
        case "pyarrow":
            return source.append_column(column.name, column.to_arrow())
    return source.with_columns(column)
