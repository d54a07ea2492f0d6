"""Features of pairs: those that mean the same for any schema, and those of each field that both records can have."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from er_core.compare.aggregates import Roles, aggregate, roles
from er_core.compare.features import AGGREGATE, FIELD, PAIR_FEATURES
from er_core.compare.measures import DROPPED, measure, side
from er_core.core.arrays import Bytes, Ints
from er_core.core.pairs import Pairs
from er_core.core.records import Records, Schema
from er_core.prepare.corpus import Corpus, corpus_of
from er_core.runtime.parallel import distribute, slices


@dataclass(frozen=True)
class Candidates:
    """Pairs of records with their features, as bytes: `general` by pair, and `of_fields` by pair and shared field.

    `dropped` has the slots of a few common tokens that one record has and the other lacks, or zeros.
    """

    pairs: Pairs
    general: Bytes
    of_fields: Bytes
    dropped: Ints

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, which: Ints | slice) -> "Candidates":
        return Candidates(self.pairs[which], *(array[which] for array in self.features))

    @property
    def features(self) -> tuple[Any, ...]:
        return self.general, self.of_fields, self.dropped


def shared_fields(schema: Schema) -> Ints:
    """The positions of the fields in which two records can be compared."""
    return np.flatnonzero(schema.compared())


def compare(records: Records, pairs: Pairs) -> Candidates:
    """The features of any pairs of records."""
    corpus, shared = corpus_of(records), shared_fields(records.schema)
    common = corpus, shared, roles(corpus, records, shared), _longest(corpus)
    # A batch clears working memory for every term, so it must be long enough to be worth that.
    batches = [pairs[batch] for batch in slices(len(pairs), max(4096, len(corpus.term_count) // 32))]
    return Candidates(
        pairs, *map(np.concatenate, zip(*distribute(_features, common, batches, "Comparing"), strict=True))
    )


def compare_in(corpus: Corpus, shared: Ints, their_roles: Roles, pairs: Pairs) -> Candidates:
    """The features of a few pairs, where the roles of the `shared` fields are known from other records."""
    return Candidates(pairs, *_features((corpus, shared, their_roles, _longest(corpus)), pairs))


def completed(records: Records, pairs: Pairs, known: Candidates, source: Ints) -> Candidates:
    """The features of pairs, each taken from its `source` among those that are `known`, or worked out if that is -1."""
    new = compare(records, pairs[source < 0])
    if len(new) == len(pairs):
        return new
    features = [array.take(source, axis=0) for array in known.features]
    for array, fresh in zip(features, new.features, strict=True):
        array[source < 0] = fresh
    return Candidates(pairs, *features)


def _longest(corpus: Corpus) -> int:
    return int(np.diff(corpus.cell_start[:: len(corpus.holds)]).max())


def _features(common: tuple[Corpus, Ints, Roles, int], pairs: Pairs) -> tuple[Bytes, Bytes, Ints]:
    corpus, shared, their_roles, longest = common
    general = np.zeros((len(pairs), len(PAIR_FEATURES)), np.uint8)
    of_fields = np.zeros((len(pairs), len(shared), len(FIELD)), np.uint8)
    dropped, ends = (
        np.empty((len(pairs), 2 * DROPPED), np.uint16),
        (pairs.left.astype(np.uint32), pairs.right.astype(np.uint32)),
    )
    scratch = side(corpus, longest), side(corpus, longest), np.zeros(256, np.int64)
    measure(corpus, *scratch, *ends, shared, their_roles.main, general, of_fields, dropped)
    aggregate(their_roles, of_fields, np.empty(len(AGGREGATE)), general)
    return general, of_fields, dropped
