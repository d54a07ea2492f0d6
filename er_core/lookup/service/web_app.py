"""The lookup service's routes, its token and its limits."""

import os
from contextlib import suppress
from dataclasses import dataclass
from hmac import compare_digest
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware

from er_core.errors import UserError, escaped
from er_core.lookup.finder import Finder
from er_core.lookup.matches import Match
from er_core.lookup.opened_project import OpenedProject, look_up
from er_core.lookup.service.reconciliation import MOST_RECORDS, reconciliation_routes

TOKEN, FOLDER = "ER_LOOKUP_TOKEN", "ER_LOOKUP_PROJECT"
HEALTH, RECONCILE = "/health", "/reconcile"
MOST_BYTES = 1_000_000

Record = dict[str, str | int | float | bool | None]
Limit = Annotated[int, Query(ge=1, le=100, description="The most matches for one record.")]
Least = Annotated[float | None, Query(ge=0, le=1, description="By default, the project's threshold.")]


@dataclass(frozen=True)
class Answer:
    """The entities that a record matches, the likeliest first."""

    matches: list[Match]


def from_environment() -> FastAPI:
    """The app, for a process that `er serve` starts."""
    return lookup_app(Path(os.environ[FOLDER]), os.environ[TOKEN])


def lookup_app(folder: Path, token: str) -> FastAPI:
    """It answers 503 for as long as the project has no result that records can be looked up in."""
    project = OpenedProject(folder)
    with suppress(UserError):
        project.finder()

    def published() -> Finder:
        try:
            return project.finder()
        except UserError as error:
            raise HTTPException(503, str(error)) from None

    def check(given: str) -> None:
        if not compare_digest(given.encode(errors="replace"), token.encode()):
            raise HTTPException(401, "That is not this service's token.", {"WWW-Authenticate": "Bearer"})

    async def token_in_header(bearer: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> None:
        check(bearer.credentials)

    async def token_in_path(token: str) -> None:
        check(token)

    # The pages of documentation would load scripts from the internet, and a trace would carry the token.
    app = FastAPI(
        title="er lookup",
        version="1",
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={UserError: _mistake, RequestValidationError: _mistake},
    )
    guarded = APIRouter(dependencies=[Depends(token_in_header)])

    @app.get(HEALTH)
    def health() -> dict[str, str]:
        """Whether there is a result to look records up in. It needs no token."""
        try:
            project.finder()
        except UserError:
            raise HTTPException(503, "The project has no result to look records up in.") from None
        return {"status": "ok"}

    @guarded.post("/lookup")
    def lookup(record: Record, limit: Limit = 10, min_probability: Least = None) -> Answer:
        """Look up one record, which may have any of the project's columns."""
        return Answer(*look_up(published(), [record], limit, min_probability))

    @guarded.post("/lookups")
    def lookups(
        records: Annotated[list[Record], Body(max_length=MOST_RECORDS)],
        limit: Limit = 10,
        min_probability: Least = None,
    ) -> list[Answer]:
        """Look up several records, all in the same result."""
        return list(map(Answer, look_up(published(), records, limit, min_probability)))

    app.include_router(guarded)
    routes = reconciliation_routes(folder.name, published)
    app.include_router(routes, prefix=f"{RECONCILE}/{{token}}", dependencies=[Depends(token_in_path)])
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MOST_BYTES)
    # The Reconciliation API requires this. A page can still read nothing without the token.
    app.add_middleware(CORSMiddleware, allow_origins=["*"], allow_methods=["GET", "POST"])
    return app


async def _mistake(request: Request, error: Exception) -> JSONResponse:
    """One message. FastAPI's own would repeat the input, which need not be valid JSON or Unicode."""
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        error = UserError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}. /openapi.json describes each request.")
    return JSONResponse({"detail": escaped(str(error))}, 422)
