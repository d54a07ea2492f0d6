"""What `er link` and `er dedupe` share: their options, and the run that they start."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from er_core.errors import UserError
from er_core.project.folder import Project

if TYPE_CHECKING:
    from er_core.cli.given_tables import GivenTables
    from er_core.core.records import Goal

log = logging.getLogger(__name__)

READING = {
    "id": ("COL", "the column of ids, never used as evidence (default: `id` if there is one, else made from content)"),
    "sheet": ("NAME", "the sheet of a workbook, the file in a zip archive, or the key of the records in JSON"),
    "encoding": ("NAME", "the encoding of a text file, such as cp1251"),
    "separator": ("CHAR", "what separates the columns of a text file"),
    "header": ("ROW", "the row that names the columns, from 1; 0 if there is none"),
    "query": ("SQL", "the rows to read, where the table is an SQLite file, or env:NAME for a URL in that variable"),
}

SETTING_OF_OPTION = {
    "duplicate_free": "duplicate_free",
    "matcher": "matcher",
    "baseline": "baselines",
    "seed": "seed",
    "budget": "learn.budget",
    "cardinality": "resolve.cardinality",
    "precision": "resolve.precision",
    "format": "export.format",
    "trust": "export.trust",
    "group": "export.groups",
    "database": "export.database",
    "ignore": "columns.ignore",
    "only": "columns.only",
    "type": "columns.types",
    "align": "columns.align",
    "scheduler": "cluster.scheduler",
    "storage": "cluster.storage",
    "must_agree": "rules.must_agree",
    "never_differ": "rules.never_differ",
    "same_if": "rules.same_if",
}


def add_options(parser: ArgumentParser, sides: tuple[str, ...]) -> None:
    """Every default is None, so that an option that is left out keeps what params.yaml says."""
    add = parser.add_argument
    add("more", nargs="*", default=[], help="further tables; each is named by its file's stem, or as NAME=PATH")
    add("-o", "--output", metavar="DIR", type=Path, required=True, help="the project folder, to make or to update")
    add("--labels", metavar="FILE", type=Path, help="labels to add to the project's: left_id,right_id,label")
    add("--truth", metavar="FILE", type=Path, help="the true matches or entities, to evaluate against")
    add("--budget", metavar="N", type=int, help="ask questions, answered from --truth, until there are N labels")
    add("--precision", metavar="P", type=float, help="a target precision, such as 0.99; see results/review.csv")
    add("--format", metavar="KIND", help="of your rows in results/tables: csv (the default), parquet, xlsx or none")
    add("--model", metavar="DIR", type=Path, help="apply a saved model, or models:/NAME@ALIAS, and learn nothing")
    add("--matcher", metavar="NAME", help="what scores the candidates: similarity (the default) or dtal")
    add(
        "--source",
        metavar="DIR",
        type=Path,
        action="append",
        help="a labelled task or project to learn from; may repeat",
    )
    add("--vectors", metavar="FILE", type=Path, help="a fastText .bin for dtal (default: one trained on the tables)")
    add("--baseline", metavar="NAME", action="append", help="also run classical, or the other matcher; may repeat")
    add("--scheduler", metavar="ADDRESS", help="block, compare and score on a Dask cluster; `none` to stop doing so")
    add("--storage", metavar="URL", type=_absolute, help="where its workers get the data (default: DIR/cache)")
    add("--seed", metavar="S", type=int, help="the matcher's random seed (default: 0)")
    add("--ignore", metavar="COL", action="append", help="a column to leave out of matching; may repeat")
    add("--only", metavar="COL", action="append", help="match on this column and its partner alone; may repeat")
    add("--align", metavar="A=B", action="append", help="columns that say the same, as in name=first+last; may repeat")
    add(
        "--duplicate-free",
        metavar="NAME",
        action="append",
        help="of several tables, one with no duplicates; may repeat",
    )
    add("--synonyms", metavar="FILE", type=Path, help="a CSV of words or phrases that mean the same, one group a row")
    add(
        "--type",
        metavar="COL=TYPE",
        action="append",
        help="a column's type, such as text, number or date:dmy; may repeat",
    )
    rule = parser.add_argument_group("hard rules", "Only a label overrides one. Each may repeat.").add_argument
    rule("--must-agree", metavar="COL", action="append", help="matches have the same value here, and not a blank")
    rule("--never-differ", metavar="COL", action="append", help="different values here never match; a blank may")
    rule("--same-if", metavar="COL", action="append", help="rows with the same value here, or in A+B, are one entity")
    out = parser.add_argument_group("golden records").add_argument
    out("--trust", metavar="TABLE", action="append", help="take values from this table first; repeat for the next")
    out("--group", metavar="A+B", action="append", help="columns that come from one record; may repeat")
    out("--database", metavar="WHERE", help="write them to an SQLite file, or env:NAME for a URL; `none` to stop")
    reading = parser.add_argument_group(
        "reading", "These are worked out from the files where they are not given. NAME=VALUE is for one table alone."
    )
    for option, (metavar, meaning) in READING.items():
        kind = int if option == "header" else str
        reading.add_argument(f"--{option}", metavar=metavar, action="append", help=meaning)
        for side in sides:
            reading.add_argument(f"--{side}-{option}", metavar=metavar, type=kind, help=f"for the {side} table alone")


def match(args: Namespace, tables: list[str], goal: "Goal") -> None:
    """Make or update the project, bring its results up to date, and say what was found."""
    from er_core.cli.first_questions import offer_questions
    from er_core.cli.given_tables import given_tables
    from er_core.cli.summary import print_summary
    from er_core.project.destination import check_database
    from er_core.project.driver import Driver
    from er_core.project.outdated_options import outdated_options
    from er_core.project.refresh import refreshed
    from er_core.project.settings import change_settings

    project, given = Project(args.output), given_tables(tables, goal)
    copied = sorted(folder.name for folder in project["tables"].glob("*"))
    if not given.several and copied == (["table"] if goal == "link" else ["left", "right"]):
        other = "dedupe" if goal == "link" else "link"
        raise UserError(f"{project.root} was made by `er {other}`, and its labels are for that. Name another folder.")
    changes = _changes(vars(args), given) | {"task": goal if given.several else None}
    flags = {key: "--" + option.replace("_", "-") for option, key in SETTING_OF_OPTION.items() if key in changes}
    settings = change_settings(project, changes, flags)
    if outdated := outdated_options(project, settings.params, changes):
        settings = change_settings(project, changes | dict.fromkeys(outdated), flags)
    check_database(project, settings.params)
    with refreshed(project, settings, args.labels, redraft=True) as values:
        for option, name in _without_ids(list(given.paths), values["tables"]):
            log.info("%s has no `id` column, so ids are made from its rows. %sCOL uses your own.", name, option)
        Driver(project, settings.params, values).reach("publish")
        print_summary(project, settings.params)
    offer_questions(project, settings.params)


def _without_ids(names: list[str], tables: Any) -> list[tuple[str, str]]:
    options = [f"--id {n}=" if tables[0].short_name else f"--{n}-id " if len(names) > 1 else "--id " for n in names]
    return [(option, table.name) for option, table in zip(options, tables, strict=True) if not table.id_column]


def _changes(options: dict[str, Any], given: "GivenTables") -> dict[str, Any]:
    changes: dict[str, Any] = {}
    reading = {option: given.reading(option, options) for option in READING}
    for name, path in given.paths.items():
        changes[f"tables.{name}.path"] = _path_for_settings(path, options["output"])
        changes |= {f"tables.{name}.{option}": values.get(name) for option, values in reading.items()}
    changes |= {
        name: _path_for_settings(options[name], options["output"])
        for name in ("truth", "model", "vectors", "synonyms")
        if options[name]
    }
    changes |= {key: options.get(option) for option, key in SETTING_OF_OPTION.items()}
    changes["export.trust"] = options["trust"] and [given.aliases.get(name, name) for name in options["trust"]]
    changes["sources"] = options["source"] and [
        _path_for_settings(path, options["output"]) for path in options["source"]
    ]
    if options["model"] and not options["matcher"]:
        from er_core.pipeline.inputs import matcher_of
        from er_core.project.registry import model_folder

        with model_folder(Project(options["output"].resolve()), changes["model"]) as folder:
            changes["matcher"] = matcher_of(folder)
    if options["group"]:
        changes["export.groups"] = [[name.strip() for name in text.split("+")] for text in options["group"]]
    if options["database"] not in (None, "", "none"):
        changes["export.database"] = _path_for_settings(Path(options["database"]), options["output"])
    if options["type"]:
        changes["columns.types"] = dict(_column_and_type(text) for text in options["type"])
    return {key: value for key, value in changes.items() if value is not None}


def _absolute(place: str) -> str:
    return place if "://" in place else str(Path(place).resolve())


def _column_and_type(text: str) -> tuple[str, str]:
    column, _, kind = text.rpartition("=")
    if not column:
        raise UserError(f"--type {text}: give the column and its type, as in --type postcode=text.")
    return column, kind


def _path_for_settings(path: Path, project: Path) -> str:
    """Relative for a file inside the project, and absolute for any other. A symbolic link is kept as a link."""
    if str(path).startswith(("env:", "models:/")):
        return str(path)
    path = path.expanduser()
    path, project = path.parent.resolve() / path.name, project.resolve()
    return (path.relative_to(project) if path.is_relative_to(project) else path).as_posix()
