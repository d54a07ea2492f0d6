"""Schema matching: which columns of two tables hold the same thing. Values decide, and meaningful names help."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import product
from statistics import fmean

import numpy as np

from er_core.core.arrays import Bools, Floats
from er_core.core.records import Synonyms
from er_core.prepare.choices import Group
from er_core.prepare.columns import Column
from er_core.prepare.profiles import Profile, likeness, word_overlap
from er_core.prepare.shared_codes import with_same_codes

_ENOUGH = 0.22  # the least score of a pair of columns
_SAME_NAME, _NAME_INSIDE = 0.6, 0.15  # what names add to it
_GENERIC_NAME = re.compile(r"(col|column|field|attr|attribute|var|variable|value|feature|unnamed|.)?(\d+|.)")
_TIE = 0.1  # scores this close are left to equal generic names, such as `Q1` in two surveys
_NEARLY = 0.75  # the share of an ignored column's score with which another takes its partner
_PART, _GAIN = 0.08, 0.03  # a part's least likeness to the whole, and the least overlap of words that it must add
_MOST_WORDS = 1.5  # that the parts may have together, for each word of the whole

Members = list[list[int]]  # a group's columns in each table, by position
Profiles = Sequence[Sequence[Profile]]  # of each table's columns


def align(
    left: Mapping[str, Column],
    right: Mapping[str, Column],
    given: Sequence[Group] = (),
    ignored: Collection[str] = (),
    guess: bool = True,
    synonyms: Synonyms = (),
) -> list[Group]:
    """Every column in one group: with its partner, with the several columns that are its parts, or alone.

    The `given` groups stay as they are. An `ignored` column holds on to its partner, which would otherwise take a
    wrong one, unless another column fits that nearly as well. With `guess`, the columns that name the records are
    paired even if their values have nothing in common.
    """
    # Ties go to the first column of the first table, so both are put in an order that their values decide.
    orders = [sorted((signature(column), name) for name, column in table.items()) for table in (left, right)]
    turn = slice(None, None, -1 if [s for s, _ in orders[1]] < [s for s, _ in orders[0]] else 1)
    names = [[name for _, name in order] for order in orders[turn]]
    profiles = [
        [Profile.of(table[n], synonyms) for n in own] for table, own in zip([left, right][turn], names, strict=True)
    ]
    groups = [[[own.index(n) for n in g] for own, g in zip(names, group[turn], strict=True)] for group in given]
    if all(spare := _spare(profiles, groups)):
        free = np.logical_and.outer(*(np.isin(range(len(own)), ours) for own, ours in zip(names, spare, strict=True)))
        by_value = likeness(*profiles) * free
        scores = pair_scores(by_value, names) * free
        found = group_columns(profiles, by_value, scores.copy())
        for side, spare_here in enumerate(_spare(profiles, groups + found)):
            is_ignored = np.array([name in ignored for name in names[side]])
            _replace_ignored(found, side, scores.T if side else scores, is_ignored, spare_here)
        groups += found
        unpaired = (
            {at: table[own[at]] for at in spare_here if profile[at].form == "text" and own[at] not in ignored}
            for table, own, profile, spare_here in zip(
                [left, right][turn], names, profiles, _spare(profiles, groups), strict=True
            )
        )
        groups += [[[one], [other]] for one, other in with_same_codes(*unpaired)]
    if guess:
        groups += guess_names(profiles, groups)
    spare = _spare(profiles, groups)
    groups += [[[column], []] for column in spare[0]] + [[[], [column]] for column in spare[1]]
    return [tuple(tuple(own[c] for c in g) for own, g in zip(names, group, strict=True))[turn] for group in groups]


def is_meaningful(name: str) -> bool:
    return not _GENERIC_NAME.fullmatch(plain_name(name))


def same_name(one: str, other: str) -> bool:
    """Whether two names are equal but for case and marks, and mean something."""
    return plain_name(one) == plain_name(other) and is_meaningful(one)


def signature(column: Column) -> int:
    """A hash of a column's values, whatever their order."""
    return int(column.hashes[column.codes].sum())


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold()) or name


def pair_scores(by_value: Floats, names: Sequence[Sequence[str]]) -> Floats:
    """The score of each pair of columns, or 0 where it is too low for them to be partners."""
    hints, generic = _name_hints(*names)
    scores = by_value + hints
    scores[scores < _ENOUGH] = 0
    return scores if _contradicted(generic, scores) else scores + _TIE * (generic & (scores > 0))


def group_columns(profiles: Profiles, by_value: Floats, scores: Floats) -> list[Members]:
    """Pair the columns, the best pair first. A column joins a group as a part unless it has a better partner."""
    groups: list[Members] = []
    while scores.any():
        rows, best = np.arange(len(scores)), scores.argmax(axis=1)
        mutual = rows[(scores.argmax(axis=0)[best] == rows) & (scores[rows, best] > 0)]
        groups += [[[int(row)], [int(best[row])]] for row in mutual]
        scores[mutual, :] = scores[:, best[mutual]] = 0
        for side, alike, rivals in ((0, by_value, scores), (1, by_value.T, scores.T)):
            rivals[_add_parts(groups, side, profiles, alike, rivals.max(axis=1))] = 0
    for group, side in product(groups, (0, 1)):
        if len(group[side]) > 1:
            whole = profiles[1 - side][group[1 - side][0]]
            group[side].sort(key={part: _place_in(whole, profiles[side][part]) for part in group[side]}.__getitem__)
    return groups


def _replace_ignored(groups: Sequence[Members], side: int, scores: Floats, ignored: Bools, spare: list[int]) -> None:
    """Give the partner of an ignored column to a spare column of this table that fits it nearly as well."""
    spare = [column for column in spare if not ignored[column]]
    for group in groups:
        if spare and len(group[0]) == len(group[1]) == 1 and ignored[group[side][0]]:
            fit = scores[:, group[1 - side][0]]
            if fit[best := spare[fit[spare].argmax()]] >= _NEARLY * fit[group[side][0]]:
                group[side] = [best]
                spare.remove(best)


def _name_hints(left: Sequence[str], right: Sequence[str]) -> tuple[Floats, Bools]:
    """What the names add to the score of each pair of columns, and which pairs have one generic name, such as `c1`."""
    ours, theirs = (np.array([plain_name(name) for name in names]) for names in (left, right))
    meaningful = np.logical_and.outer(*([not _GENERIC_NAME.fullmatch(n) for n in names] for names in (ours, theirs)))
    ours = ours[:, None]
    inside = (np.strings.find(ours, theirs) >= 0) | (np.strings.find(theirs, ours) >= 0)
    inside &= (np.strings.str_len(ours) >= 3) & (np.strings.str_len(theirs) >= 3)
    equal = ours == theirs
    return np.where(equal, _SAME_NAME, _NAME_INSIDE * inside).astype(np.float32) * meaningful, equal & ~meaningful


def _contradicted(namesakes: Bools, scores: Floats) -> bool:
    """Whether the values prefer other partners to the namesakes so often that the names must be unrelated."""
    left, right = np.nonzero(namesakes)
    best = np.minimum(scores.max(axis=1)[left], scores.max(axis=0)[right])
    return bool(10 * np.count_nonzero(best > scores[left, right] + _TIE) > len(left))


def _spare(profiles: Profiles, groups: Sequence[Members]) -> list[list[int]]:
    """Each table's columns that are in no group."""
    return [sorted({*range(len(profiles[side]))}.difference(*(group[side] for group in groups))) for side in (0, 1)]


def _add_parts(groups: Sequence[Members], side: int, profiles: Profiles, alike: Floats, rival: Floats) -> list[int]:
    """Add this table's spare columns to the groups whose one column in the other table holds their words too.

    `rival` is each column's best score with a column that is still free. Returns the columns that were added.
    """
    own, other, added = profiles[side], profiles[1 - side], []
    parts_of = {
        g[1 - side][0]: g[side] for g in groups if len(g[1 - side]) == 1 and other[g[1 - side][0]].form == "text"
    }
    wholes = np.array(list(parts_of), int)
    spare = _spare(profiles, groups)[side] if parts_of else []
    for column in sorted(spare, key=lambda column: -alike[column, wholes].max()):
        for whole in wholes[np.argsort(-alike[column, wholes], kind="stable")[:3]]:
            parts = [own[part] for part in parts_of[whole]]
            if alike[column, whole] >= max(_PART, rival[column]) and _completes(own[column], parts, other[whole]):
                parts_of[whole].append(column)
                added.append(column)
                break
    return added


def _completes(column: Profile, parts: Sequence[Profile], whole: Profile) -> bool:
    """Whether the whole has room for this column's words beside those of the parts, and is more like them all."""
    if sum(each.length for each in (column, *parts)) > _MOST_WORDS * whole.length:
        return False
    words = sum((part.words for part in parts), Counter[str]())
    return word_overlap(words + column.words, whole.words) - word_overlap(words, whole.words) >= _GAIN


def _place_in(whole: Profile, part: Profile) -> float:
    """How far into the whole's values the part's words come, on average."""
    return fmean([at for text in whole.texts for at, word in enumerate(text.split()) if word in part.words] or [0])


def guess_names(profiles: Profiles, groups: Sequence[Members]) -> list[Members]:
    """Pair each table's only column, or its spare column with the most letters if those two are likely to be names.

    They are if nothing else is paired. Otherwise they must look like names, and either no other names are paired, or
    they are in different scripts and so had no chance to be alike.
    """
    spare, paired = _spare(profiles, groups), [group for group in groups if all(group)]
    if not all(spare):
        return []
    left, right = (max((profiles[side][c].letters, c) for c in spare[side])[1] for side in (0, 1))
    ours, theirs = profiles[0][left], profiles[1][right]
    if paired:
        names_paired = any(all(any(profiles[s][c].like_names for c in group[s]) for s in (0, 1)) for group in paired)
        likely = ours.like_names and theirs.like_names and (not names_paired or ours.latin != theirs.latin)
    else:
        likely = bool(ours.letters and theirs.letters) or len(profiles[0]) == len(profiles[1]) == 1
    return [[[left], [right]]] if likely else []
