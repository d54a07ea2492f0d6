"""Labels and entity ids are stored with these hashes, so the values here must hold in every release."""

import numpy as np
import polars as pl
from xxhash import xxh32_intdigest

from er_core.identity.rows import BLANK, Rows, folded, hash_cells
from er_core.read import read_table


def test_the_fold_and_the_keys_never_change():
    values = pl.Series(["  José O'NEIL-Smith ", "ＡＢ ﬁ", "Ива́н, 东京", "(312) 555-0141", "--", None])
    assert folded(values).to_list() == ["jose oneil smith", "ab fi", "иван 东京", "312 555 0141", "", ""]
    rows = Rows.of(read_table(pl.DataFrame({"id": ["7"], "name": ["Ann"], "town": ["Ayr"]})))
    assert rows.first_keys("table").tolist() == [5114391431909750556]


def test_the_kernel_gives_the_librarys_hash_of_the_folded_text():
    rng = np.random.default_rng(0)
    letters = list("abcXYZ019 -_.,'@\t\x00") * 4 + list("éÖ東\u0301’")
    values = pl.Series([None, *("".join(rng.choice(letters, size % 70)) for size in range(700))])
    expected = [xxh32_intdigest(text.encode()) if text else BLANK for text in folded(values)]
    assert hash_cells(values).tolist() == expected
