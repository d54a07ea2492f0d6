from dataclasses import replace

from er_core.read.tasks import save_task
from er_core.research.bench.speed.lookups import lookups
from er_core.research.bench.speed.processes import Bench
from er_core.research.bench.speed.timings import table
from er_core.synthetic import generate


def test_a_part_is_timed_with_a_prior_that_has_not_seen_its_tables(er, tmp_path):
    save_task(replace(generate("films", 300), family="films"), tmp_path / "data" / "films")
    speed = "bench", "speed", "--data", tmp_path / "data", "-o", tmp_path, "--generated", 0, "--rows", 1000, "--parts"
    assert "splink needs" in er(*speed, "splink", status=2).err
    [_, _, *lines] = er(*speed, "incremental").out.strip().splitlines()
    assert "Agreement" in lines[0] and "1% of them new" in lines[-1] and lines[-1].endswith("| 100.00% |")
    assert [folder.name for folder in (tmp_path / "priors").iterdir()] == ["generated"]


def test_lookups_are_timed_and_compared_with_a_full_run(tmp_path, compiled):
    opening, alone, served, from_a_file = lookups(Bench(tmp_path, tmp_path, None, 1000, 0))
    assert opening["seconds"] > 0 and served["p99_ms"] >= served["median_ms"] > 0 and from_a_file["per_second"] > 0
    assert alone["agreement"] >= 0.9 and "| one record, in Python | er |" in table([alone])


def test_the_table_sets_a_peers_median_beside_ours():
    rows = [{"work": "w", "tool": tool, "seconds": s} for tool, s in (("er", 2), ("peer", 5), ("er", 9), ("er", 1))]
    assert table(rows).splitlines()[2:] == ["| w | er | 2.00 |  |", "| w | peer | 5.00 | 2.5× |"]
