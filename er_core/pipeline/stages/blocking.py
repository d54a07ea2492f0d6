"""The `block` and `compare` stages, which do not depend on labels.

A large table's candidates and features are cached. A run with a saved model then handles only the changed records.
"""

import logging
import shutil
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from er_core.block import LARGE
from er_core.block.stored import ReusedCandidates, StoredCandidates
from er_core.compare import Candidates, completed
from er_core.compare import compare as compare_pairs
from er_core.compare.between_tables import without_false_differences
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.match.similarity import find_candidates
from er_core.pipeline.stage_call import StageInputs
from er_core.pipeline.table import PRIOR
from er_core.runtime import store
from er_core.runtime.digests import code_version, digest_text

log = logging.getLogger(__name__)
_matched: WeakKeyDictionary[Records, ReusedCandidates | None] = WeakKeyDictionary()  # shared by both stages


def block(inputs: StageInputs) -> Pairs:
    search = inputs["validate"], inputs[PRIOR], inputs.setting("block.neighbours")
    if not (known := _reused(inputs, _index(inputs))):
        return find_candidates(*search)
    log.info("  %s new or edited records", f"{len(known.new):,}")
    return Pairs.union(known.pairs.keys, find_candidates(*search, known.new).keys) if len(known.new) else known.pairs


def compare(inputs: StageInputs) -> Candidates:
    return without_false_differences(inputs["validate"], _features(inputs))


def _features(inputs: StageInputs) -> Candidates:
    records, pairs, index = inputs["validate"], inputs["block"], _index(inputs)
    if index and (known := _reused(inputs, index)):
        source = np.append(known.places, -1)[known.pairs.find(pairs)]
        return completed(records, pairs, Candidates(known.stored, *store.load(tuple, index / "features")), source)
    candidates = compare_pairs(records, pairs)
    if index:
        shutil.rmtree(index.parent, ignore_errors=True)
        store.save(candidates.features, (draft := index.with_suffix(".new")) / "features")
        store.save(StoredCandidates(records.content, records.split, pairs), draft)
        draft.rename(index)
    return candidates


def _index(inputs: StageInputs) -> Path | None:
    records, neighbours = inputs["validate"], inputs.setting("block.neighbours")
    if not inputs.cache or len(records) < LARGE:
        return None
    return inputs.cache / "index" / digest_text(repr((code_version(), records.schema, neighbours)))


def _reused(inputs: StageInputs, index: Path | None) -> ReusedCandidates | None:
    if not (inputs.setting("model") and index and index.is_dir()):
        return None
    if (records := inputs["validate"]) not in _matched:
        _matched[records] = store.load(StoredCandidates, index).among(records)
    return _matched[records]
