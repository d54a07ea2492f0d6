"""Attribute vectors: the BiGRU's last states, for values that are packed by length and each read once."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from er_core.core.arrays import Ints
from er_core.match.dtal.device import on_device
from er_core.match.dtal.embed import Corpus, Embedded
from er_core.match.dtal.gru import HIDDEN, step, step_back

_CACHED_ROWS = 256  # the states and gates of this many values stay in a core's cache
_TOKENS_AT_ONCE = 1 << 17  # their vectors, gates and states take about a gigabyte of a GPU's memory


def encode_with_torch(gru: nn.GRU, corpus: Corpus, vectors: Tensor, values: Ints) -> Tensor:
    """A vector for each of `values`, which come longest first, by torch's own GRU. On a GPU that is cuDNN's.

    `vectors` are those of the corpus's words, on the GRU's device.
    """
    states = []
    for part in np.split(values, _ends_of_parts(corpus, values)):
        tokens, sizes = _pack(corpus, part)
        inputs = vectors.index_select(0, on_device(tokens[0], vectors.device))
        states.append(torch.cat(tuple(gru(PackedSequence(inputs, torch.from_numpy(sizes)))[1]), dim=1))
    return torch.cat(states)


def _ends_of_parts(corpus: Corpus, values: Ints) -> Ints:
    """Where to cut the values into parts of about `_TOKENS_AT_ONCE`."""
    lengths = corpus.starts[values + 1] - corpus.starts[values]
    return np.flatnonzero(np.diff(np.cumsum(lengths) // _TOKENS_AT_ONCE)) + 1


def encode_on_cpu(gru: nn.GRU, text: Embedded, values: Ints, dtype: torch.dtype) -> Tensor:
    """The same vectors, with matrices multiplied in `dtype`.

    Each distinct token is multiplied by the input weights once, and both directions run together.
    """
    w_input, w_hidden, b_input, b_hidden = (torch.stack(both) for both in zip(*gru.all_weights, strict=True))  # type: ignore[arg-type]
    part = len(values) if torch.is_grad_enabled() else _CACHED_ROWS
    packs = [_pack(text.corpus, values[start : start + part]) for start in range(0, len(values), part)]

    words = np.unique(np.concatenate([tokens[0] for tokens, _ in packs]))
    place = np.empty(len(text.vectors), np.int32)
    place[words] = np.arange(len(words))
    vectors = torch.from_numpy(text.vectors[np.resize(words, _rounded(len(words)))]).to(dtype)
    inputs = _Project.apply(vectors, w_input, b_input)
    if torch.is_grad_enabled():
        return _Recur.apply(inputs, w_hidden, b_hidden, place[packs[0][0]], packs[0][1], dtype)
    weights = w_hidden.mT.to(dtype).contiguous()
    return torch.cat([_read(inputs, weights, b_hidden, place[tokens], sizes, keep=False)[0] for tokens, sizes in packs])


def _pack(corpus: Corpus, values: Ints) -> tuple[Ints, Ints]:
    """The values' tokens step by step, from the front and from the back, and how many values each step has."""
    first, end = corpus.starts[values], corpus.starts[values + 1]
    steps, rows = np.nonzero(np.arange(end[0] - first[0])[:, None] < end - first)
    return corpus.tokens[np.stack([first[rows] + steps, end[rows] - 1 - steps])], np.bincount(steps)


def _rounded(count: int) -> int:
    """oneDNN compiles a kernel for each shape that it meets, so sizes keep only their first four bits."""
    unit = 1 << max(int(count).bit_length() - 4, 0)
    return -(-count // unit) * unit


def _read(
    inputs: Tensor, weights: Tensor, bias: Tensor, tokens: Ints, sizes: Ints, keep: bool
) -> tuple[Tensor, Tensor]:
    """The last states, and the gates of every step if they are to be kept."""
    state = torch.zeros(2, _rounded(sizes[0]), HIDDEN)
    gates = torch.empty(2, _rounded(tokens.shape[1] if keep else sizes[0]), 5 * HIDDEN)
    x, b, h, kept = inputs.numpy(), bias.numpy(), state.numpy(), gates.numpy()
    mixed, at = torch.zeros(2, sizes[0], 3 * HIDDEN), 0
    for size in sizes.tolist():
        if at:
            mixed = torch.bmm(state[:, : _rounded(size)].to(weights.dtype), weights).float()
        step(x, tokens[:, at : at + size], mixed.numpy(), b, h, kept, at if keep else 0)
        at += size
    return torch.cat(tuple(state[:, : sizes[0]]), dim=1), gates


class _Project(torch.autograd.Function):
    """Word vectors, which are not trained, times the input weights of both directions."""

    @staticmethod
    def forward(ctx: Any, vectors: Tensor, weights: Tensor, bias: Tensor) -> Tensor:
        ctx.vectors = vectors
        return torch.bmm(vectors.expand(2, -1, -1), weights.to(vectors.dtype).mT).float().add_(bias[:, None])

    @staticmethod
    def backward(ctx: Any, d_inputs: Tensor) -> tuple[Tensor | None, ...]:  # type: ignore[override]
        d_weights = torch.bmm(d_inputs.to(ctx.vectors.dtype).mT, ctx.vectors.expand(2, -1, -1))
        return None, d_weights.float(), d_inputs.sum(1)


class _Recur(torch.autograd.Function):
    """Backpropagation through time, with one product for the gradient of the weights in place of one a step."""

    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, weights: Tensor, bias: Tensor, tokens: Ints, sizes: Ints, dtype: torch.dtype
    ) -> Tensor:
        ctx.weights, ctx.tokens, ctx.sizes, ctx.shape = weights.to(dtype), tokens, sizes, inputs.shape
        last, ctx.gates = _read(inputs.detach(), ctx.weights.mT.contiguous(), bias.detach(), tokens, sizes, keep=True)
        return last

    @staticmethod
    def backward(ctx: Any, d_last: Tensor) -> tuple[Tensor | None, ...]:  # type: ignore[override]
        weights, tokens, gates = ctx.weights, ctx.tokens, ctx.gates
        at, rows = tokens.shape[1], gates.shape[1]
        d_state = torch.stack(d_last.chunk(2, dim=1))
        d_inputs, d_mixed = torch.zeros(ctx.shape), torch.empty(2, rows + len(d_last), 3 * HIDDEN)
        d_mixed[:, at:] = gates[:, at:] = 0
        dx, dm, dh, kept = d_inputs.numpy(), d_mixed.numpy(), d_state.numpy(), gates.numpy()
        for size in reversed(ctx.sizes.tolist()):
            at -= size
            step_back(dx, tokens[:, at : at + size], dm, dh, kept, at)
            if at:
                through = torch.bmm(d_mixed[:, at : at + _rounded(size)].to(weights.dtype), weights)
                d_state[:, :size].add_(through[:, :size])
        d_weights = torch.bmm(d_mixed[:, :rows].to(weights.dtype).mT, gates[:, :, 4 * HIDDEN :].to(weights.dtype))
        return d_inputs, d_weights.float(), d_mixed[:, :rows].sum(1), None, None, None
