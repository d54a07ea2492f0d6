"""`er diff`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from er_core.cli.arguments import RUN_HELP, add_project
from er_core.errors import UserError
from er_core.project.folder import Project

if TYPE_CHECKING:
    from er_core.project.tracking.archive import TrackedRun
    from er_core.project.tracking.run_diff import EntityDiff

_MOST_ROWS, _WIDTH = 8, 70  # of each difference, and of each record's values, on the screen


def add_arguments(parser: ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("runs", metavar="RUN", nargs=2, help=RUN_HELP)
    parser.add_argument("--count", metavar="N", type=int, default=5, help="how many differences to show (default: 5)")
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, help="write every record that differs, as CSV, Excel or Parquet"
    )


def run(args: Namespace) -> None:
    from er_core.project.gitignore import ignore
    from er_core.project.provenance import changes
    from er_core.project.tracking.archive import entities_in, find_tracked
    from er_core.project.tracking.run_diff import diff_entities
    from er_core.publish.exports import write_table

    project = args.project
    project.check_exists()
    if args.count < 0:
        raise UserError(f"--count cannot be {args.count}. Give 0 or more.")
    if args.output:
        _check_output(project, args.output)
    before, after = (find_tracked(project, given) for given in args.runs)
    changed = changes(before.provenance, after.provenance)
    print(f"From  {before.name}\nTo    {after.name}")
    settings = [each.name for each in changed if each.kind == "settings"]
    _section(
        "Settings", _aligned([(key, *(run.provenance.settings[key] for run in (before, after))) for key in settings])
    )
    _section("Inputs", [each.said for each in changed if each.kind != "settings"])
    _section("Figures", _aligned(list(_figures(before.metrics, after.metrics))))
    diff = diff_entities(*(entities_in(project["runs"] / run.id) for run in (before, after)))
    _section("Entities", _counts(diff))
    for line in _differences(project, after, diff, args.count):
        print(line)
    if args.output:
        if args.output.resolve().is_relative_to(project.root.resolve()):
            ignore(project, [args.output])
        write_table(diff.rows, args.output)
        print(f"\nAll {len(diff.rows):,} records that differ are in {args.output}")
    elif (rest := diff.rows["difference"].n_unique() - args.count) > 0:
        print(f"\nThere are {rest:,} more. --count shows more, and -o writes them all.")


def _check_output(project: Project, file: Path) -> None:
    from er_core.project.settings import open_settings

    params = open_settings(project).params
    inputs = filter(None, [*(table.path for table in params.tables.values()), params.truth, params.synonyms])
    paths = [project.locate(path).resolve() for path in inputs]  # a table's may be a pattern
    if project.holds(file) or any(file.resolve() == path or file.resolve().match(str(path)) for path in paths):
        raise UserError(f"{file} is one of the project's own files or inputs. Give -o another name.")


def _section(title: str, lines: list[str]) -> None:
    print(f"\n{title}", *(f"  {line}" for line in lines or ["the same"]), sep="\n")


def _aligned(rows: Sequence[tuple[str, ...]]) -> list[str]:
    """Each row is a name, the two runs' values, and perhaps their difference."""
    cells = [(name, was, "->", *rest) for name, was, *rest in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def _figures(before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[tuple[str, ...]]:
    def shown(value: float | None, sign: str = "") -> str:
        return "none" if value is None else f"{value:{sign},}" if isinstance(value, int) else f"{value:{sign}.4f}"

    for name in {**before, **after}:
        if (was := before.get(name)) != (now := after.get(name)):
            yield name, shown(was), shown(now), "" if was is None or now is None else shown(now - was, "+")


def _counts(diff: "EntityDiff") -> list[str]:
    from er_core.project.tracking.run_diff import KINDS

    kinds = {kind: rows for kind in KINDS if len(rows := diff.rows.filter(change=kind))}
    lines = [f"{diff.same:,} are the same"]
    lines += [f"{of['before'].n_unique():,} {kind} into {of['after'].n_unique():,}" for kind, of in kinds.items()]
    if diff.gone or diff.new:
        lines.append(f"That leaves out the records that only one run has: {diff.gone:,} gone, and {diff.new:,} new")
    return lines


def _differences(project: Project, after: "TrackedRun", diff: "EntityDiff", count: int) -> Iterator[str]:
    """The largest differences, with their records as the second run had them."""
    import polars as pl

    from er_core.core.records import Table
    from er_core.runtime import store

    shown = diff.rows.filter(diff.rows["difference"] <= count)
    tables = {
        name: store.load(Table, Project(project["runs"] / after.id)["tables"] / name) for name in {*shown["table"]}
    }
    for rows in shown.partition_by("difference"):
        yield f"\n{rows['change'][0].capitalize()}:"
        lines = []
        # Each move between two entities gets a row before any gets a second.
        some = rows.sort(pl.int_range(pl.len()).over("before", "after"), maintain_order=True).head(_MOST_ROWS)
        for name, record, was, now in some.sort("after", "before").select("table", "id", "before", "after").iter_rows():
            cells = tables[name].values.row(tables[name].ids.index_of(record) or 0)
            text = " ".join(", ".join(filter(None, cells)).split())
            named = f"{name}:{record}" if len(after.provenance.tables) > 1 else record
            lines.append(
                (named, f"entity {was}", f"{now}", text if len(text) <= _WIDTH else text[: _WIDTH - 3] + "...")
            )
        yield from (f"  {line}" for line in _aligned(lines))
        if len(rows) > _MOST_ROWS:
            yield f"  and {len(rows) - _MOST_ROWS:,} more"
