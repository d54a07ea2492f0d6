"""Features of pairs: those that mean the same for any schema, and those of each field that both records can have."""

from dataclasses import dataclass

import numpy as np

from er_core.compare.aggregates import Roles, aggregate, roles
from er_core.compare.features import AGGREGATE, FIELD, PAIR_FEATURES
from er_core.compare.measures import measure, side
from er_core.core.arrays import Bytes, Ints
from er_core.core.pairs import Pairs
from er_core.core.records import Records, Schema
from er_core.prepare.corpus import Corpus, corpus_of
from er_core.runtime.parallel import distribute, slices


@dataclass(frozen=True)
class Candidates:
    """Pairs of records with their features, as bytes: `general` by pair, and `of_fields` by pair and shared field."""

    pairs: Pairs
    general: Bytes
    of_fields: Bytes

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, which: Ints | slice) -> "Candidates":
        return Candidates(self.pairs[which], self.general[which], self.of_fields[which])


def shared_fields(schema: Schema) -> Ints:
    """The positions of the fields that every table has."""
    return np.flatnonzero([all(field.columns) for field in schema.fields])


def compare(records: Records, pairs: Pairs) -> Candidates:
    """The features of any pairs of records."""
    corpus, shared = corpus_of(records), shared_fields(records.schema)
    longest = int(np.diff(corpus.cell_start[:: len(corpus.holds)]).max())
    common = corpus, shared, roles(corpus, shared, records.split), longest
    # A batch clears working memory for every term, so it must be long enough to be worth that.
    batches = [pairs[batch] for batch in slices(len(pairs), max(4096, len(corpus.term_count) // 32))]
    general, of_fields = zip(*distribute(_features, common, batches, "Comparing"), strict=True)
    return Candidates(pairs, np.concatenate(general), np.concatenate(of_fields))


def completed(records: Records, pairs: Pairs, known: Candidates, source: Ints) -> Candidates:
    """The features of pairs, each taken from its `source` among those that are `known`, or worked out if that is -1."""
    new = compare(records, pairs[source < 0])
    if len(new) == len(pairs):
        return new
    general, of_fields = known.general.take(source, axis=0), known.of_fields.take(source, axis=0)
    general[source < 0], of_fields[source < 0] = new.general, new.of_fields
    return Candidates(pairs, general, of_fields)


def _features(common: tuple[Corpus, Ints, Roles, int], pairs: Pairs) -> tuple[Bytes, Bytes]:
    corpus, shared, their_roles, longest = common
    general = np.zeros((len(pairs), len(PAIR_FEATURES)), np.uint8)
    of_fields = np.zeros((len(pairs), len(shared), len(FIELD)), np.uint8)
    scratch = side(corpus, longest), side(corpus, longest), np.zeros(256, np.int64)
    measure(corpus, *scratch, pairs.left.astype(np.uint32), pairs.right.astype(np.uint32), shared, general, of_fields)
    aggregate(their_roles, of_fields, np.empty(len(AGGREGATE)), general)
    return general, of_fields
