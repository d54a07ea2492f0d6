"""A project's entities. A decision is on disk before it is reported."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial

from er_core.core.arrays import Ints
from er_core.errors import UserError
from er_core.evaluate.entity_index import EntityIndex
from er_core.label.entities.change import Change
from er_core.label.entities.editor import NEEDS, Editor
from er_core.label.entities.intents import Intent
from er_core.project.driver import Driver
from er_core.project.folder import Project
from er_core.project.history import versions
from er_core.project.label_store import add_labels, remove_decision, stored_labels
from er_core.project.settings import open_settings

IntentOf = Callable[[EntityIndex, Ints], Intent]


class ProjectEntities:
    """With `publish`, each decision updates the results. Without, it changes only the `editor`, which is quicker."""

    def __init__(self, project: Project, publish: bool = True) -> None:
        project.check_exists()
        self.project, self._publish = project, publish
        self._editor: Editor | None = None
        self._stored, self._loaded = stored_labels(project), versions(project)

    @property
    def editor(self) -> Editor:
        """The entities with every stored label, whoever stored it, and no older than the published result."""
        same = self._stored.equals(stored_labels(self.project)) and self._loaded == versions(self.project)
        if self._editor is None or not same:
            return self._load("resolve")
        return self._editor

    def decide(self, intent_of: IntentOf, ids: Sequence[object], by: str | None = None) -> Change:
        with self.project.locked():
            before = self.editor
            intent = intent_of(before.index, before.rows(ids))
            after, labels = before.decide(intent, by)
            after = self._store(partial(add_labels, self.project, self._recogniser, labels), before, after)
            return before.change_by(intent, after)

    def undo(self, number: int | None = None) -> Change:
        """Take back the decision with this number or, by default, the last."""
        with self.project.locked():
            before = self.editor
            decision = before.decision(number)
            after = None if self._publish else before.with_labels(before.labels_without(decision))
            after = self._store(partial(remove_decision, self.project, decision), before, after)
            return before.change_without(decision, after)

    def _store(self, write: Callable[[], object], before: Editor, after: Editor | None) -> Editor:
        """Change the stored labels, and return the entities. `after` has them, unless the matcher must learn again."""
        with self.project.locked("labels"):
            others_wrote = not self._stored.equals(stored_labels(self.project))
            self._editor = None
            write()
            self._stored = stored_labels(self.project)
        if after and not (self._publish or others_wrote) and after.taught == before.taught:
            self._editor = after
            return after
        try:
            return self._load("publish" if self._publish else "resolve")
        except UserError as error:
            saved = f"That is saved in {self.project['labels']}"
            raise UserError(f"{saved}, but the results were not updated. {error}") from None

    def _load(self, stage: str) -> Editor:
        driver, writable = Driver(self.project, open_settings(self.project).params), self.project.is_writable()
        with self.project.locked() if writable else nullcontext():
            if writable:
                self._recogniser = driver.settle()
            self._editor, self._stored = None, stored_labels(self.project)
            (partial(driver.reach, kept=NEEDS) if writable else driver.reach_in_memory)(stage)
            self._editor, self._loaded = Editor.of(driver), versions(self.project)
            return self._editor
