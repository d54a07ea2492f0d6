"""What a run says about the columns that it could not compare."""

from collections.abc import Sequence

from er_core.core.records import Schema

_LISTED = 12  # names on one line


def column_notes(schema: Schema, tables: Sequence[str]) -> list[str]:
    """A line that names the columns with no partner, and one for the row keys that were left out, if there are any."""
    alone = [[n for field in schema.fields if not field.shared for n in field.columns[t]] for t in range(len(tables))]
    use_key = (
        "If both tables share one, pair it: --align LEFT=RIGHT" if len(tables) > 1 else "To use one: --type COL=text"
    )
    notes = (
        (
            f"No partner in {'another' if len(tables) > 2 else 'the other'} table",
            alone,
            "To give one a partner: --align LEFT=RIGHT",
        ),
        ("Left out as row keys", schema.keys, use_key),
    )
    return [f"{what}: {_listed(names, tables)}. {remedy}" for what, names, remedy in notes if any(names)]


def _listed(columns: Sequence[Sequence[str]], tables: Sequence[str]) -> str:
    def of_table(names: Sequence[str]) -> str:
        more = f" and {len(names) - _LISTED:,} more (see the report)" if len(names) > _LISTED else ""
        return ", ".join(sorted(names)[:_LISTED]) + more

    return "; ".join(f"{of_table(names)} in {table}" for names, table in zip(columns, tables, strict=True) if names)
