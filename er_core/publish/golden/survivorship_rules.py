"""The user's settings for golden records: which columns go together, and by which rule a record is chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from er_core.errors import UserError
from er_core.prepare.originals import Originals
from er_core.publish.golden.golden_columns import GoldenColumn, columns_named, golden_columns

Columns = tuple[GoldenColumn, ...]

_PLAIN_RULES = ("common", "longest", "shortest", "max", "min", "all")


@dataclass(frozen=True)
class GoldenOptions:
    """`tables` has the tables' names, and `types` the columns' stated types. The rest is as in `export`."""

    tables: Sequence[str]
    rules: Mapping[str, str] = field(default_factory=dict)
    trust: Sequence[str] = ()
    groups: Sequence[Sequence[str]] = ()
    find_groups: bool = True
    types: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Rule:
    """`by` has the columns that the rule looks at. `trust` has tables by number, the most trusted first."""

    name: str
    by: Columns = ()
    trust: tuple[int, ...] = ()


@dataclass(frozen=True)
class Policy:
    """The checked options: the rule for any column, those that were `named` for one, and the `stated` groups."""

    default: Rule
    named: Mapping[GoldenColumn, Rule]
    stated: Sequence[Columns]

    def with_rules(self, found: Sequence[Columns]) -> list[tuple[Columns, Rule]]:
        """The stated groups and these others, each with its rule.

        A rule for one column is that of its whole group. A found group whose columns have different rules is parted.
        """
        parts = list(self.stated)
        for group in found:
            rules = [self.named[column] for column in group if column in self.named]
            unnamed = min((rule for rule in rules if rule.name != "all"), key=repr, default=self.default)
            by_rule: dict[object, Columns] = {}
            for column in group:
                rule = self.named.get(column, unnamed)
                key = column if rule.name == "all" else rule
                by_rule[key] = (*by_rule.get(key, ()), column)
            parts += by_rule.values()
        return [(group, self._rule_of(group)) for group in parts]

    def _rule_of(self, group: Columns) -> Rule:
        named = tuple(column for column in group if column in self.named)
        rule = self.named[named[0]] if named else self.default
        by = sorted(named or group, key=lambda column: column.name)
        return rule if rule.name == "latest" else replace(rule, by=tuple(by))


def check_options(originals: Originals, options: GoldenOptions) -> None:
    """Report a mistake in the options before the long stages run."""
    if options.rules or options.groups:
        checked_policy(golden_columns(originals), options)


def checked_policy(columns: Sequence[GoldenColumn], options: GoldenOptions) -> Policy:
    """Refuse options that name no column, table or rule, or that contradict one another."""
    trust = tuple(dict.fromkeys(map(options.tables.index, options.trust)))
    default = Rule("trust", trust=trust)
    named: dict[GoldenColumn, Rule] = {}
    for name, text in sorted(options.rules.items()):
        rule = _parsed(text, name, columns, options.tables, trust)
        if name == "*":
            default = rule
        else:
            named |= dict.fromkeys(columns_named(columns, name, "export.golden"), rule)
    stated: list[Columns] = []
    for names in filter(None, options.groups):
        group = tuple(dict.fromkeys(c for name in names for c in columns_named(columns, name, "export.groups")))
        if twice := [column.name for column in group if any(column in other for other in stated)]:
            raise UserError(f"export.groups: {twice[0]!r} is in two groups. Keep it in one.")
        rules = {named[column] for column in group if column in named} or {default}
        if len(group) > 1 and (len(rules) > 1 or rules.pop().name == "all"):
            raise UserError(
                f"export.golden: {', '.join(names)} come from one record, so give them one rule, and not `all`."
            )
        stated.append(group)
    return Policy(default, named, stated)


def _parsed(
    text: str, column: str, columns: Sequence[GoldenColumn], tables: Sequence[str], trust: tuple[int, ...]
) -> Rule:
    name, _, argument = text.partition(":")
    if text in _PLAIN_RULES:
        return Rule(text, trust=trust)
    if name == "latest" and argument:
        return Rule(name, tuple(columns_named(columns, argument, "export.golden")), trust)
    first = [each.strip() for each in argument.split(",")] if name == "trust" else [text]
    if set(first) <= set(tables):
        return Rule("trust", trust=tuple(dict.fromkeys([*map(tables.index, first), *trust])))
    raise UserError(
        f"export.golden: {text!r} is no rule for {column!r}. Choose {', '.join(_PLAIN_RULES)}, latest:COLUMN, "
        f"a table ({', '.join(tables)}), or trust:TABLE,TABLE."
    )
