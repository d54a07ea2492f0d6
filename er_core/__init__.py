"""Entity resolution with no rules and few labels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from er_core.errors import UserError

if TYPE_CHECKING:
    from er_core.api import Result, dedupe, link
    from er_core.project_api import open_project

__all__ = ["Result", "UserError", "dedupe", "link", "open_project"]


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that `er --help` does not wait for polars."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("er_core.project_api" if name == "open_project" else "er_core.api"), name)
