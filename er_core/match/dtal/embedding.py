"""The `embed` stage: the target and the sources as tokens, in one space of vectors."""

from dataclasses import dataclass

from er_core.match.dtal.embed import Embedded, Space, tokenise, train_space
from er_core.match.dtal.embed import embed as with_vectors
from er_core.match.dtal.examples import Source
from er_core.match.dtal.source_pairs import generated_sources, labelled
from er_core.match.interface import Inputs
from er_core.match.rank.ranked_model import unranked
from er_core.prepare.as_written import as_written


@dataclass(frozen=True)
class Embedding:
    """The target comes first in `text`, so its records keep their numbers. The sources' pairs are the corpus's."""

    text: Embedded
    space: Space
    sources: tuple[Source, ...]


def embed(inputs: Inputs) -> Embedding:
    model = inputs["model"]
    sources = (
        [] if model or inputs.setting("dtal.transfer") == "none" else labelled(inputs["sources"] or generated_sources())
    )
    corpus = tokenise([as_written(inputs["validate"], inputs["tables"]), *(values for values, _ in sources)])
    space = unranked(model).space if model else inputs["vectors"] or train_space(corpus)
    moved = tuple(source.of_task(corpus, task) for task, (_, source) in enumerate(sources, 1))
    return Embedding(with_vectors(corpus, space, inputs.cache and inputs.cache / "vectors"), space, moved)
