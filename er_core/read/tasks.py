"""A labelled task, and its layout on disk."""

from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from er_core.core.record_names import OF_RECORDS, by_table
from er_core.core.records import Goal, Table
from er_core.errors import UserError
from er_core.read import read_labels, read_table, read_truth
from er_core.read.table_names import name_of_file, with_names

# The file names of a task with one table, and with two.
TABLE_FILES = {1: ("table.csv",), 2: ("tableA.csv", "tableB.csv")}
TRUTH_FILE = {1: "entities.csv", 2: "matches.csv"}
SPLITS = ("train", "valid", "test")
FAMILY_FILE = "family.txt"
_FEW_DUPLICATES = 0.8  # the share of rows that are the first of their entity in their table
SEVERAL = "sources"  # the folder of a task's several tables, each in a file of its name

# The public benchmarks come without a family file. Those that are not listed are a family of their own.
PUBLIC_FAMILIES = {
    "abt_buy": "abt",
    "amazon_google": "software",
    "dblp_acm": "dblp",
    "dblp_scholar": "dblp",
    "dirty_dblp_acm": "dblp",
    "febrl4": "febrl",
    "fodors_zagats": "restaurants",
    "historical_50k": "historical",
    "walmart_amazon": "walmart",
    "zomato_yelp": "restaurants",
}


@dataclass(frozen=True)
class Task:
    """One table to deduplicate, two to link or several with short names, with what is known of the answer.

    Tasks of one `family` share records or an origin, so a model that has seen one is not fairly tested on another.
    `truth` is complete (`left_id,right_id` for two linked tables, or else `id,entity`) or None. `splits` holds labelled
    pairs (`left_id,right_id,label`) under "train", "valid" and "test", where the task has them.
    """

    name: str
    family: str
    tables: tuple[Table, ...]
    truth: pl.DataFrame | None
    splits: dict[str, pl.DataFrame] = field(default_factory=dict)

    @property
    def linking(self) -> bool:
        """Whether there are two tables to link, and not records to cluster."""
        return len(self.tables) == 2 and not self.tables[0].short_name

    @property
    def goal(self) -> Goal:
        """The command that a user would choose: to link three or more tables, unless they have many duplicates."""
        if len(self.tables) < 3 or self.truth is None or "entity" not in self.truth.columns:
            return "link" if self.linking else "dedupe"
        distinct = by_table(self.truth, OF_RECORDS).n_unique(["table", "entity"])
        return "link" if distinct >= _FEW_DUPLICATES * len(self.truth) else "dedupe"


def load_task(folder: str | Path) -> Task:
    """Read a task in DeepMatcher's layout, or its counterpart for one or several. It takes the folder's name."""
    folder = Path(folder)
    files = tables_in(folder)
    names = [name_of_file(file.name) for file in files if file.parent != folder]
    truth = folder / TRUTH_FILE[1 if names else len(files)]
    return Task(
        name=folder.resolve().name,
        family=family_of(folder),
        tables=with_names(map(read_table, files), names),
        truth=read_truth(truth).drop("table", strict=False) if truth.is_file() else None,
        splits={split: read_labels(path) for split in SPLITS if (path := folder / f"{split}.csv").is_file()},
    )


def tables_in(folder: Path) -> list[Path]:
    """The files of the task in this folder: one table, two, or several."""
    if several := sorted((folder / SEVERAL).glob("*.csv")):
        return several
    files = next((files for files in TABLE_FILES.values() if (folder / files[0]).is_file()), None)
    if files is None:
        raise UserError(f"{folder} is not a task. Give a folder that holds table.csv, or tableA.csv and tableB.csv.")
    return [folder / file for file in files]


def family_of(folder: Path) -> str:
    """The family of the task in this folder."""
    name, stated = folder.resolve().name, folder / FAMILY_FILE
    return stated.read_text(encoding="utf-8-sig").strip() if stated.is_file() else PUBLIC_FAMILIES.get(name, name)


def save_task(task: Task, folder: str | Path) -> None:
    """Write a task where `load_task` will find it."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / FAMILY_FILE).write_text(f"{task.family}\n", encoding="utf-8")
    several = [f"{SEVERAL}/{table.short_name}.csv" for table in task.tables if table.short_name]
    for table, file in zip(task.tables, several or TABLE_FILES[len(task.tables)], strict=True):
        (folder / file).parent.mkdir(exist_ok=True)
        table.values.select(table.ids.alias("id"), pl.all()).write_csv(folder / file)
    answers = {f"{split}.csv": labels for split, labels in task.splits.items()}
    if task.truth is not None:
        answers[TRUTH_FILE[1 + task.linking]] = by_table(task.truth, OF_RECORDS) if several else task.truth
    for file, frame in answers.items():
        frame.rename({"left_id": "ltable_id", "right_id": "rtable_id"}, strict=False).write_csv(folder / file)
