from dataclasses import replace

import numpy as np

from er_core.block import block
from er_core.compare import compare, shared_fields
from er_core.compare.between_tables import without_false_differences, worthless_fields
from er_core.compare.features import FIELD
from er_core.prepare import prepare
from er_core.synthetic.demo import three_systems

CRM, BILLING, SHOP = three_systems(600, seed=0).tables


def compared(*tables):
    records = prepare(tables)
    return records, compare(records, block(records))


def test_tables_that_mean_the_same_keep_all_their_evidence():
    records, candidates = compared(CRM, BILLING, SHOP)
    assert without_false_differences(records, candidates) is candidates


def test_a_column_that_means_something_else_in_one_table_counts_only_between_the_others():
    unrelated = SHOP.values["mobile"].shuffle(seed=0)
    records, candidates = compared(CRM, BILLING, replace(SHOP, values=SHOP.values.with_columns(unrelated)))
    phone = [records.schema.fields[at].name for at in shared_fields(records.schema)].index("phone")
    assert np.argwhere(worthless_fields(records, candidates)).tolist() == [
        [*tables, phone] for tables in ((0, 2), (1, 2), (2, 0), (2, 1))
    ]
    before, after = (c.of_fields[:, phone] for c in (candidates, without_false_differences(records, candidates)))
    one, other = (records.table_of_record[end] == 2 for end in (candidates.pairs.left, candidates.pairs.right))
    assert (before[one == other] == after[one == other]).all()
    differing = (
        (one != other) & (before[:, FIELD.edit] > 0) & (before[:, [FIELD.edit, FIELD.more_found]] < 200).all(axis=1)
    )
    assert differing.sum() > 1000
    assert not after[differing].any()
