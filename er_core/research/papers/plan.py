"""Every run of the experiments, in the order in which they are made: one seed of everything before the next."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from er_core.research.papers.scale import Setting

GENRES = {
    "citation": ("dblp_acm", "dblp_scholar", "cora"),
    "restaurant": ("fodors_zagats", "zomato_yelp"),
    "software": ("amazon_google",),
}
BUDGETS = {"dblp_acm": 400, "dblp_scholar": 1000, "cora": 1000, "fodors_zagats": 100, "amazon_google": 1200}
"""The targets, and the labels that active learning may ask for on each."""

SIZES: dict[str, list[int | None]] = {
    "dblp_acm": [100, 200, 400, 1000, 3000, None],
    "dblp_scholar": [200, 500, 1000, None],
    "cora": [200, 500, 1000, None],
    "fodors_zagats": [None],
    "amazon_google": [200, 600, 1200],
}
"""How many random labels the network and the baselines are given. None is all."""

HEADLINE = ("dblp_acm", "dblp_scholar")
SAMPLERS_TARGET, SAMPLERS_BUDGET = "dblp_acm", 300
RANKING_SETS = (
    *("abt_buy", "amazon_google", "walmart_amazon", "dblp_acm"),
    *("dirty_dblp_acm", "dblp_scholar", "fodors_zagats", "cora"),
)
SETS = tuple(dict.fromkeys((*(name for sets in GENRES.values() for name in sets), *RANKING_SETS)))


@dataclass(frozen=True)
class Run:
    """`function`, in this package, is called with `arguments`, after the runs that it `needs`. It reads `sets`."""

    name: str
    method: str
    function: str
    arguments: dict[str, Any]
    needs: tuple[str, ...] = ()
    sets: tuple[str, ...] = ()


def plan(
    setting: Setting, data: str, present: Collection[str], vectors: str | None, with_truth: Sequence[str] = ()
) -> list[Run]:
    """The runs that the folder `data` allows. The sets that are `present` have splits.

    Those `with_truth` have two tables and all their true links, so our own candidates can be labelled.
    """
    genres = {genre: [name for name in sets if name in present] for genre, sets in GENRES.items()}
    targets = [(genre, name) for genre, sets in genres.items() for name in sets if name in BUDGETS]
    runs = [
        Run(genre, "embed", "deep:embed_genre", {"data": data, "sets": sets, "vectors": vectors}, sets=tuple(sets))
        for genre, sets in genres.items()
        if set(sets) & BUDGETS.keys()
    ]
    for seed in range(max(setting.seeds, setting.headline_seeds)):
        for genre, target in targets:
            for run in _deep_runs(setting, genre, target, seed, has_sources=len(genres[genre]) > 1):
                headline = target in HEADLINE and run.method in ("adaptation", "DTAL", "DL")
                runs += [run] * (seed < (setting.headline_seeds if headline else setting.seeds))
    for _, target in targets:
        arguments = {"data": data, "target": target, "sizes": SIZES[target], "seeds": setting.seeds}
        runs.append(Run(f"{target}-baselines", "baselines", "classical:baselines", arguments, sets=(target,)))
    for method, function, sets in (
        ("ranking", "classical:ranking", [name for name in RANKING_SETS if name in present]),
        ("blocks", "own_candidates:ranking", with_truth),
    ):
        for target in sets:
            arguments = {"data": data, "target": target, "pairs": setting.ranking_pairs, "seed": 0}
            runs.append(Run(f"{target}-{method}", method, function, arguments, sets=(target,)))
    for genre, target in targets[:1]:
        for size in (16, 32):
            arguments = {"genre": genre, "target": target, "batch_size": size}
            runs.append(Run(f"{target}-speed-{size}", "speed", "network_speed:side_by_side", arguments, (genre,)))
    return runs


def _deep_runs(setting: Setting, genre: str, target: str, seed: int, has_sources: bool) -> Iterator[Run]:
    def run(method: str, function: str, /, **arguments: Any) -> Run:
        common = {"genre": genre, "target": target, "seed": seed}
        needs = (genre, arguments["start"]) if arguments.get("start") else (genre,)
        return Run(f"{target}-{method}-{seed}", method, f"deep:{function}", common | arguments, needs)

    def schedule(pairs_seen: int | None) -> dict[str, int | None]:
        return {"batch_size": setting.batch_size, "pairs_seen": pairs_seen}

    active = {
        "schedule": schedule(setting.seen_in_a_round),
        "budget": BUDGETS[target],
        "sampler": "confident-partition",
    }
    if has_sources:
        sources = {"pairs": setting.source_pairs, "schedule": schedule(setting.seen_of_sources)}
        yield run("source", "from_sources", method="sources", **sources)
        yield run("reversal", "from_sources", method="reversal", **sources)
        yield (adapted := run("adaptation", "from_sources", method="adaptation", **sources))
        yield run("DTAL", "active_learning", start=adapted.name, **active)
        for sampler in ("confident", "partition", "entropy") if target == SAMPLERS_TARGET else ():
            yield run(
                sampler,
                "active_learning",
                start=adapted.name,
                **active | {"sampler": sampler, "budget": SAMPLERS_BUDGET},
            )
    limits = {"schedule": schedule(setting.seen_of_random_labels), "dev_pairs": setting.dev_pairs}
    yield run("DL", "on_random_labels", sizes=SIZES[target], **limits)
    if genre != "restaurant":
        yield run("DAL", "active_learning", start=None, **active)
