"""Which columns of two tables say the same thing, judged by their values."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from er_core.core.arrays import Floats
from er_core.prepare.choices import Group
from er_core.prepare.columns import Column
from er_core.prepare.kinds import detect, normalise

_CELLS = 20_000  # sampled from each table
_SAME_NAME = 0.45
_NAME_INSIDE = 0.15
_SHAPE = 0.1
_CODE_SHAPE = 0.2  # codes and numbers may share no value in a sample, but their shapes say more than those of words
_ENOUGH = 0.22
_GAIN = 0.03


@dataclass(frozen=True)
class _Profile:
    """A table's sampled columns. `tokens` has a row for each token: its `column`, `token` and `place` in the value."""

    names: list[str]
    kinds: list[str]
    tokens: pl.DataFrame
    shapes: pl.DataFrame


def align(left: Mapping[str, Column], right: Mapping[str, Column]) -> list[Group]:
    """Every column in one group: with its partner, with several that are its parts, or alone."""
    if not (left and right):
        return [((name,), ()) for name in left] + [((), (name,)) for name in right]
    size = int(np.clip(_CELLS // max(len(left), len(right)), 200, 2000))
    profiles = _profile(left, size), _profile(right, size)
    tokens = _shares(profiles[0].tokens, profiles[1].tokens, len(left), len(right))
    groups = _pair_up(_scores(*profiles, tokens))
    for side in (0, 1):
        _add_parts(groups, side, profiles, tokens)
    for side, profile in enumerate(profiles):
        taken = {column for group in groups for column in group[side]}
        groups += [([c], []) if side == 0 else ([], [c]) for c in range(len(profile.names)) if c not in taken]
    return [tuple(tuple(p.names[c] for c in g) for p, g in zip(profiles, group, strict=True)) for group in groups]


def _profile(columns: Mapping[str, Column], size: int) -> _Profile:
    names = sorted(columns)
    samples = [columns[name].sample(size) for name in names]
    kinds = [detect(sample) for sample in samples]
    texts = [normalise([s], [np.ones(len(s), int)], *kind)[0][0] for s, kind in zip(samples, kinds, strict=True)]
    values = pl.concat(
        pl.DataFrame({"text": text}).with_columns(column=pl.lit(column, pl.Int32)) for column, text in enumerate(texts)
    ).drop_nulls()
    words = pl.col("text").str.split(" ")
    tokens = values.select("column", token=words, place=pl.int_ranges(words.list.len())).explode("token", "place")
    shape = pl.col("text").str.head(30).str.replace_all("[^0-9 .]+", "a").str.replace_all("[0-9]", "9")
    return _Profile(names, [kind for kind, _ in kinds], tokens, values.select("column", token=shape))


@dataclass(frozen=True)
class _Shares:
    """For each table: how often each column has each of the tokens that both tables have, and any token at all."""

    vocabulary: pl.Series
    counts: tuple[Floats, ...]
    totals: tuple[Floats, ...]

    def root(self, side: int, columns: Sequence[int]) -> Floats:
        """The square root of the pooled columns' distribution. A product of two is Bhattacharyya's coefficient."""
        return np.sqrt(self.counts[side][columns].sum(axis=0) / max(self.totals[side][columns].sum(), 1))

    def overlaps(self, weights: Floats | float = 1.0) -> Floats:
        """That coefficient for every pair of single columns."""
        left, right = (np.sqrt(c / np.maximum(t, 1)[:, None]) for c, t in zip(self.counts, self.totals, strict=True))
        return (left * weights) @ right.T


def _shares(left: pl.DataFrame, right: pl.DataFrame, *widths: int) -> _Shares:
    vocabulary = left.select("token").unique().join(right, "token", "semi").sort("token").with_row_index("word")
    counts, totals = [], []
    for tokens, width in zip((left, right), widths, strict=True):
        shared = tokens.join(vocabulary, "token")
        counts.append(np.zeros((width, vocabulary.height), np.float32))
        np.add.at(counts[-1], (shared["column"].to_numpy(), shared["word"].to_numpy()), 1)
        totals.append(np.bincount(tokens["column"].to_numpy(), minlength=width).astype(np.float32))
    return _Shares(vocabulary["token"], tuple(counts), tuple(totals))


def _scores(left: _Profile, right: _Profile, tokens: _Shares) -> Floats:
    shapes = _shares(left.shapes, right.shapes, len(left.names), len(right.names))
    weights = _SHAPE + _CODE_SHAPE * shapes.vocabulary.str.contains("9").to_numpy()
    dates = [np.array(profile.kinds) == "date" for profile in (left, right)]
    by_value = (tokens.overlaps() + shapes.overlaps(weights)) * np.equal.outer(*dates)
    return by_value + _name_hints(left.names, right.names)


def _name_hints(left: Sequence[str], right: Sequence[str]) -> Floats:
    """A strong hint where the names are equal but for case and marks, and a weak one where one holds the other."""
    ours, theirs = (np.array([re.sub(r"[\W_]", "", n.casefold()) or n for n in names]) for names in (left, right))
    ours = ours[:, None]
    inside = (np.strings.find(ours, theirs) >= 0) | (np.strings.find(theirs, ours) >= 0)
    worded = np.minimum(np.strings.str_len(ours), np.strings.str_len(theirs)) >= 3
    return np.where(ours == theirs, _SAME_NAME, _NAME_INSIDE * (inside & worded))


def _pair_up(scores: Floats) -> list[tuple[list[int], list[int]]]:
    """The best pair first, then the best of the rest."""
    groups = []
    while scores.max() >= _ENOUGH:
        left, right = np.unravel_index(scores.argmax(), scores.shape)
        groups.append(([int(left)], [int(right)]))
        scores[left, :] = scores[:, right] = 0
    return groups


def _add_parts(
    groups: list[tuple[list[int], list[int]]], side: int, profiles: Sequence[_Profile], tokens: _Shares
) -> None:
    """Give spare columns to the groups whose one column in the other table holds their words too."""
    other = 1 - side
    overlaps = tokens.overlaps() if side == 0 else tokens.overlaps().T
    wholes = {group[other][0]: group[side] for group in groups if len(group[other]) == 1}
    taken = {column for group in groups for column in group[side]}
    spare = [column for column in range(len(profiles[side].names)) if column not in taken]
    for column in sorted(spare, key=lambda column: -overlaps[column].max()):
        gains = {
            whole: (tokens.root(side, [*parts, column]) - tokens.root(side, parts)) @ tokens.root(other, [whole])
            for whole, parts in wholes.items()
            if profiles[other].kinds[whole] == "text" and overlaps[column, whole] > _GAIN
        }
        if gains and gains[whole := max(gains, key=gains.__getitem__)] >= _GAIN:
            wholes[whole].append(column)
    for whole, parts in wholes.items():
        if len(parts) > 1:
            parts.sort(key=lambda part: _place_in(profiles[other].tokens, whole, profiles[side].tokens, part))


def _place_in(tokens: pl.DataFrame, whole: int, part_tokens: pl.DataFrame, part: int) -> float:
    """How far into the whole's values the part's words come, on average."""
    found = tokens.filter(column=whole).join(part_tokens.filter(column=part), "token", "semi")
    return float(found["place"].sum()) / max(found.height, 1)
