import numpy as np
import polars as pl
import pytest

from er_core.prepare import ColumnOptions, prepare
from er_core.read import read_table
from er_core.read.table_names import with_names
from er_core.synthetic.demo import three_systems

TASK = three_systems(400, seed=2)
CRM, BILLING, SHOP = (table.values for table in TASK.tables)
NAME = (("first_name", "last_name"), ("account_holder",), ("customer",))
ADDRESS = (("street", "town", "postcode"), ("billing_address",), ("ship_to", "ship_city", "ship_zip"))
EMAIL = (("email",), ("invoice_email",), ("login",))
PHONE = (("phone",), ("telephone",), ("mobile",))
BORN = (("date_of_birth",), ("born",), ())
PECULIAR = {((), ("plan",), ()), ((), (), ("newsletter",))}


def schema_of(*frames, **options):
    tables = with_names(map(read_table, frames), [f"t{number}" for number in range(len(frames))])
    return prepare(tables, ColumnOptions(**options)).schema


def groups(*frames, **options):
    return {field.columns for field in schema_of(*frames, **options).fields}


def test_split_joined_missing_and_peculiar_columns_are_aligned_together():
    assert groups(CRM, BILLING, SHOP) == {NAME, ADDRESS, EMAIL, PHONE, BORN, *PECULIAR}


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_tables_columns_and_rows_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(3)
    frames = [(CRM, BILLING, SHOP)[n] for n in order]
    frames = [frame[rng.permutation(len(frame))].select(*rng.permutation(frame.columns)) for frame in frames]
    assert {tuple(group[n] for n in np.argsort(order)) for group in groups(*frames)} == groups(CRM, BILLING, SHOP)


def test_a_hand_alignment_overrides_and_other_tables_may_join_it():
    found = groups(CRM, BILLING, SHOP, align=["t0:last_name=t1:account_holder", "t2:mobile="])
    assert (("last_name",), ("account_holder",), ("customer",)) in found
    assert {((), (), ("mobile",)), (("phone",), ("telephone",), ())} <= found


def test_only_keeps_a_column_and_its_partners_in_every_table():
    assert groups(CRM, BILLING, SHOP, only=["login"]) == {EMAIL}


def test_a_hundred_tables_of_three_layouts_are_aligned():
    frames = [(CRM, BILLING, SHOP)[n % 3][n : n + 150] for n in range(100)]
    found = groups(*frames)
    assert {group[:3] for group in found} >= {NAME, EMAIL}
    assert all(group[n] == group[n % 3] for group in found for n in range(100))


def test_a_column_that_names_its_table_is_no_evidence():
    frames = [frame.with_columns(system=pl.lit(f"system {n}")) for n, frame in enumerate((CRM, BILLING, SHOP))]
    schema = schema_of(*frames)
    assert {field.columns for field in schema.fields} == groups(CRM, BILLING, SHOP)
    assert schema.left_out == (("system",),) * 3


def test_a_shared_key_is_evidence_and_a_tables_own_numbering_is_not():
    entity = TASK.truth["entity"].cast(pl.Int64)
    starts = np.cumsum([0, len(CRM), len(BILLING)])
    frames = [
        frame.with_columns(number=5000 + entity[start : start + len(frame)]).unique("number", maintain_order=True)
        for frame, start in zip((CRM, BILLING, SHOP), starts.tolist(), strict=True)
    ]
    frames = [frame.rename({"number": "uid"}).with_row_index("row_id", 1) for frame in frames]
    schema = schema_of(*frames)
    assert (("uid",),) * 3 in {field.columns for field in schema.fields}
    assert schema.keys == (("row_id",),) * 3


def test_among_many_fields_the_rare_ones_are_left_out():
    rng = np.random.default_rng(0)
    frames = [
        CRM.with_columns(
            pl.Series(f"trait {n} {k}", rng.choice(["abcd"[n] + "klmno"[k] + end for end in "xy"], len(CRM)))
            for k in range(5)
        )
        for n in range(4)
    ]
    schema = schema_of(*frames)
    assert {name for field in schema.fields for name in field.columns[0]} == set(CRM.columns)
    assert len(schema.left_out[0]) == 5


def test_one_table_that_is_a_stack_is_aligned_and_its_source_column_left_out():
    frames = [frame.with_columns(source=pl.lit(name)) for name, frame in zip("abc", (CRM, BILLING, SHOP), strict=True)]
    schema = prepare([read_table(pl.concat(frames, how="diagonal"))]).schema
    expected = {frozenset(sum(group, ())) for group in (NAME, ADDRESS, EMAIL, PHONE, BORN, *PECULIAR)}
    assert {frozenset(field.columns[0]) for field in schema.fields} == expected
    assert schema.left_out == (("source",),)


def test_a_table_with_two_columns_that_exclude_each_other_is_no_stack():
    home = pl.int_range(pl.len()) % 2 == 0
    table = CRM.with_columns(phone=pl.when(home).then("phone"), work=pl.when(~home).then("phone"))
    assert all(len(field.columns[0]) == 1 for field in prepare([read_table(table)]).schema.fields)
