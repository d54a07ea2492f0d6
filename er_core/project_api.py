"""`open_project`: a project folder in Python, to look up records and to see and correct entities."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from er_core.errors import UserError
from er_core.lookup.opened_project import OpenedProject
from er_core.project.folder import Project

if TYPE_CHECKING:
    from er_core.core.decisions import EntityDecision
    from er_core.label.entities.change import Change
    from er_core.label.entities.entity import Entity
    from er_core.label.entities.project_entities import ProjectEntities


def open_project(folder: str | os.PathLike[str]) -> "EditableProject":
    """Open a project. A folder that `Result.save` wrote will do for lookups."""
    project = EditableProject(path := Path(folder).expanduser().absolute())
    try:
        project.finder()
    except UserError:
        if not Project(path).exists():  # otherwise its entities can still be corrected, and a lookup says what is wrong
            raise
    return project


class EditableProject(OpenedProject):
    """Each method does what the command of its name does. What only these need is imported on first use."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._folder = folder

    def show(self, id: object) -> "Entity":
        """The entity of a record: its records, its golden record and why they are together."""
        return self._entities.editor.show(id)

    def merge(self, *ids: object, by: str | None = None) -> "Change":
        """Make the entities of these records one. `by` is who decided: by default, your login name."""
        from er_core.label.entities.intents import merge_intent

        return self._entities.decide(merge_intent, ids, by)

    def split(self, *ids: object, by: str | None = None) -> "Change":
        """Take these records out of their entity, together."""
        from er_core.label.entities.intents import split_intent

        return self._entities.decide(split_intent, ids, by)

    def undo(self, number: int | None = None) -> "Change":
        """Take back the merge or split with this number or, by default, the last."""
        return self._entities.undo(number)

    @property
    def decisions(self) -> list["EntityDecision"]:
        """The merges and splits, oldest first."""
        return list(self._entities.editor.decisions)

    @cached_property
    def _entities(self) -> "ProjectEntities":
        from er_core.label.entities.project_entities import ProjectEntities

        return ProjectEntities(Project(self._folder))
