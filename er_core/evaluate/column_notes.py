"""What a run says about the columns that it could not compare."""

from collections.abc import Sequence

from er_core.core.records import Schema

_LISTED, _TABLES = 12, 4  # names of one table on a line, and tables


def column_notes(schema: Schema, tables: Sequence[str]) -> list[str]:
    """A line for the columns with no partner, and one for each kind that was left out, if there are any."""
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
    left_out = ("Left out as rare, or as saying where a row came from", schema.left_out, "To use one: --type COL=text")
    stacked = [" = ".join(f.columns[0]) for f in schema.fields if f.kind != "position" and f.columns[0][1:]]
    lines = [f"Aligned as a stack of tables: {'; '.join(stacked)}."] if stacked and len(tables) == 1 else []
    return lines + [
        f"{what}: {_listed(names, tables)}. {remedy}" for what, names, remedy in (*notes, left_out) if any(names)
    ]


def _listed(columns: Sequence[Sequence[str]], tables: Sequence[str]) -> str:
    def of_table(names: Sequence[str]) -> str:
        more = f" and {len(names) - _LISTED:,} more (see the report)" if len(names) > _LISTED else ""
        return ", ".join(sorted(names)[:_LISTED]) + more

    found = [f"{of_table(names)} in {table}" for names, table in zip(columns, tables, strict=True) if names]
    more = [f"and columns of {len(found) - _TABLES} more tables (see the report)"] * (len(found) > _TABLES)
    return "; ".join(found[:_TABLES] + more)
