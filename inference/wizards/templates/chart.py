"""The hidden semi-Markov model's dynamic program, over every segmentation and state.

`first` is (texts, states), and `moves` (texts, from, to). `segments` is (texts, units, longest,
states), and scores the segment that starts at a unit and has a length, counted from 1.
All are log-probabilities. A text shorter than the batch's longest ignores what lies past it.
"""

import torch
from torch import Tensor

NEVER = -1e9  # Infinity would give gradients of nan.


def total(
    first: Tensor, moves: Tensor, segments: Tensor, lengths: Tensor, *, best: bool = False
) -> Tensor:
    """(texts): the log of the sum over all paths, or the best path's score.

    Its gradient with respect to `segments` is each segment's posterior, or marks the best path.
    """

    def over(scores: Tensor, dim: int) -> Tensor:
        return scores.max(dim).values if best else scores.logsumexp(dim)

    chances = moves.exp()
    entering, ended = first, []
    begun: list[tuple[Tensor, ...]] = []
    for here in segments.unbind(1):
        begun.append((entering[:, None] + here).unbind(1))
        arriving = [begun[-1 - back][back] for back in range(min(len(begun), here.shape[1]))]
        ended.append(over(torch.stack(arriving), 0))  # (texts, states)
        if best:
            entering = over(ended[-1][:, :, None] + moves, 1)
        else:  # As a product of matrices, which is many times quicker.
            peak = ended[-1].detach().amax(1, keepdim=True)
            summed = ((ended[-1] - peak).exp()[:, None] @ chances)[:, 0]
            entering = summed.clamp(min=1e-30).log() + peak
    return over(torch.stack(ended, 1)[torch.arange(len(lengths)), lengths - 1], 1)


@torch.enable_grad()
def viterbi(
    first: Tensor, moves: Tensor, segments: Tensor, lengths: Tensor
) -> list[list[tuple[int, int]]]:
    """Each text's best segmentation, as each segment's length and state."""
    segments = segments.detach().requires_grad_()
    score = total(first.detach(), moves.detach(), segments, lengths, best=True)
    paths: list[list[tuple[int, int]]] = [[] for _ in lengths]
    for text, _, length, state in torch.autograd.grad(score.sum(), segments)[0].nonzero().tolist():
        paths[text].append((length + 1, state))
    return paths
