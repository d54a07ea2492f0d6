"""How MLflow's pages show an experiment: its runs with their main figures, and their plots side by side."""

import json

VIEW = "figures"
PLOTS = ("learning curve", "scores", "entity sizes")

_FIGURES = ("labels", "f1", "precision", "recall", "audit_precision", "audit_recall", "links", "duplicates")
_GRID = {"type": "IMAGE", "imageKeys": PLOTS, "step": 0, "showRunParams": False, "runsCountToCompare": 10}
# The pages' own defaults. Those of an older server fail on a view that lacks them.
_DEFAULTS = {
    **{"searchFilter": "", "orderByKey": "attributes.start_time", "orderByAsc": False, "startTime": "ALL"},
    **{"lifecycleFilter": "Active", "modelVersionFilter": "All Runs", "datasetsFilter": [], "groupBy": None},
    **{"runsExpanded": {}, "runsPinned": [], "runsHidden": [], "runsVisibilityMap": {}, "groupsExpanded": {}},
    **{"runsHiddenMode": "FIRST_10_RUNS", "hideEmptyCharts": True, "useGroupedValuesInCharts": True},
}
_STATE = {
    "selectedColumns": ["attributes.`Models`", *(f"metrics.`{name}`" for name in _FIGURES)],
    "compareRunSections": [
        {"uuid": "plots", "name": "Plots", "display": True, "columns": 1, "cardHeight": 800},
        *({"uuid": name, "name": name, "display": True} for name in ("Model metrics", "System metrics")),
    ],
    "compareRunCharts": [{"uuid": "grid", "metricSectionId": "plots", **_GRID}],
}

EXPERIMENT_TAGS = {
    "mlflow.experimentKind": "custom_model_development",  # or the pages take it for one of traces, and hide its runs
    f"mlflow.sharedViewState.{VIEW}": json.dumps(_DEFAULTS | _STATE),
}
