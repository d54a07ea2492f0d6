"""MLflow's server behind HTTP Basic authentication. Other users of the machine can reach loopback too."""

import os
from base64 import b64encode
from hmac import compare_digest
from typing import Any

from er_core.project.tracking.assistant import without_assistant

VARIABLE = "ER_MLFLOW_LOGIN"
HEALTH = "/health"


def protected_mlflow() -> Any:
    """An ASGI app that passes a request on only if it has the `user:password` in `VARIABLE`."""
    from mlflow.server.fastapi_app import app
    from starlette.responses import PlainTextResponse

    mlflow = without_assistant(app)
    expected = b"Basic " + b64encode(os.environ[VARIABLE].encode())
    refusal = PlainTextResponse(
        "The user name and password are in the project's tracking/password.\n",
        status_code=401,
        headers={"WWW-Authenticate": 'Basic realm="er"'},
    )

    async def checked(scope: dict[str, Any], receive: Any, send: Any) -> None:
        given = dict(scope.get("headers", ())).get(b"authorization", b"")
        allowed = scope["type"] == "lifespan" or scope["path"] == HEALTH or compare_digest(given, expected)
        await (mlflow if allowed else refusal)(scope, receive, send)

    return checked
