"""The Reconciliation Service API 0.2 of the W3C's Entity Reconciliation Community Group, which OpenRefine speaks.

A *property* is one of the project's columns. The data extension service gives the values of golden records.
"""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar
from urllib.parse import quote

from fastapi import APIRouter, Form, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from er_core.errors import UserError
from er_core.lookup.finder import Finder
from er_core.lookup.matches import Match
from er_core.lookup.opened_project import look_up

MOST_RECORDS = 1000
_TYPE = {"id": "entity", "name": "Entity"}
_BATCH = 50  # queries that a client is asked to send at once
_MOST_FIELDS = 8  # in which a query's text is tried
_IN_A_NAME = 3  # of a golden record's values; the rest describe it

T = TypeVar("T")


class Entity(BaseModel):
    id: str
    name: str | None = None


Value = str | int | float | bool | Entity


class Property(BaseModel):
    pid: str
    v: Value | list[Value]


class Query(BaseModel):
    query: str | None = None
    limit: int = Field(5, ge=1)
    properties: list[Property] = []


class Extension(BaseModel):
    ids: list[str] = Field(max_length=MOST_RECORDS)
    properties: list[Entity]


_QUERIES, _EXTENSION = TypeAdapter(dict[str, Query]), TypeAdapter(Extension)


def reconciliation_routes(name: str, published: Callable[[], Finder]) -> APIRouter:
    """The routes under the service's endpoint, for the project of this name."""
    routes = APIRouter(tags=["Reconciliation Service API 0.2"])

    @routes.get("")
    def reconcile(request: Request, queries: str | None = None, extend: str | None = None) -> dict[str, Any]:
        """The manifest, or the answer to a batch of `queries` or to an `extend` query."""
        if queries is not None:
            return _reconciled(published(), _parsed(_QUERIES, queries))
        if extend is not None:
            return _extended(published(), _parsed(_EXTENSION, extend))
        return _manifest(name, str(request.url.replace(query="")))

    @routes.post("")
    def reconcile_form(
        request: Request, queries: Annotated[str | None, Form()] = None, extend: Annotated[str | None, Form()] = None
    ) -> dict[str, Any]:
        """The same, from a form."""
        return reconcile(request, queries, extend)

    @routes.get("/properties")
    def suggest_properties(prefix: str = "", cursor: int = 0) -> dict[str, Any]:
        """The columns whose names hold this text."""
        fit = published().fit
        names = sorted(own for own in {*fit.exact.used, *fit.entities.golden} if prefix.casefold() in own.casefold())
        return {"result": [_property(own) for own in names[cursor:]]}

    @routes.get("/proposals")
    def propose_properties(limit: int | None = None) -> dict[str, Any]:
        """The columns of a golden record."""
        return {"type": _TYPE["id"], "properties": list(map(_property, published().fit.entities.golden))[:limit]}

    return routes


def _manifest(name: str, endpoint: str) -> dict[str, Any]:
    return {
        "versions": ["0.2"],
        "name": f"er: {name}",
        "identifierSpace": f"urn:er:{quote(name)}:entity:",
        "schemaSpace": "https://schema.org/Thing",
        "defaultTypes": [_TYPE],
        "batchSize": _BATCH,
        "suggest": {"property": {"service_url": endpoint, "service_path": "/properties"}},
        "extend": {"propose_properties": {"service_url": endpoint, "service_path": "/proposals"}},
    }


def _parsed(kind: TypeAdapter[T], text: str) -> T:
    try:
        return kind.validate_json(text)
    except ValidationError as error:
        raise RequestValidationError([each | {"loc": ("query", *each["loc"])} for each in error.errors()]) from None


def _reconciled(finder: Finder, queries: Mapping[str, Query]) -> dict[str, Any]:
    """A query does not say which column its text is for. So it is tried in each, and the likeliest answer is taken."""
    if len(queries) > MOST_RECORDS:
        raise HTTPException(413, f"A batch may have at most {MOST_RECORDS:,} queries.")
    tries = [(key, record) for key, query in queries.items() for record in _as_records(finder, query)]
    answers = look_up(finder, [record for _, record in tries], 100, 0)
    best: dict[str, list[Match]] = {key: [] for key in queries}
    for (key, _), matches in zip(tries, answers, strict=True):
        if matches and (not best[key] or matches[0].probability > best[key][0].probability):
            best[key] = matches
    return {key: {"result": _candidates(finder, best[key])[: query.limit]} for key, query in queries.items()}


def _as_records(finder: Finder, query: Query) -> list[dict[str, Any]]:
    given = {each.pid: _plain(each.v) for each in query.properties}
    if not given and query.query is None:
        raise UserError("Each query needs a `query` or `properties`.")
    free = [
        field
        for field in finder.fit.model.schema.fields
        if not any(name in given for names in field.columns for name in names)
    ]
    tried = sorted(free, key=lambda field: (not field.shared, field.kind != "text"))[
        : _MOST_FIELDS if query.query is not None else 0
    ]
    return [given | {next(filter(None, field.columns))[0]: query.query} for field in tried] or [given]


def _plain(value: Value | list[Value]) -> Any:
    if isinstance(value, list):
        return list(map(_plain, value))
    return value.name or value.id if isinstance(value, Entity) else value


def _candidates(finder: Finder, matches: list[Match]) -> list[dict[str, Any]]:
    """A client accepts a `match` without asking anyone, so there is none where two entities are likely."""
    likely = [match for match in matches if match.probability > finder.fit.threshold]
    found = []
    for match in matches:
        values = [value for value in match.golden.values() if value]
        found.append(
            {
                "id": str(match.entity),
                "name": " ".join(values[:_IN_A_NAME]) or match.id,
                "description": " · ".join(values[_IN_A_NAME:]),
                "type": [_TYPE],
                "score": round(100 * match.probability, 2),
                "match": likely == [match],
                "features": [{"id": r.field, "value": r.weight} for r in match.reasons if r.weight is not None],
            }
        )
    return found


def _extended(finder: Finder, extension: Extension) -> dict[str, Any]:
    entities, names, rows = finder.fit.entities, [each.id for each in extension.properties], {}
    if unknown := [name for name in names if name not in entities.golden]:
        raise UserError(f"A golden record has no {unknown[0]!r}. Choose from: {', '.join(entities.golden)}.")
    for given in extension.ids:
        entity = entities.numbered(int(given)) if given.isdecimal() and len(given) < 19 else None
        golden = {} if entity is None else entities.golden_record(entity)
        rows[given] = {name: [{"str": golden[name]}] if golden.get(name) else [] for name in dict.fromkeys(names)}
    return {"meta": list(map(_property, names)), "rows": rows}


def _property(name: str) -> dict[str, str]:
    return {"id": name, "name": name}
