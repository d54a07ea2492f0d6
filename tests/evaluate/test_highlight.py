import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from er_core.evaluate.highlight import marked
from er_core.prepare.originals import Line
from er_core.runtime.terminal import table_of_text


def shown(*values, agree=False):
    return ["".join(f"[{t}]" if differs else t for t, differs in runs) for runs in marked(Line("", values, agree, ""))]


@pytest.mark.parametrize(
    "expected",
    [
        ["José GARCIA", "Garcia, Jose"],
        ["Ann Sm[i]th", "Ann Sm[y]th"],
        ["12 [Mill Lane]", "12 [Fox Road]"],
        ["北京市朝阳区建国路[88]号", "北京市朝阳区建国路[99]号"],
        ["AB 1234", "AB1234"],
        ["राजेश कुमा[री]", "राजेश कुमार"],
        ["only here", ""],
    ],
)
def test_what_the_other_value_lacks_is_marked(expected):
    values = [value.replace("[", "").replace("]", "") for value in expected]
    assert shown(*values) == expected


def test_values_that_are_read_alike_have_no_marks():
    assert shown("3 Feb 2020", "2020-02-03", agree=True) == ["3 Feb 2020", "2020-02-03"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(), st.text())
def test_marking_changes_no_text(one, other):
    assert ["".join(text for text, _ in runs) for runs in marked(Line("", (one, other), False, ""))] == [one, other]


def test_wide_characters_line_up_in_a_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    assert table_of_text([("王小明", "a"), ("Ann Lee of Long Lane", "b")]).splitlines() == [
        "  王小明          a",
        "  Ann Lee of      b",
        "  Long Lane",
    ]
