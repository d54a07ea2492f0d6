"""Every setting, typed and checked. `project/params.yaml` holds the comments that explain them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails

from er_core.core.cardinality import Cardinality
from er_core.core.records import Goal
from er_core.errors import UserError
from er_core.prepare.column_options import TYPES
from er_core.read import ReadOptions
from er_core.read.table_names import mistake_in
from er_core.runtime.extras import require

FORMAT = 1

Count = Annotated[int, Field(strict=True, ge=0)]
Positive = Annotated[int, Field(strict=True, ge=1)]
Share = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)


@dataclass(frozen=True, kw_only=True)
class TableFile(ReadOptions):
    """Where a table comes from, and how it is read."""

    path: str


class Columns(Section):
    ignore: list[str] = []
    only: list[str] = []
    types: dict[str, Literal[TYPES]] = {}  # type: ignore[valid-type]
    align: list[str] = []


class HardRules(Section):
    must_agree: list[str] = []
    never_differ: list[str] = []
    same_if: list[str] = []


class Block(Section):
    neighbours: Annotated[Positive, Field(le=100)] = 10


class Learn(Section):
    budget: Count = 0
    round_size: Positive = 10


class Dtal(Section):
    transfer: Literal["adaptation", "reversal", "sources", "none"] = "adaptation"
    sampler: Literal["confident-partition", "confident", "partition", "entropy"] = "confident-partition"
    batch_size: Positive = 32
    source_pairs: Positive | None = 6000
    seen_of_sources: Positive | None = 24_000
    seen_in_a_round: Positive | None = 1500


class Rank(Section):
    feature: Literal["none", "logistic", "lambdamart"] = "none"


class Resolve(Section):
    cardinality: Cardinality = "auto"
    precision: Share | None = None


class Export(Section):
    format: Literal["csv", "parquet", "xlsx", "none"] = "csv"
    golden: dict[str, str] = {}
    trust: list[str] = []
    groups: list[list[str]] = []
    find_groups: bool = True
    database: str | None = None
    database_schema: str | None = None
    database_prefix: str = "er_"

    @field_validator("database", mode="before")
    @classmethod
    def _holds_no_password(cls, database: Any) -> Any:
        """This comes before the check of the type, whose message would quote the value."""
        secret = r"(^|[/:])\w[\w+]+:/|(?i:password|pwd)\s*=|:[^/\\]*@|^env:(?!\w+$)"
        if database is not None and (not isinstance(database, str) or re.search(secret, database)):
            raise ValueError("give an SQLite file, or env:NAME with the URL in that variable: settings are logged")
        return None if database in ("", "none") else database

    @field_validator("database_prefix")
    @classmethod
    def _leaves_room_for_a_name(cls, prefix: str) -> str:
        if len(prefix.encode()) > 50:
            raise ValueError("a table's name has a limit: give at most 50 bytes")
        return prefix


class Gates(Section):
    rows: Share = 0.3
    blanks: Share = 0.2
    values: Share = 0.3
    entities: Share = 0.02


class Gpu(Section):
    remote: str | None = None
    wait_seconds: Count = 600


class Cluster(Section):
    scheduler: str | None = None
    storage: str | None = None

    @field_validator("storage")
    @classmethod
    def _holds_no_password(cls, storage: str | None) -> str | None:
        if re.search(r"://[^/]*:[^/]*@", storage or ""):
            raise ValueError("settings are committed and logged: give the credentials in the environment instead")
        return storage


class Tracking(Section):
    name: Annotated[str, Field(pattern=r"^\w[\w.-]*$")] | None = None
    send_data: bool = False
    promotion_labels: Positive = 20
    keep_days: Count | None = None


class Params(Section):
    """All settings. A validator finds another setting in `info.data` only if that setting passed its own checks."""

    format: Literal[1] = 1
    task: Goal | None = None
    tables: dict[str, TableFile]
    duplicate_free: list[str] = []
    truth: str | None = None
    model: str | None = None
    sources: list[str] = []
    vectors: str | None = None
    synonyms: str | None = None
    columns: Columns = Columns.model_construct()
    rules: HardRules = HardRules.model_construct()
    matcher: Literal["similarity", "dtal"] = "similarity"
    baselines: list[Literal["classical", "similarity", "dtal"]] = []
    seed: Count = 0
    block: Block = Block.model_construct()
    learn: Learn = Learn.model_construct()
    dtal: Dtal = Dtal.model_construct()
    rank: Rank = Rank.model_construct()
    resolve: Resolve = Resolve.model_construct()
    export: Export = Export.model_construct()
    gates: Gates = Gates.model_construct()
    gpu: Gpu = Gpu.model_construct()
    cluster: Cluster = Cluster.model_construct()
    tracking: Tracking = Tracking.model_construct()

    @field_validator("tables")
    @classmethod
    def _tables_suit_the_task(cls, tables: dict[str, TableFile], info: ValidationInfo) -> dict[str, TableFile]:
        task = info.data.get("task")
        names = _short_names(tables, task)
        if (names or not tables) and len(names) < (2 if task == "dedupe" else 3):
            raise ValueError(
                "give `left` and `right` to link two tables, or `table` to deduplicate one. "
                "Other names are for three or more, or for two with `task: dedupe`"
            )
        if task == "link" and len(tables) == 1:
            raise ValueError("one table cannot be linked: give more, or set `task` to dedupe")
        if mistake := mistake_in(names):
            raise ValueError(mistake)
        if any(re.search(r"(^|/)\w[\w+]+:/", file.path) for file in tables.values()):
            raise ValueError("a database's URL may hold a password: put it in a variable, and give env:NAME instead")
        return tables if names else dict(sorted(tables.items()))

    @field_validator("duplicate_free")
    @classmethod
    def _names_known_tables(cls, stated: list[str], info: ValidationInfo) -> list[str]:
        if stated and "tables" in info.data:
            if not (names := _short_names(info.data["tables"], info.data.get("task"))):
                raise ValueError("this is for several tables: set it to []. Two linked tables have a cardinality")
            if unknown := [name for name in stated if name not in names]:
                raise ValueError(f"there is no table {unknown[0]!r}: choose from {', '.join(names)}")
        return stated

    @field_validator("learn")
    @classmethod
    def _budget_can_be_spent(cls, learn: Learn, info: ValidationInfo) -> Learn:
        if learn.budget and info.data.get("truth", "") is None:
            raise ValueError("a budget is answered from the truth: give a truth file, or set the budget to 0")
        if learn.budget and info.data.get("model"):
            raise ValueError("a saved model learns nothing: leave the model out, or set the budget to 0")
        return learn

    @field_validator("resolve")
    @classmethod
    def _cardinality_needs_two_tables(cls, resolve: Resolve, info: ValidationInfo) -> Resolve:
        tables = info.data.get("tables", {})
        if resolve.cardinality != "auto" and ("table" in tables or _short_names(tables, info.data.get("task"))):
            raise ValueError("a cardinality is for linking two tables: set it to auto")
        return resolve

    @field_validator("export")
    @classmethod
    def _trusts_known_tables(cls, export: Export, info: ValidationInfo) -> Export:
        tables = info.data.get("tables", export.trust)
        if unknown := [name for name in export.trust if name not in tables]:
            raise ValueError(f"there is no table {unknown[0]!r} to trust: choose from {', '.join(tables)}")
        return export

    @property
    def short_names(self) -> tuple[str, ...]:
        """The tables' names, where there are several. One table to deduplicate, and two to link, have none."""
        return _short_names(self.tables, self.task)

    @property
    def goal(self) -> Goal:
        return self.task or ("dedupe" if len(self.tables) == 1 else "link")

    @property
    def uses_dtal(self) -> bool:
        """As the matcher or as a baseline. A saved model runs no baselines."""
        return self.matcher == "dtal" or ("dtal" in self.baselines and not self.model)

    @property
    def uses_dask(self) -> bool:
        return self.cluster.scheduler not in (None, "none")

    def at(self, key: str) -> Any:
        """The setting or section with a dotted name, such as `learn.budget`."""
        return reduce(getattr, key.split("."), self)


def _short_names(tables: Mapping[str, TableFile], task: Goal | None) -> tuple[str, ...]:
    plain = list(tables) == ["table"] or (sorted(tables) == ["left", "right"] and task != "dedupe")
    return () if plain else tuple(tables)


def check_params(settings: Any, where: str, options: Mapping[str, str] = {}) -> Params:
    """Return the settings as `Params`, or raise one error that lists every mistake in them, or the extras they lack.

    `options` maps a dotted key to the flag or argument that set it, so that the error uses the user's name for it.
    """
    try:
        params = Params.model_validate(settings)
    except ValidationError as error:
        mistakes = "".join(f"\n  {_describe(mistake, options)}" for mistake in error.errors())
        raise UserError(f"Correct {where}:{mistakes}") from None
    needs = {"deep": params.uses_dtal and "dtal", "cluster": params.uses_dask and "A Dask scheduler"}
    require({extra: user for extra, user in needs.items() if user})
    return params


def _describe(mistake: ErrorDetails, options: Mapping[str, str]) -> str:
    key = ".".join(map(str, mistake["loc"]))
    # A mistake may lie in an item of the option's list, or be found by a validator of its whole section.
    within = (name for at, name in options.items() if f"{key}.".startswith(f"{at}."))
    around = (name for at, name in options.items() if at.startswith(f"{key}.") and mistake["type"] == "value_error")
    key = next(within, None) or next(around, key)
    match mistake["type"]:
        case "extra_forbidden" | "unexpected_keyword_argument":
            return f"{key}: there is no such setting"
        case "missing":
            return f"{key}: this setting is needed"
        case "value_error":
            return f"{key}: {mistake['ctx']['error']}"
        case "model_type" | "dataclass_type" | "dict_type":
            return f"{key}: should hold `name: value` lines, not {mistake['input']!r}"
    return f"{key}: {mistake['msg'].removeprefix('Input ')}, not {mistake['input']!r}"
