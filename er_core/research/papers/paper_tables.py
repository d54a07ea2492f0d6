"""The papers' tables in Markdown, with our figures beside theirs."""

from collections.abc import Iterator, Sequence

import polars as pl
from scipy.stats import ttest_rel

from er_core.research.markdown import markdown
from er_core.research.papers.classical import CLASSIFIERS
from er_core.research.papers.plan import BUDGETS, GENRES, SAMPLERS_BUDGET, SAMPLERS_TARGET
from er_core.research.papers.published import ALL, ASKED, F1

Line = tuple[str, str, int]  # a set, a method, and a number of labels

NAMES = {
    "source": "Train on source",
    "reversal": "+ gradient reversal alone",
    "adaptation": "+ adaptation",
    "confident": "High-confidence",
    "partition": "Partition",
    "entropy": "Top K entropy",
}
RANKERS = {"logistic": "the paper's", "lambdamart": "LambdaMART", "joint": "trained with the classifier"}


def tables(rows: pl.DataFrame) -> str:
    """Lines for which no run has been made are left out."""
    transfer = [("source", 0), ("reversal", 0), ("adaptation", 0)]
    table_3 = [(name, *line) for name in GENRES["citation"] for line in (*transfer, ("DL", ALL))]
    table_4 = [
        (name, method, labels)
        for name in GENRES["citation"]
        for labels, methods in ((BUDGETS[name], ("DTAL", "DAL", "DL", "SVM")), (ALL, ("DL", "SVM")))
        for method in methods
    ]
    table_5 = [("fodors_zagats", *line) for line in (*transfer, ("DTAL", BUDGETS["fodors_zagats"]), ("DL", ALL))]
    table_6 = [(SAMPLERS_TARGET, name, SAMPLERS_BUDGET) for name in ("confident", "partition", "DTAL", "entropy")]
    published = rows.filter(pl.col("family").is_null())
    ours = rows.drop_nulls("family").with_columns(target="family")  # related sets count as one
    sections = {
        "Table 3: transfer, citations": _quality(rows, table_3),
        "Table 4: few labels, and all": _quality(rows, table_4),
        "Table 5: restaurants": _quality(rows, table_5),
        "Table 6: samplers": _quality(rows, table_6),
        "Table 7: what the questions turned out to be": _asked(rows),
        "Ranking the published candidates: F1 without the feature / with it": _ranking(published),
        "Ranking the published candidates: paired t-tests": _significance(published),
        "Ranking our own candidates: F1 without the feature / with it": _ranking(ours),
        "Ranking our own candidates: paired t-tests": _significance(ours),
        "Speed": _speed(rows),
    }
    cost = rows.unique("run")["cpu_seconds"]
    text = "".join(f"## {title}\n\n{table}\n" for title, table in sections.items() if table)
    return f"{text}{len(cost)} runs took {cost.sum() / 60:.0f} CPU minutes.\n"


def _seeds(rows: pl.DataFrame, line: Line) -> pl.DataFrame:
    target, method, labels = line
    return rows.filter(
        pl.col("all_labels") if labels == ALL else pl.col("labels") == labels, target=target, method=method
    )


def _quality(rows: pl.DataFrame, lines: Sequence[Line]) -> str:
    def cells(line: Line, seeds: pl.DataFrame) -> Sequence[object]:
        precision, recall, f1 = (100 * seeds[name].to_numpy() for name in ("precision", "recall", "f1"))
        ours = f"{f1.mean():.2f}" + (f" ± {f1.std(ddof=1):.2f}" if len(f1) > 1 else "")
        about = line[0], NAMES.get(line[1], line[1]), f"{seeds['labels'][0]:,}", len(f1)
        return *about, f"{precision.mean():.1f}", f"{recall.mean():.1f}", ours, "{:.2f} ± {:.2f}".format(*F1[line])

    header = "Set", "Method", "Labels", "Seeds", "Precision", "Recall", "F1", "Paper's F1"
    return markdown(header, (cells(line, seeds) for line in lines if len(seeds := _seeds(rows, line))))


def _asked(rows: pl.DataFrame) -> str:
    lines = []
    for method, name in (("DTAL", "With partition"), ("confident", "Without")):
        if len(seeds := _seeds(rows, (SAMPLERS_TARGET, method, SAMPLERS_BUDGET))):
            ours = seeds.select("fp", "tp", "fn", "tn").mean().row(0)
            lines.append([name, *(f"{one:.1f} ({theirs})" for one, theirs in zip(ours, ASKED[method], strict=True))])
    return markdown(("Ours (paper's)", "FP", "TP", "FN", "TN"), lines)


def _by_ranker(rows: pl.DataFrame) -> pl.DataFrame:
    """The mean F1 of the folds for each set, classifier and ranker, beside that with no ranker."""
    means = (
        rows.drop_nulls("ranker").group_by("target", "method", "ranker", maintain_order=True).agg(100 * pl.mean("f1"))
    )
    without = means.filter(ranker="none").select("target", "method", without=pl.nth(-1))
    return means.rename({means.columns[-1]: "f1"}).join(without, on=["target", "method"], maintain_order="left")


def _ranking(rows: pl.DataFrame) -> str:
    sets = _by_ranker(rows).filter(ranker="logistic").partition_by("target")
    lines = ([one["target"][0], *(f"{a:.1f} / {b:.1f}" for a, b in one["without", "f1"].iter_rows())] for one in sets)
    return markdown(("Set", *CLASSIFIERS), lines)


def _significance(rows: pl.DataFrame) -> str:
    def lines() -> Iterator[Sequence[object]]:
        for ranker, name in RANKERS.items():
            tests = _by_ranker(rows).filter(ranker=ranker)
            for classifiers, some in (("all four", tests), (CLASSIFIERS[0], tests.filter(method=CLASSIFIERS[0]))):
                gain = (some["f1"] - some["without"]).to_numpy()
                if len(gain) > 1 and (ranker != "joint" or classifiers != "all four"):
                    p = ttest_rel(some["f1"], some["without"]).pvalue
                    yield name, classifiers, f"{(gain > 0).sum()} of {len(gain)}", f"{gain.mean():+.2f}", f"{p:.2g}"

    return markdown(("Ranker", "Classifiers", "Better in", "Mean gain in F1", "p"), lines())


def _speed(rows: pl.DataFrame) -> str:
    lines = (
        [
            row["batch_size"],
            row["network"],
            *(f"{row[work]:.2f} s ({plain[work] / row[work]:.1f}×)" for work in ("training", "scoring")),
            f"{row['difference']:.0e}",
        ]
        for plain, *others in (run.to_dicts() for run in rows.drop_nulls("network").partition_by("run"))
        for row in (plain, *others)
    )
    return markdown(("Batch", "Network", "Training", "Scoring all candidates", "Largest difference in a logit"), lines)
