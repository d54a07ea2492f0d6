"""A gate's refusal. It is kept on disk, so that no other command publishes the refused tables."""

import json
import shlex
from collections.abc import Sequence
from typing import NoReturn

from er_core.errors import UserError
from er_core.project.folder import Project
from er_core.runtime.digests import digest
from er_core.runtime.files import write_file


def refuse(project: Project, heading: str, failures: Sequence[str], remedy: str | None = None) -> NoReturn:
    lines = "".join(f"\n  {failure}" for failure in failures)
    message = f"{heading}, so the results stay as they were:{lines}\n{remedy or _remedy(project)}"
    write_file(project["refusal"], json.dumps({"tables": digest(project["tables"]), "message": message}))
    raise UserError(message)


def standing_refusal(project: Project) -> str | None:
    """Why a gate refused the tables that the project now holds, if one did."""
    if not project["refusal"].exists():
        return None
    refusal = json.loads(project["refusal"].read_bytes())
    return refusal["message"] if refusal["tables"] == digest(project["tables"]) else None


def lift_refusal(project: Project) -> None:
    project["refusal"].unlink(missing_ok=True)


def _remedy(project: Project) -> str:
    return f"Correct the tables or, if this was meant, run: er accept {shlex.quote(str(project.root.resolve()))}"
