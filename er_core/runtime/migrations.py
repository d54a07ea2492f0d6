"""Bring what an earlier release stored up to today's format. A step rewrites the tree of an `index.json`."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from er_core.runtime.format_1_networks import final_pass, later_pass

Node = dict[str, Any]

# Format 1 stored no names of features. These are the ones that it had, in its order.
_PAIR = """
mass_min mass_max found_min found_max found_squared_min found_squared_max found_in_short_cells_min
found_in_short_cells_max found_at_start_min found_at_start_max found_grams_min found_grams_max missed_mass_min
missed_mass_max missed_known_words_min missed_known_words_max rarest_missed_word_min rarest_missed_word_max
numbers_missed_min numbers_missed_max code_found_min code_found_max code_missed_min code_missed_max
known_code_missed_min known_code_missed_max code_part_min code_part_max exclusive_code_min exclusive_code_max
key_found_min key_found_max key_missed_min key_missed_max shared_mass rarest_shared exclusive numbers_found token_cosine
near_miss other_number other_word other_initial other_name other_choice gram_cosine filled_share filled mean_similarity
least_similarity least_distinctive_similarity equal equal_idf rarest_equal close unlike unlike_categories digits_differ
key_equal key_close key_unlike has_amount amounts_near has_date dates_near dates_equal main_edit main_less_found
main_more_found main_idf main_gap
""".split()
_CONTEXT = """
logit probability first_logit first_above_typical text_above_typical contested_margin contested_first_margin
contested_weights_margin contested_text_margin contested_best_rival contested_other_matches contested_share_of_odds
contested_shared_matches contested_third_margin other_margin other_first_margin other_weights_margin other_text_margin
other_best_rival other_other_matches other_share_of_odds other_shared_matches other_third_margin common_matches
common_share best_path worst_conflict match_jaccard
""".split()
_SHARED = """
contested_table_matched contested_table_first_matched contested_table_matched_twice contested_table_first_matched_twice
contested_table_matches_each contested_table_second_gap contested_table_third_gap contested_table_leading
contested_table_far_leading other_table_matched other_table_first_matched other_table_matched_twice
other_table_first_matched_twice other_table_matches_each other_table_second_gap other_table_third_gap
other_table_leading other_table_far_leading typical_first typical_text smallness largeness linking
""".split()
_WEIGHTS = """
weights_logit weights_sum weights_against worst_weight best_weight log_m_sum least_log_m
""".split()
_OF_FIELD = ("edit", "less_found", "more_found", "idf", "gap")


def migrated(tree: Any, version: int, folder: Path) -> Any:
    """The tree of a value that was stored in that format, as today's format has it."""
    for step in _STEPS[version - 1 :]:
        tree = _each_class(tree, step, folder)
    return tree


def _each_class(node: Any, step: Callable[[str, Node, Path], tuple[str, Node]], folder: Path) -> Any:
    match node:
        case list():
            return [_each_class(item, step, folder) for item in node]
        case {"class": name, "fields": fields}:
            name, fields = step(name, {key: _each_class(item, step, folder) for key, item in fields.items()}, folder)
            return {"class": name, "fields": fields}
        case dict():
            return {key: _each_class(item, step, folder) for key, item in node.items()}
    return node


def _from_1(name: str, fields: Node, folder: Path) -> tuple[str, Node]:
    """The similarity matcher's parts took the field's terms, and came to list their features.

    An audit drew no distant pairs, so it gets a stratum of those with no questions.
    """

    def array(node: Node) -> np.ndarray:
        return np.load(folder / Path(node["array"]).name, allow_pickle=False)

    def with_adjustments(network: Node, last: bool) -> Node:
        """A damaged network stays as it is, for the check of a loaded model to refuse."""
        weights, biases = ([array(node) for node in network[part]] for part in ("weights", "biases"))
        widths = [len(network["features"]), *(bias.size for bias in biases)]
        shapes = [*pairwise(widths), *zip(widths[1:], strict=True)]
        if [(each.shape, each.dtype) for each in weights + biases] != [(shape, np.float32) for shape in shapes]:
            return network
        return later_pass(network["features"], weights, biases, last)

    match name:
        case "Agreement":
            return "MatchWeights", _renamed(fields, usual="log_m")
        case "Lesson":
            return "Update", _renamed(fields, agreement="weights")
        case "Model" if "prior" in fields:
            fields.pop("features")
            fields["agreements"] += fields["agreements"][-1:]  # for the pass that the prior gains
            return name, _renamed(fields, agreements="match_weights", lessons="updates")
        case "Audit":
            return name, _renamed(fields, witnesses="matched_sample")
        case "Sample":
            fields.pop("reach")
            distant = {"class": "Stratum", "fields": {"part": "distant", "size": 10**12, "doubt": -20.0, "depth": 1}}
            return name, fields | {"strata": [*fields["strata"], distant]}
        case "Network":
            first = len(array(fields["weights"][0])) == len(_PAIR)
            return name, fields | {"features": _PAIR if first else _CONTEXT + _SHARED + _WEIGHTS + _PAIR}
        case "Prior":
            first, *later = fields["networks"]
            passes = [with_adjustments(node["fields"], last=node is later[-1]) for node in later]
            networks = ({"class": "Network", "fields": each} for each in (*passes, final_pass()))
            return name, fields | {"networks": [first, *networks]}
        case "Correction":
            names = ["intercept", *_CONTEXT, *_WEIGHTS, *_PAIR]
            shared = range((len(array(fields["dense"])) - len(names)) // (len(_OF_FIELD) + 1))
            names += [f"field_{field}_{measure}" for field in shared for measure in _OF_FIELD]
            return name, fields | {"features": names + [f"field_{field}_weight" for field in shared]}
    return name, fields


def _renamed(fields: Node, **names: str) -> Node:
    return {names.get(key, key): value for key, value in fields.items()}


_STEPS = (_from_1,)
