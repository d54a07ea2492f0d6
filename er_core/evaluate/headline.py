"""A result in a few words."""

from collections.abc import Mapping, Sequence


def counted(number: float, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def headline(metrics: Mapping[str, float]) -> str:
    """What was found, and with how many labels. It has no full stop, so that a caller can add to it."""

    def count(noun: str) -> str:
        return counted(metrics[f"{noun}s"], noun)

    if "links" in metrics:
        found = f"{count('link')} between {metrics['left_records']:,} and {metrics['right_records']:,} records"
    else:
        found = f"{count('duplicate')}: {count('record')} in {count('cluster')}"
    decisions = f" and {count('decision')}" if "decisions" in metrics else ""
    return f"Found {found}, with {count('label')}{decisions}"
