"""How much work the experiments do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Setting:
    """The size of the experiments. The defaults are the papers', and None is no limit.

    `headline_seeds` is for DTAL and DL on the two DBLP sets. Training takes up to 20 epochs, and starts no new one
    after the number of pairs in a `seen_` setting. `source_pairs` are drawn from each source, `dev_pairs` choose DL's
    best epoch, and `ranking_pairs` are drawn from each set for the ranking table.
    """

    seeds: int = 5
    headline_seeds: int = 5
    batch_size: int = 16
    seen_of_sources: int | None = None
    seen_in_a_round: int | None = None
    seen_of_random_labels: int | None = None
    source_pairs: int | None = None
    dev_pairs: int | None = None
    ranking_pairs: int | None = None


SETTINGS = {
    "full": Setting(),
    "cpu": Setting(
        seeds=2,
        headline_seeds=3,
        batch_size=32,
        seen_of_sources=32_000,
        seen_in_a_round=1500,
        seen_of_random_labels=30_000,
        source_pairs=2000,
        dev_pairs=1500,
        ranking_pairs=6000,
    ),
}
