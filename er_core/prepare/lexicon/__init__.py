"""Words that are known before any table is seen: given names, and alternatives such as colours and sizes."""

from pathlib import Path

ALTERNATIVE = 1 << 14  # the senses below it are given names
KIND_SHIFT = 6  # alternatives of one kind differ only in these low bits


def senses() -> dict[str, int]:
    """A number above zero for each known word, which is the same for two that may stand for one another."""
    kinds, names = (
        Path(__file__).with_name(file).read_text(encoding="utf-8").splitlines()[1:]
        for file in ("alternatives.txt", "given_names.txt")
    )
    groups = {group: number for number, group in enumerate(names, 1)}
    for kind, line in enumerate(kinds):
        groups |= {group: ALTERNATIVE | kind << KIND_SHIFT | number for number, group in enumerate(line.split(","))}
    return {word: sense for group, sense in reversed(groups.items()) for word in group.split()}  # a name comes first
