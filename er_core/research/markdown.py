"""Tables for the docs."""

from collections.abc import Iterable, Sequence


def markdown(header: Sequence[object], lines: Iterable[Sequence[object]]) -> str:
    """A Markdown table, or nothing when it has no lines."""
    body = list(lines)
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in (header, ["---"] * len(header), *body) if body)
