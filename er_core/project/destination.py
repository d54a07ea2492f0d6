"""The database that a project writes its results to, and the token by which it knows its own tables there."""

import re
import secrets
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from er_core.errors import UserError
from er_core.params import Params
from er_core.pipeline.stages.publishing import DATABASE_TABLES, Published
from er_core.project.folder import Project
from er_core.runtime.files import write_file

if TYPE_CHECKING:
    from er_core.publish.write_back import Destination


def check_database(project: Project, params: Params) -> None:
    """Refuse, before any long work, a database that is out of reach or has others' tables under our names."""
    if params.export.database:
        from er_core.publish.write_back import check_destination

        check_destination(_destination(project, params), DATABASE_TABLES)


def writing_back(project: Project, params: Params, published: Published) -> AbstractContextManager[None]:
    """Write to the project's database, if it has one, and commit when the block ends."""
    if not params.export.database:
        return nullcontext()
    from er_core.publish.write_back import written_back

    destination = _destination(project, params)
    write_file(project["owner"], destination.owner + "\n")
    return written_back(destination, published.for_database, DATABASE_TABLES)


def _destination(project: Project, params: Params) -> "Destination":
    from er_core.publish.write_back import Destination

    export, file = params.export, project["owner"]
    project.check_outside(place := project.locate(str(export.database)))
    owner = file.read_text(encoding="utf-8-sig", errors="replace").strip() if file.exists() else secrets.token_hex(8)
    if not re.fullmatch("[0-9a-f]{16}", owner):
        raise UserError(f"{file} is damaged. Restore it from git, or delete it.")
    return Destination(str(place), owner, export.database_schema, export.database_prefix)
