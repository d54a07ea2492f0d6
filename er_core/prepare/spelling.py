"""Kernels that compare the characters of two values: edit distance, and how they sound."""

import numpy as np

from er_core.core.arrays import Bytes, Ints
from er_core.runtime.kernels import kernel

LONGEST = 63  # characters of a value, whose edit distance fits one machine word

# Consonants that transliterations and mishearings confuse, as in Soundex. Vowels and h, w and y have no sound.
_SOUNDS = np.arange(256, dtype=np.uint8)
for _letters in ("\0aeiouyhw", "bp", "fv", "kcgq", "szxj", "td"):
    _SOUNDS[list(_letters.encode())] = ord(_letters[0])


@kernel
def edit_distance(chars: Bytes, a: int, a_length: int, b: int, b_length: int, positions: Ints) -> int:
    """Edits and swaps of neighbours between two stretches of `chars`, the first of 1 to 63 (Hyyrö 2003).

    `positions` is 256 zeros of working memory.
    """
    for i in range(a_length):
        positions[chars[np.uint64(a + i)]] |= 1 << i
    up, down, same, before, distance = -1, 0, 0, 0, a_length
    for j in range(b_length):
        equal = positions[chars[np.uint64(b + j)]]
        same = ((~same & equal) << 1 & before) | (((equal & up) + up) ^ up) | equal | down
        rises, falls = down | ~(same | up), same & up
        distance += (rises >> a_length - 1 & 1) - (falls >> a_length - 1 & 1)
        rises = rises << 1 | 1
        up, down, before = falls << 1 | ~(same | rises), rises & same, equal
    for i in range(a_length):
        positions[chars[np.uint64(a + i)]] = 0
    return distance


@kernel
def write_sounds(chars: Bytes, start: int, end: int, out: Bytes, at: int) -> int:
    """Write the consonant skeleton of a stretch of `chars` from `out[at]` on, and return its length."""
    length, last = 0, 0
    for char in range(start, min(end, start + LONGEST)):
        sound = _SOUNDS[chars[np.uint64(char)]]
        out[np.uint64(at + length)] = sound
        length += (sound != 0) & (sound != last)
        last = sound or last
    return length
