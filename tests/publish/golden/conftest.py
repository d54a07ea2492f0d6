import numpy as np
import polars as pl
import pytest

from er_core.prepare import ColumnOptions, prepare
from er_core.prepare.originals import Originals
from er_core.publish.golden.golden_table import golden
from er_core.publish.golden.survivorship_rules import GoldenOptions
from er_core.read import read_table


@pytest.fixture(scope="session")
def merge():
    """The golden records of frames whose column `is` says which entity each row is, from 1."""

    def run(*frames, columns=None, **options):
        frames = [pl.DataFrame(frame) for frame in frames]
        frames = [frame if "id" in frame.columns else frame.with_row_index("id") for frame in frames]
        tables = [read_table(frame.drop("is")) for frame in frames]
        records = prepare(tables, chosen := ColumnOptions(**columns or {}))
        originals = Originals(records, tables)
        entity = originals.by_row([frame["is"].cast(pl.Int64) for frame in frames])
        names = ["left", "right"] if len(frames) == 2 else ["table"]
        return golden(originals, entity, GoldenOptions(names, types=chosen.types, **options))

    return run


@pytest.fixture(scope="session")
def movers():
    """People with one to four records, of whom a share has lived at two addresses."""
    from er_core.synthetic.domains import geography
    from er_core.synthetic.domains.people import facts
    from er_core.synthetic.draw import Draw

    def make(people, share, seed, blank=0.0):
        rng = np.random.default_rng(seed)
        country = geography.COUNTRIES[seed % len(geography.COUNTRIES)]
        known = pl.DataFrame(facts(Draw(rng, 2 * people), country))
        person = np.repeat(np.arange(people), rng.integers(1, 5, people))
        moved = (rng.random(people) < share)[person] & (rng.random(len(person)) < 0.5)
        own = known[person].select("first", "last", "born", "phone", "job")
        address = known[person + people * moved].select("street", "town", "region", "postcode")
        cells = pl.concat([own, address], how="horizontal").cast(pl.String)
        cells = pl.DataFrame([column.set(pl.Series(rng.random(len(person)) < blank), None) for column in cells])
        return cells.with_columns(pl.Series("is", person + 1)).with_row_index("id")

    return make
