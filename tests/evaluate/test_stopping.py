import polars as pl

from er_core.evaluate.stopping import Progress, StoppingSignal


def links(start, end):
    return pl.select(left_id=pl.int_range(start, end).cast(str), right_id=pl.int_range(start, end).cast(str))


def test_labels_have_stopped_helping_only_after_a_whole_quiet_window():
    signal = StoppingSignal()
    signal.note(0, links(0, 1000))
    assert signal.note(10, links(20, 1030)) == Progress(10, 50, 1010, False)
    assert signal.note(50, links(20, 1030)) == Progress(50, 50, 1010, False)
    assert signal.note(60, links(20, 1031)) == Progress(50, 1, 1011, True)


def test_clusters_change_by_their_pairs_and_not_their_names():
    signal = StoppingSignal()
    signal.note(0, pl.DataFrame({"id": list("abcd"), "cluster": [1, 1, 2, 2]}))
    assert signal.note(1, pl.DataFrame({"id": list("abcd"), "cluster": [7, 7, 7, 1]})).changed == 3


def test_the_quiet_must_last_as_long_as_the_changes_did():
    signal = StoppingSignal()
    settled = [n for n in range(0, 500, 10) if signal.note(n, links(0, 1000 + 2 * min(n, 150))).settled]
    assert 300 <= settled[0] <= 340
