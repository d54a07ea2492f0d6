"""What the checks found: a refusal, so that no other command publishes what was refused, and warnings."""

import json
import shlex
from collections.abc import Sequence
from typing import NoReturn

from er_core.errors import UserError
from er_core.project.folder import Project
from er_core.runtime.digests import digest
from er_core.runtime.files import write_file


def refuse(
    project: Project, heading: str, failures: Sequence[str], remedy: str, inputs: Sequence[str] = ("tables",)
) -> NoReturn:
    """The refusal stands until one of the project's `inputs` changes, or a run passes."""
    lines = "".join(f"\n  {failure}" for failure in failures)
    message = f"{heading}, so the results stay as they were:{lines}\n{remedy}"
    _note(project, "refusal", message, inputs)
    raise UserError(message)


def or_accept(project: Project, remedy: str) -> str:
    return f"{remedy} or, if this was meant, run: er accept {shlex.quote(str(project.root.resolve()))}"


def standing_refusal(project: Project) -> str | None:
    """Why a gate refused what the project now holds, if one did."""
    return _standing(project, "refusal")


def lift_refusal(project: Project) -> None:
    project["refusal"].unlink(missing_ok=True)


def note_warnings(project: Project, warnings: Sequence[str]) -> None:
    _note(project, "warnings", "\n".join(warnings), ("tables", "expectations"))


def standing_warnings(project: Project) -> str | None:
    """The expectations that the project's present tables miss, and that only warn. Each has a line."""
    return _standing(project, "warnings") or None


def _note(project: Project, name: str, message: str, inputs: Sequence[str]) -> None:
    write_file(project[name], json.dumps({"message": message} | {each: digest(project[each]) for each in inputs}))


def _standing(project: Project, name: str) -> str | None:
    if not project[name].exists():
        return None
    note = json.loads(project[name].read_bytes())
    message = note.pop("message")
    return message if all(digest(project[each]) == version for each, version in note.items()) else None
