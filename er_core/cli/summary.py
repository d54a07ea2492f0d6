"""The lines that end a run: what was found, where it is, and what to do next."""

import json
import shlex

from er_core.params import Params
from er_core.project.folder import Project
from er_core.project.settings import open_settings


def update_results(project: Project, more_to_ask: bool = True) -> None:
    """Bring the results up to date with the stored snapshots, labels and settings, and print the summary."""
    from er_core.project.driver import Driver
    from er_core.project.history import versions

    with project.locked():
        params, earlier = open_settings(project).params, versions(project)
        Driver(project, params).reach("publish")
        if versions(project) != earlier:
            _print_changes(project)
        print_summary(project, params, more_to_ask)


def _print_changes(project: Project) -> None:
    """Labels teach the matcher, so they may change entities that they do not name."""
    from er_core.evaluate.headline import counted
    from er_core.project.history import past_changes

    for changes in past_changes(project, 1):
        merged, split = (changes.filter(change=kind)["before"].n_unique() for kind in ("merged", "split"))
        if merged or split:
            show = shlex.join(["er", "show", str(project.root)])
            print(f"The entities had {counted(merged, 'merge')} and {counted(split, 'split')}. To see them: {show}")


def print_summary(project: Project, params: Params, more_to_ask: bool = True) -> None:
    from er_core.evaluate.column_notes import column_notes
    from er_core.evaluate.evaluation import Evaluation
    from er_core.evaluate.headline import counted, headline
    from er_core.pipeline.stages.publishing import DATABASE_TABLES, GROUPS
    from er_core.resolve.threshold import LABELS_TO_EXPECT
    from er_core.runtime import store

    results, evaluation = project["publish"], store.load(Evaluation, project["evaluate"])
    metrics = json.loads((results / "metrics.json").read_bytes())

    def count(name: str, noun: str) -> str:
        return counted(metrics[name], noun)

    file = results / ("entities.csv" if params.short_names else "links.csv" if "links" in metrics else "clusters.csv")
    model = f" and the model in {params.model}" if params.model else ""
    print(f"{headline(metrics)}{model}.")
    if "f1" in metrics:
        precision = f"precision {metrics['precision']:.1%}, " if metrics.get("links", metrics.get("duplicates")) else ""
        print(f"Against the truth: {precision}recall {metrics['recall']:.1%}, F1 {metrics['f1']:.1%}.")
    if params.short_names:
        within = (f"{name} {metrics[f'duplicates_in.{name}']:,}" for name in params.short_names)
        print(f"Duplicates within a table: {', '.join(within)}.")
    for note in column_notes(evaluation.schema, evaluation.tables):
        print(note)
    if "labels_set_aside" in metrics:
        print(f"{count('labels_set_aside', 'label')} set aside, because a record has gone or is now another.")
    if "labels_to_ask_again" in metrics:
        print(f"{count('labels_to_ask_again', 'label')} to check, because a record was edited. `er label` asks again.")
    for rule, (rows, most) in evaluation.same_if.items():
        found = f"applies to {rows:,} rows, at most {most:,} with one value" if rows else "applies to no rows"
        print(f"The rule that {rule} {found}.")
    if "ruled_out" in metrics:
        print(f"The hard rules kept {count('ruled_out', 'likely pair')} apart.")
    if metrics["contradictions"]:
        print(f"{count('contradictions', 'label')} could not be obeyed along with the rest: see the report.")
    if "to_review" in metrics:
        review = f": er label {shlex.quote(str(project.root))} --review" if metrics["to_review"] else "."
        if "expected_precision" in metrics:
            print(f"The model expects a precision of {metrics['expected_precision']:.1%}, which `er audit` checks.")
        else:
            print(f"With under {LABELS_TO_EXPECT} labels the model cannot promise a precision. `er audit` measures it.")
        print(f"{count('to_review', 'doubtful pair')} to review{review}")
    if (results / GROUPS).exists() and (groups := json.loads((results / GROUPS).read_bytes())):
        print(f"A golden record takes these from one record: {'; '.join(map(' + '.join, groups))}.")
    print(f"  Results  {file}\n  Report   {results / 'report.html'}")
    if params.export.format != "none":
        print(f"  Tables   {results / 'tables'}")
    if params.export.database:
        names = ", ".join(params.export.database_prefix + name for name in DATABASE_TABLES)
        print(f"  Database {params.export.database}: {names}")
    print(evaluation.verdict)
    if more_to_ask and not params.model:
        print(f"To improve them, answer a few questions: er label {shlex.quote(str(project.root))}")
