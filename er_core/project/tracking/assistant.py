"""Turn off MLflow's assistant, which has no setting for that. It hands runs to a language model, and runs commands."""

from typing import Any

_API = "/mlflow/assistant"
# Its panel opens by itself at each address that a browser has not seen, and `er ui` takes a new port each time.
_KEEP_CLOSED = b'<script>localStorage.setItem("mlflow.assistant.fab.autoOpenedOnFirstLoad_v1", "true")</script>'


def without_assistant(app: Any) -> Any:
    """MLflow's ASGI app, less the assistant."""
    from starlette.responses import PlainTextResponse

    absent = PlainTextResponse("er turns MLflow's assistant off.\n", status_code=404)

    async def answer(scope: dict[str, Any], receive: Any, send: Any) -> None:
        async def send_with_script(message: Any) -> None:
            if "headers" in message:
                message["headers"] = [header for header in message["headers"] if header[0] != b"content-length"]
            elif not message.get("more_body"):
                message["body"] = message.get("body", b"") + _KEEP_CLOSED
            await send(message)

        path = scope.get("path", "")
        if is_page := path == "/":  # it is never answered from the browser's cache, since that answer has no body
            scope["headers"] = [header for header in scope["headers"] if not header[0].startswith(b"if-")]
        await (absent if _API in path else app)(scope, receive, send_with_script if is_page else send)

    return answer
