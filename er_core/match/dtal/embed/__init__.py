"""What the `dtal` network reads: NLTK tokens, and their fastText vectors in one space for sources and target."""

from er_core.match.dtal.embed.spaces import DIMENSIONS, FileSpace, Space, train_space
from er_core.match.dtal.embed.tokens import Corpus, tokenise
from er_core.match.dtal.embed.vectors import Embedded, embed

__all__ = ["DIMENSIONS", "Corpus", "Embedded", "FileSpace", "Space", "embed", "tokenise", "train_space"]
