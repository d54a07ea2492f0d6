"""Run stages on a project. Outputs pass in memory, and are read back from `work/` only where a stage was skipped."""

from contextlib import nullcontext
from functools import cached_property, partial
from pathlib import Path
from typing import Any, get_args, get_type_hints

from er_core.core.labels import MARKS
from er_core.errors import UserError
from er_core.identity.marked_pairs import by_current_ids, with_sheet_marks
from er_core.identity.recogniser import Recogniser
from er_core.match.interface import matcher_named
from er_core.match.rank.ranked_model import RankedModel
from er_core.params import Params
from er_core.pipeline.stage_call import (
    Step,
    announced,
    call_directly,
    drop_unneeded,
    function_of,
    run_stage,
    shipped_prior,
)
from er_core.pipeline.table import HISTORY, INPUTS, PRIOR, STAGES, Stage, leading_to
from er_core.project import gates
from er_core.project.answered_sheets import rescue_review
from er_core.project.audit_store import stored_audit
from er_core.project.backup import restore
from er_core.project.destination import writing_back
from er_core.project.folder import Project
from er_core.project.history import EXPERIMENT, remember
from er_core.project.label_store import stored_labels
from er_core.project.last_good import note_good_run
from er_core.project.ledger_store import current_ledgers, history_for, note_history, save_ledgers
from er_core.project.recognition import recogniser_of, settled_recogniser
from er_core.project.refusal import lift_refusal, standing_refusal
from er_core.project.snapshots import load_input
from er_core.project.user_files import carry_over, note_written
from er_core.publish.exports import write_table
from er_core.runtime import store
from er_core.runtime.digests import code_version, digest, digest_text
from er_core.runtime.files import replace_folder

STAMP = "fingerprint"


class Driver:
    """`values` holds inputs and outputs that are known already. The caller holds the project's lock.

    A `gated` driver checks the tables and the result against the last good run, as an unattended run must.
    """

    def __init__(
        self, project: Project, params: Params, values: dict[str, Any] | None = None, gated: bool = False
    ) -> None:
        self.project, self.params, self.gated = project, params, gated
        self.values = {} if values is None else values

    @cached_property
    def recogniser(self) -> Recogniser:
        return recogniser_of(self.project, self.params)

    def settle(self) -> Recogniser:
        """Make the project ready to store labels, and return the `recogniser` to store them with."""
        self.recogniser = settled_recogniser(self.project, self.params)
        return self.recogniser

    def reach(self, name: str, kept: tuple[str, ...] = ()) -> list[str]:
        """Run this stage and those before it, unless they are up to date, and return the names of those that ran."""
        ran, to_come = [], leading_to(name)
        while to_come:
            stage = to_come.pop(0)
            if not self.is_current(stage):
                self.run(stage)
                ran.append(stage.name)
            drop_unneeded(self.values, to_come, kept)
        return ran

    def reach_in_memory(self, name: str) -> None:
        """As `reach`, but write nothing: the output of a stage that is out of date is only kept in `values`."""
        for stage in leading_to(name):
            if not self.is_current(stage) or any(need in self.values for need in stage.needs if need in STAGES):
                # `values` gets the outputs that were made here, and not those that were only read for them.
                reader = Driver(self.project, self.params, dict(self.values))
                self.values[stage.name] = run_stage(stage, self.params, reader.fetch)

    def run(self, stage: Stage) -> None:
        """Run one stage, and replace its output.

        The fingerprint lies inside the output, so that it stays true when DVC runs the stage or restores another run.
        `results/` has none: people edit and delete those files, so they are always written again.
        """
        # A stage that DVC started outlives a flow that is killed, and the project's lock does not.
        made = (self.project["handed"] / stage.name).exists()
        with self.project.locked("stage"), nullcontext() if made else announced(stage, self.params, self.fetch):
            folder, scratch = self.project[stage.name], self.project["work"]
            if stage.name != "publish":
                replace_folder(folder, partial(self.make, stage), scratch)
                return
            written: list[str] = []
            replace_folder(folder, self._publish, scratch, lambda new: written.extend(carry_over(self.project, new)))
            note_written(self.project, written)

    def make(self, stage: Stage, folder: Path, step: Step = call_directly) -> None:
        """Write a stage's output into this empty folder. One that was made elsewhere is taken over if it is current."""
        fingerprint, handed = self._fingerprint(stage), self.project["handed"] / stage.name
        if _stamp_in(handed) == fingerprint:
            handed.replace(folder)
            return
        if stage.name not in self.values:
            self.values[stage.name] = run_stage(stage, self.params, self.fetch, self.project["cache"], step)
        store.save(self.values[stage.name], folder)
        (folder / STAMP).write_text(fingerprint, encoding="utf-8")

    def is_current(self, stage: Stage, folder: Path | None = None) -> bool:
        """Whether the stage's output, or the one in this folder, was made from what the stage would be given now."""
        return _stamp_in(folder or self.project[stage.name]) == self._fingerprint(stage)

    def fetch(self, name: str) -> Any:
        """An input or a stage's output."""
        if name == HISTORY:
            return history_for(self.project, self.recogniser.ledgers, self.fetch("validate"))
        if name == PRIOR:
            return shipped_prior()
        if name not in self.values:
            self.values[name] = self._input(name) if name in INPUTS else self._load(name)
        return self.values[name]

    def _input(self, name: str) -> Any:
        """The stages get the labels and the audit by today's ids."""
        if name == "labels":
            labels = stored_labels(self.project)
            return by_current_ids(self.recogniser, labels) if len(labels) else labels.drop(MARKS)
        if name == "audit":
            audit = stored_audit(self.project)
            return audit and audit.with_pairs(partial(by_current_ids, self.recogniser))
        return load_input(self.project, self.params, name)

    def _publish(self, folder: Path) -> None:
        """The history is written before the database commits, and that before the results are replaced.

        So an id that anyone has seen is never issued again, and a database that fails leaves all three as they were.
        """
        if not self.gated and (refusal := standing_refusal(self.project)):
            raise UserError(refusal)
        restore(self.project)
        ledgers, saved = current_ledgers(self.project, self.params)
        if not saved:
            save_ledgers(self.project, ledgers)
        self.recogniser = recogniser_of(self.project, self.params, ledgers)
        rescue_review(self.project, self.params)
        write = run_stage(STAGES["publish"], self.params, self.fetch, self.project["cache"])
        published = write(folder, self.project.root.resolve())
        if (review := self.fetch("evaluate").review) is not None:
            write_table(with_sheet_marks(self.recogniser, review), folder / "review.csv")
        if gates.in_experiment():
            (folder / EXPERIMENT).write_text("These are an experiment's results. Its new ids are not kept.\n")
            return
        if self.gated:
            # DVC skips `validate` for tables that it has seen, however long ago.
            gates.gate_tables(self.project, self, self.fetch("validate").schema)
            gates.gate_entities(self.project, self, published.entities)
        with writing_back(self.project, self.params, published):
            remember(self.project, published.entities, self.fetch("tables"))
            note_history(self.project)
        note_good_run(self.project, self)
        lift_refusal(self.project)

    def _load(self, name: str) -> Any:
        if store.holds_none(self.project[name]):
            return None
        declared = get_type_hints(function_of(STAGES[name]))["return"]
        kind = (get_args(declared) or [declared])[0]
        # The class of a matcher's scores is known only once the matcher is.
        scored = [matcher_named(self.params.matcher).Scored] if "matcher" in STAGES[name].params else []
        return store.load(scored[0] if kind is Any else kind, self.project[name], *scored, RankedModel)

    def _fingerprint(self, stage: Stage) -> str:
        settings = [self.params.at(key) for key in stage.params]
        needs = [digest(self.project[n]) if n in INPUTS else _stamp_in(self.project[n]) for n in stage.needs]
        return digest_text(repr((code_version(), stage.name, settings, needs)))


def _stamp_in(folder: Path) -> str | None:
    file = folder / STAMP
    return file.read_text(encoding="utf-8") if file.is_file() else None
