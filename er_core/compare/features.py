"""Every feature that the similarity matcher can see, by name.

A group's class lists its features, and the constant below it holds their positions, which kernels compile in. Saved
models list the names that they use. So a feature may be added anywhere, but a name must keep its meaning.
"""

from typing import NamedTuple, TypeVar

Group = TypeVar("Group", bound=NamedTuple)


def _numbered(group: type[Group], start: int = 0) -> Group:
    return group._make(range(start, start + len(group._fields)))


# Features of the two records, each one byte. `measures.py` and `aggregates.py` compute them.


class OfField(NamedTuple):
    """One field of the two records. All are 0 where either is blank."""

    edit: int  # edit similarity; 255 only for equal values
    less_found: int  # the share of one value's IDF that is found in the other record, on the side where it is less
    more_found: int
    idf: int  # of the value, if equal, or else of the shared tokens
    gap: int  # between numbers or dates, signed around 128; in text, the IDF of digits that both sides miss


class Directed(NamedTuple):
    """What one record finds of itself in the other. A pair has the lesser and the greater of its two values."""

    mass: int  # the sum of its tokens' IDF
    found: int  # the share of that which is found
    found_squared: int  # the same, by squared IDF
    found_in_short_cells: int
    found_at_start: int  # in the first three tokens of each cell
    found_grams: int  # the share of its trigrams
    missed_mass: int
    missed_known_words: int  # words that other records have, and so are no slips
    rarest_missed_word: int
    numbers_missed: int
    code_found: int  # a code is a long number, or has letters and digits
    code_missed: int
    known_code_missed: int
    code_part: int
    exclusive_code: int  # a code that only these two records have
    key_found: int  # a short cell with digits, such as a model or phone number
    key_missed: int


class Mutual(NamedTuple):
    """What the records have in common: the geometric mean of what each finds."""

    shared_mass: int
    rarest_shared: int
    exclusive: int  # tokens that few other records have
    numbers_found: int
    token_cosine: int


class Joint(NamedTuple):
    """The records side by side. `other_*` count the places where each has a token that the other lacks."""

    near_miss: int  # numbers or codes that differ by a character or two
    other_number: int
    other_word: int
    other_initial: int  # words that start with different letters
    other_name: int  # given names, by the lexicon
    other_choice: int  # alternatives such as colours, by the lexicon
    other_known_word: int  # words that other records have too, so that neither is a slip
    other_legal_form: int
    acronym: int  # one has the initials of words in the other
    lone_choice: int  # an alternative, such as "jr" or a colour, where the other has none
    given_names_differ: int  # in one field, though each may be elsewhere in the other record, as in a shared email
    main_sound: int  # the edit similarity of the consonant skeletons of the name-like field
    gram_cosine: int


class Aggregate(NamedTuple):
    """The fields summed up, each weighted by its values' mean IDF."""

    filled_share: int
    filled: int
    mean_similarity: int
    least_similarity: int
    least_distinctive_similarity: int  # among fields with a high IDF
    equal: int
    equal_idf: int
    rarest_equal: int
    close: int
    unlike: int
    unlike_categories: int  # among fields with a low IDF
    digits_differ: int
    key_equal: int  # a key is a field of short, nearly unique values with digits
    key_close: int
    key_unlike: int
    has_amount: int
    amounts_near: int
    has_date: int
    dates_near: int
    dates_equal: int
    farthest_date: int
    time_differs: int  # the same day, at another time
    amounts_equal: int
    amounts_opposed: int  # the same number with another sign or currency
    has_position: int
    positions_near: int
    numbers_equal: int  # fields of whole numbers, such as a house number or a year
    numbers_differ: int
    email_equal: int
    email_differs: int
    phone_equal: int
    phone_differs: int
    code_equal: int  # fields of long codes, such as a tax number
    code_differs: int
    least_name_similarity: int  # among short fields of words with a high IDF
    best_field: int  # the greatest similarity, times the IDF of what is shared
    fields: int  # how many both have filled
    main_is_personal: int  # the share of the name-like field's values that hold a given name
    main_length: int


FIELD = _numbered(OfField)
DIRECTED = _numbered(Directed)
MUTUAL = _numbered(Mutual, len(DIRECTED))  # in a record's tally, which starts with the directed features
JOINT = _numbered(Joint, 2 * len(DIRECTED) + len(MUTUAL))
AGGREGATE = _numbered(Aggregate)  # from `AGGREGATES_START`, and followed by the features of the name-like field
AGGREGATES_START = JOINT[-1] + 1

PAIR_FEATURES = (
    *(f"{name}_{end}" for name in Directed._fields for end in ("min", "max")),
    *Mutual._fields,
    *Joint._fields,
    *Aggregate._fields,
    *(f"main_{name}" for name in OfField._fields),
)
"""The columns of `Candidates.general`, which mean the same for any schema. The first pass sees only these."""


# Features of a pair in its task, from the previous pass's scores. `match/similarity/context.py` computes them.


class Own(NamedTuple):
    """The pair's own scores."""

    logit: int
    probability: int
    first_logit: int
    first_above_typical: int  # against the task's likely matches
    text_above_typical: int
    name_above_typical: int


class Rivals(NamedTuple):
    """The other candidates of one of its records. This generalises the ranking feature of Nguyen and Ichise (2016)."""

    margin: int  # over the best rival
    first_margin: int  # the same by the first pass, the match weights, the trigram cosine and the name-like field
    weights_margin: int
    text_margin: int
    name_margin: int
    best_rival: int
    other_matches: int  # the sum of the rivals' probabilities
    share_of_odds: int
    shared_matches: int  # the share of those other matches that the other record has too
    third_margin: int  # over the record's third best candidate
    best_tail: int  # the share of its table's records whose best candidate scores as high as this pair
    second_tail: int  # the share of those whose second does too, which estimates the false discovery rate
    third_tail: int
    text_best_tail: int  # the same three by the trigram cosine
    text_second_tail: int
    text_third_tail: int


class Triangles(NamedTuple):
    """The records that were compared with both. All are 0 when linking."""

    common_matches: int
    common_share: int
    best_path: int
    worst_conflict: int  # a record that matches one, and not the other
    match_jaccard: int


class OfTable(NamedTuple):
    """The table of one of its records."""

    matched: int  # the share of records with a match
    first_matched: int
    matched_twice: int  # the share of those with a second
    first_matched_twice: int
    matches_each: int
    second_gap: int  # the share of records whose best candidate is well ahead of the second
    third_gap: int
    leading: int  # the share in a pair that leads every rival at both ends
    far_leading: int
    weights_leading: int  # the same by the other scores, which no bias of the networks can change
    text_leading: int
    name_leading: int
    text_by_chance: int  # the share whose second candidate is as far ahead of the third
    name_by_chance: int
    leaders_logit: int  # the mean scores of the leading pairs
    leaders_text: int
    leaders_name: int
    best_text: int  # the mean trigram cosine of a record's best, second and third candidate
    second_text: int
    third_text: int


class OfTask(NamedTuple):
    """The whole task."""

    typical_first: int  # the mean score of its likely matches
    typical_text: int
    typical_name: int
    seed_shift: int  # how far the log odds were raised, to have enough likely pairs to learn the weights from
    corroboration: int  # the worth of all fields but the best
    first_doubt: int  # the first pass's doubtful pairs, for each of its sure ones
    plain_matches: int  # the share of records with a pair that it is very sure of
    name_clashes: int  # the share of its matches that have two given names, which is high in a table of households
    smallness: int
    largeness: int
    linking: int


class Weights(NamedTuple):
    """The pair under the task's Fellegi-Sunter model. `match/similarity/match_weights.py` computes these."""

    weights_logit: int
    weights_sum: int
    weights_against: int
    worst_weight: int
    best_weight: int
    log_m_sum: int
    least_log_m: int
    worth_similarity: int  # the fields' mean similarity, each by how well it tells matches from other candidates
    worth_filled: int
    shortfall: int  # how far the fields fall below their similarity among matches, in standard deviations
    worst_shortfall: int
    kept_tokens_dropped: int  # common tokens that only one record has, each by how seldom matches drop it
    free_tokens_dropped: int  # the same, by how often they do
    least_drop_rate: int
    drop_weights_sum: int
    worst_drop_weight: int


OWN = _numbered(Own)
RIVALS = _numbered(Rivals, len(OWN))  # of the record with the stronger rival; the other record's follow
TRIANGLES = _numbered(Triangles)  # from `TRIANGLES_START`
TABLE = _numbered(OfTable)  # from `TABLES_START`, for each record in the same order
TASK = _numbered(OfTask)  # from `TASK_START`
WEIGHTS = _numbered(Weights)
TRIANGLES_START = len(OWN) + 2 * len(RIVALS)
TABLES_START = TRIANGLES_START + len(TRIANGLES)
TASK_START = TABLES_START + 2 * len(TABLE)

_ENDS = ("contested", "other")
SHARED_FEATURES = (*(f"{end}_table_{name}" for end in _ENDS for name in OfTable._fields), *OfTask._fields)
"""Those that describe the task, and so are the same for many pairs."""
CONTEXT_FEATURES = (
    *Own._fields,
    *(f"{end}_{name}" for end in _ENDS for name in Rivals._fields),
    *Triangles._fields,
    *SHARED_FEATURES,
)
ALL_FEATURES = (*CONTEXT_FEATURES, *Weights._fields, *PAIR_FEATURES)
"""What the passes after the first see."""
