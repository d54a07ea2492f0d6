from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from er_core.core.labels import GONE, STATUS
from er_core.core.pairs import IDS
from er_core.identity.ledger import advance
from er_core.identity.marked_pairs import by_current_ids, marked, share_secrets
from er_core.identity.recogniser import Recogniser
from er_core.prepare import prepare
from er_core.publish.entities import History, name_entities
from er_core.read import read_table

GIVEN = """abigail albert amanda andrew angela barbara benjamin carol daniel dorothy edward fiona george helen isaac
julia kevin laura martin nancy oliver pamela quentin rachel simon teresa ursula victor walter yvonne""".split()


@pytest.fixture(scope="session")
def people():
    """Make a table of people. `who` tells the tests which person a row is, and the code never sees it."""

    def make(count, seed=0):
        rng = np.random.default_rng(seed)

        def words():
            return ["".join(letters) for letters in rng.choice(list("abcdefghijklmnopqrstuvw"), (count, 8))]

        def numbers(low, high):
            return rng.integers(low, high, count).astype(str)

        return (
            pl.DataFrame(
                {
                    "id": [f"{seed}/{n}" for n in range(count)],
                    "name": [
                        f"{given} {family}" for given, family in zip(rng.choice(GIVEN, count), words(), strict=True)
                    ],
                    "street": [f"{number} {word} road" for number, word in zip(numbers(1, 99), words(), strict=True)],
                    "email": [f"{word}@mail.example" for word in words()],
                    "phone": numbers(10**9, 10**10),
                    "town": rng.choice(["Ayr", "Bath"], count),
                }
            )
            .cast(pl.String)
            .with_columns(who="id")
        )

    return make


@pytest.fixture(scope="session")
def relative():
    """The same rows, with another given name and email."""
    others = dict(zip(GIVEN, np.roll(GIVEN, 7).tolist(), strict=True))
    given = pl.col("name").str.extract(r"^(\w+)").replace(others)
    name, who = given + pl.col("name").str.replace(r"^\w+", ""), "kin of " + pl.col("who")
    return lambda frame: frame.with_columns(name=name, email="x" + pl.col("email").str.reverse(), who=who)


class Nights:
    """One table through its versions, with its ledger, labels and entities, as a project would keep them."""

    def __init__(self, frame, folder, ignored=()):
        self.folder, self.ignored, self.ledgers, self.tables, self.entities = folder, ignored, {}, {}, None
        self.export(frame)

    def export(self, frame):
        tables, self.frame = {"table": read_table(frame.drop("who"))}, frame
        self.ledgers, self.tables = advance(self.ledgers, tables, self.ignored, self.tables), tables
        self.recogniser = Recogniser(self.ledgers, self.folder, self.ignored)
        self.who = dict(zip(tables["table"].ids, frame["who"], strict=True))
        return self

    def clone(self):
        """What has only the files that are in git."""
        return Nights(self.frame, self.folder, self.ignored)

    def label(self, pairs, label=1):
        ids = {who: record for record, who in self.who.items()}
        pairs = pl.DataFrame([[ids[who] for who in pair] for pair in pairs], IDS, orient="row")
        labels = marked(self.recogniser, pairs.with_columns(label=label))
        share_secrets(self.recogniser, self.folder, [labels])
        return labels

    def found(self, labels):
        """For each label, the two people that it is about now, and its status."""
        rows = by_current_ids(self.recogniser, labels).select(*IDS, STATUS).rows()
        return [(None if status == GONE else {self.who[one], self.who[other]}, status) for one, other, status in rows]

    def keys(self):
        return dict(zip(self.frame["who"], self.ledgers["table"].keys.tolist(), strict=True))

    def publish(self, groups=()):
        """Each person's entity id, when these sets of people are the clusters."""
        table, ledger = self.tables["table"], self.ledgers["table"]
        records, owner = prepare([table]), self.frame["who"].replace({who: min(g) for g in groups for who in g})
        at = records.rows["id"].replace_strict(table.ids, range(len(table.ids))).to_numpy()
        history = History(ledger.keys[at], ledger.rows.first_keys("table")[at], ledger.gone_keys, self.entities)
        self.entities = name_entities(records, pl.DataFrame({"id": table.ids, "cluster": owner.rank("dense")}), history)
        return {self.who[record]: entity for record, entity in self.entities.frame(records, 0).rows()}


@pytest.fixture
def nights(tmp_path):
    return lambda frame, **options: Nights(frame, tmp_path, **options)


@pytest.fixture(scope="session")
def change():
    def renumbered(frame, seed=1):
        return frame.sample(fraction=1, shuffle=True, seed=seed).with_columns(id=pl.format("0/{}", pl.row_index()))

    def edited(frame, who, /, **cells):
        rows = pl.col("who").is_in([who] if isinstance(who, str) else list(who))
        return frame.with_columns(
            pl.when(rows).then(value).otherwise(name).alias(name) for name, value in cells.items()
        )

    def stamped(frame, day):
        return frame.with_columns(exported=pl.format(f"2026-03-{day} 02:00:{{}}", pl.row_index() % 50 + 10))

    return SimpleNamespace(renumbered=renumbered, edited=edited, stamped=stamped)
