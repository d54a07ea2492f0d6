"""The driver of the Python API: it keeps a run in memory, with no project folder."""

from typing import Any

from er_core.core.labels import NO_LABELS
from er_core.params import Params
from er_core.pipeline.stage_call import announced, run_stage, shipped_prior
from er_core.pipeline.table import HISTORY, INPUTS, PRIOR, STAGES, leading_to

_NOTHING_GIVEN = dict.fromkeys((*INPUTS, HISTORY)) | {"labels": NO_LABELS, "sources": ()}


class InMemory:
    """`values` has the inputs that were given. A stage runs when its output is first asked for."""

    def __init__(self, params: Params, values: dict[str, Any]) -> None:
        self.params, self._values = params, _NOTHING_GIVEN | values

    def fetch(self, name: str) -> Any:
        if name == PRIOR and name not in self._values:
            return shipped_prior()
        if name not in self._values:
            with announced(STAGES[name], self.params, self.fetch):
                self._values[name] = run_stage(STAGES[name], self.params, self.fetch)
        return self._values[name]

    def complete(self) -> "InMemory":
        """Run every stage. The features are not kept, since they are most of the memory and can be made again."""
        for at, stage in enumerate(stages := leading_to("evaluate")):
            if stage.name != "compare" or "pretrain" not in self._values:
                self.fetch(stage.name)
            if not any("compare" in later.needs for later in stages[at + 1 :]):
                self._values.pop("compare", None)
        return self

    def with_inputs(self, **inputs: Any) -> "InMemory":
        """A new run with these inputs replaced. It reuses the outputs that do not depend on them."""
        stale = set(inputs)
        for stage in STAGES.values():
            if stale.intersection(stage.needs):
                stale.add(stage.name)
        return InMemory(
            self.params, {name: value for name, value in self._values.items() if name not in stale} | inputs
        )
