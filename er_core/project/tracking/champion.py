"""Register a run's model, and decide whether it takes the `champion` alias."""

import json
import logging
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Ints
from er_core.core.labels import in_force
from er_core.core.pairs import UNSURE, Answers, Pairs
from er_core.errors import UserError
from er_core.match.interface import matcher_named
from er_core.pipeline.inputs import load_model, matcher_of
from er_core.pipeline.memory import InMemory
from er_core.pipeline.stage_call import StageInputs, run_stage
from er_core.pipeline.table import STAGES
from er_core.project.driver import Driver
from er_core.project.registry import SCHEME, model_folder
from er_core.project.tracking.experiments import Destination

log = logging.getLogger(__name__)

ALIAS = "champion"
LABELS_UNTIL = "labels_until"
FOLDS = 5


def register(client: Any, driver: Driver, destination: Destination, logged: Any) -> None:
    """The first model is the champion. A later one must be no worse on the labels that the champion never saw."""
    from mlflow.exceptions import MlflowException

    name, used = destination.model, _labels_used(driver)
    try:
        client.create_registered_model(name, destination.tags)
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise
    tags = {LABELS_UNTIL: str(used["time"].max() or "0")}
    version = client.create_model_version(name, logged.model_uri, logged.run_id, tags, model_id=logged.model_id).version
    # MLflow's pages show a logged model as registered by this tag, which the client does not set.
    client.set_logged_model_tags(
        logged.model_id, {"mlflow.modelVersions": json.dumps([{"name": name, "version": version}])}
    )
    aliases = client.get_registered_model(name).aliases
    if ALIAS in aliases:
        since = client.get_model_version(name, aliases[ALIAS]).tags.get(LABELS_UNTIL, "0")
        wins, reason = _contest(driver, f"{SCHEME}{name}@{ALIAS}", used.filter(pl.col("time") > since))
    else:
        wins, reason = True, "there was none"
    verdict = f"{'is now' if wins else 'is not'} the {ALIAS}: {reason}"
    client.set_model_version_tag(name, version, "verdict", verdict)
    if wins:
        client.set_registered_model_alias(name, ALIAS, version)
    log.info("Version %s of the model %s %s", version, name, verdict)


def _labels_used(driver: Driver) -> pl.DataFrame:
    """A person's labels that this run learned from. Those given since it began are not among them."""
    answers = driver.fetch("learn").answers.taught
    learned = pl.DataFrame({"left": answers.pairs.left, "right": answers.pairs.right, "label": answers.label})
    stored = in_force(driver.fetch("validate"), driver.fetch("labels")).cast({"label": pl.Int32})
    return stored.join(learned.filter(pl.col("label") != UNSURE), on=["left", "right", "label"])


def _contest(driver: Driver, champion: str, newer: pl.DataFrame) -> tuple[bool, str]:
    if len(newer) < (needed := driver.params.tracking.promotion_labels):
        return False, f"{len(newer)} labels are newer than the {ALIAS}, and it takes {needed}"
    answers = driver.fetch("learn").answers.taught
    held = np.sort(answers.pairs.find(Pairs(newer["left"].to_numpy(), newer["right"].to_numpy())))
    try:
        with model_folder(driver.project, champion) as folder:
            model = load_model(folder, matcher := matcher_of(folder))
    except (UserError, OSError):
        return False, f"the {ALIAS} cannot be loaded to compare it with. Delete that alias to have the next one take it"
    try:
        theirs = _verdicts_of(model, matcher, driver, answers.pairs[held])
    except UserError:
        return True, f"the {ALIAS} needs columns that the tables no longer have"
    ours, truth = _out_of_fold(driver, answers, held), answers.label[held] == 1
    mistakes = int((ours != truth).sum()), int((theirs != truth).sum())
    reason = f"on {len(held)} newer labels it made {mistakes[0]} mistakes out of fold, and the other {mistakes[1]}"
    return mistakes[0] <= mistakes[1], reason


def _out_of_fold(driver: Driver, answers: Answers, held: Ints) -> Bools:
    """Cross-validate: predict each held-out label with a matcher that was trained without its fold."""
    cache = driver.project["cache"]
    learner = matcher_named(driver.params.matcher).learner(
        StageInputs(STAGES["learn"], driver.params, driver.fetch, cache), None
    )
    verdicts, by_label = np.zeros(len(held), np.bool_), np.argsort(answers.label[held], kind="stable")
    for fold in filter(len, (by_label[start::FOLDS] for start in range(FOLDS))):
        learner.teach(rest := answers[np.delete(np.arange(len(answers)), held[fold])])
        learned = replace(driver.fetch("learn"), scored=learner.scored(), answers=rest)
        without = Driver(driver.project, driver.params, driver.values | {"learn": learned})
        without.values["rank"] = run_stage(STAGES["rank"], driver.params, without.fetch, cache)
        verdicts[fold] = _matches(without.fetch, answers.pairs[held[fold]])
    return verdicts


def _verdicts_of(model: Any, matcher: str, driver: Driver, rows: Pairs) -> Bools:
    """A saved model's predictions for these pairs. It can order rows differently, so they are mapped by id."""
    params = driver.params.model_copy(update={"model": ALIAS, "matcher": matcher})
    values = {"tables": driver.fetch("tables"), "model": model}
    run = InMemory(params, values)
    theirs = run.fetch("validate").rows.select("table", "id").with_row_index("at")
    at = driver.fetch("validate").rows.join(theirs, on=["table", "id"], maintain_order="left")["at"].to_numpy()
    return _matches(run.fetch, Pairs.of(at[rows.left], at[rows.right]))


def _matches(fetch: Any, rows: Pairs) -> Bools:
    """Whether the scores make each pair of rows a match. A pair that is not a candidate is not a match."""
    at = fetch("block").find(fetch("validate").records_of(rows))
    return np.append(fetch("rank").logit, -1)[at] > 0
