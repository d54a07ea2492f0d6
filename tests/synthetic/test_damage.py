from random import Random

import numpy as np
import polars as pl
import pytest

from er_core.synthetic import slips
from er_core.synthetic.damage import damaged
from er_core.synthetic.draw import Draw

SLIPS = list(dict.fromkeys(slips.NAME + slips.TEXT + slips.CODE + slips.DATE))
TABLE = pl.DataFrame({"name": ["Philippa Stone"] * 2000, "town": ["Northampton"] * 2000})


@pytest.mark.parametrize("slip", SLIPS)
def test_every_slip_changes_some_text_and_copes_with_any(slip):
    text = "Philippa Stone 1984-03-07"
    assert any(slip(text, Random(seed)) != text for seed in range(5))
    assert all(len(slip(odd, Random(0))) < 20 for odd in ("", " ", "a", "東京"))


def test_damage_grows_with_its_level_from_none():
    tables = [damaged(TABLE, [slips.NAME] * 2, level, Draw(np.random.default_rng(0), 0)) for level in (0, 0.05, 0.4)]
    none, light, heavy = (table["name"].ne_missing(TABLE["name"]).mean() for table in tables)
    assert none == 0
    assert 0.01 < light < 0.12
    assert 3 * light < heavy < 0.7
