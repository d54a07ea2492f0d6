import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from er_core.evaluate.highlight import marked, marked_against_commonest
from er_core.prepare.originals import Line
from er_core.runtime.terminal import table_of_text


def shown(*values, agree=False, mark=marked):
    def written(text, differs, fold):
        return f"<{fold}>" if fold else f"[{text}]" if differs else text

    return ["".join(written(*run) for run in runs) for runs in mark(Line("", values, agree, ""))]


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
        ["[2.5] mg", "[25] mg"],
        ["2[.]5mg", "25mg"],
        ["2.5mg", "2.5 mg"],
        ["[.5] l", "[5] l"],
        ["[−252]", "[252]"],
        ["−252 m", "-252 m"],
        ["A[+]", "A[−]"],
        ["AB[-] donor", "AB donor"],
        ["[<]5", "[>]5"],
        ["[03/04]", "[04/03]"],
        ["Flat [3], [12] High St", "Flat [12], [3] High St"],
        ["12 Mill Lane", "Mill Lane 12"],
        ["[1/2] inch", "[12] inch"],
        ["555-1234", "555 1234"],
        ["Lee-Smith - Ann", "Ann Lee Smith"],
    ],
)
def test_what_the_other_value_lacks_is_marked(expected):
    values = [value.replace("[", "").replace("]", "") for value in expected]
    assert shown(*values) == expected


def test_values_that_are_read_alike_have_no_marks():
    assert shown("3 Feb 2020", "2020-02-03", agree=True) == ["3 Feb 2020", "2020-02-03"]


def test_a_sign_that_the_matcher_overlooks_is_marked():
    assert shown("lift -252", "Lift 252", agree=True) == ["lift [-252]", "Lift [252]"]
    assert shown("$5", "€5", agree=True) == ["[$]5", "[€]5"]
    assert shown("$1,000", "1000", agree=True) == ["$1,000", "1000"]


TERMS = "The tenant shall not sublet the flat, and shall keep it clean. " * 60


@pytest.mark.parametrize(
    ("one", "other"),
    [("Rent is [900].", "Rent is [700]."), ("It shall [not] end.", "It shall end."), ("Al pays Bo.", "Bo pays Al.")],
)
def test_long_texts_are_folded_around_their_difference(one, other):
    values = (TERMS + middle.replace("[", "").replace("]", "") + " " + TERMS for middle in (one, other))
    for text, middle in zip(shown(*values), (one, other), strict=True):
        assert (middle in text, text.count("equal characters>"), len(text) < 400) == (True, 2, True)


def test_a_long_text_that_differs_throughout_says_how_much_is_not_shown():
    assert shown("ab " * 1000, "xy " * 1000)[0].endswith("]<1,000 more characters>")


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(), st.text(), st.sampled_from(["", TERMS, "字" * 900]))
def test_marking_changes_no_text(one, other, padding):
    values = padding + one + padding, padding + other
    assert tuple("".join(run.text for run in runs) for runs in marked(Line("", values, False, ""))) == values


@settings(derandomize=True, database=None, deadline=None)
@given(*[st.lists(st.sampled_from(["1", "2", "12", "1.2", "-1", "-1.2", "0.12"]), min_size=1, max_size=2)] * 2)
def test_numbers_are_marked_exactly_when_they_differ(one, other):
    assert ("[" in "".join(shown(" x ".join(one), " x ".join(other)))) == (one != other)


def test_wide_characters_line_up_in_a_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    assert table_of_text([("王小明", "a"), ("Ann Lee of Long Lane", "b")]).splitlines() == [
        "  王小明          a",
        "  Ann Lee of      b",
        "  Long Lane",
    ]


def test_an_entity_s_values_are_marked_against_the_commonest():
    values = "Bo Lee", "Ann Lee", "", "Ann Lee"
    assert shown(*values, mark=marked_against_commonest) == ["[Bo] Lee", *values[1:]]
    assert shown(*values[:3], mark=marked_against_commonest) == ["[Bo] Lee", "[Ann] Lee", ""]
