"""A one-against-one SVM solver for tuning, where one matrix of distances serves thousands of small fits.

It solves libsvm's problem by libsvm's method: sequential minimal optimisation with second-order choice of pairs
(Fan, Chen and Lin, 2005). It gains its speed from warm starts, from kernel rows made only on first use, and from inner
loops that compile to vector instructions. Compilers do not vectorise an argmax, so each one here is an integer maximum
over keys that hold a float's leading bits and then its index.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from timbrel.arrays import Floats, Ints

LANES = 32  # rows are padded to a multiple of this, so that no loop has a scalar tail
BARRED = np.float32(1e18)  # added to the gradient of a coefficient that may not move, to keep it from being picked
ZERO = np.float32(0)
MAX_STEPS_PER_ROW = 100  # only a huge cost on a kernel of low rank gets here, long after its votes have settled

compiled = njit(cache=True, fastmath=True, error_model="numpy", nogil=True)


class KernelCache(NamedTuple):
    base: Floats  # (train, train + tests): squared distances or, if the degree is not 0, inner products
    gamma: float
    degree: int
    diagonal: Floats
    rows: Floats  # the kernel of `base`...
    made: Ints  # ...where this is 1
    scratch: Floats  # room for the largest pair's part of the kernel


@compiled
def _fill_kernel_row(base: Floats, gamma: float, degree: int, row: Floats) -> None:
    if degree:
        for t in range(len(row)):
            row[t] = 1
        for _ in range(degree):
            for t in range(len(row)):
                row[t] *= np.float32(1) + base[t]
        return
    # exp() is a library call that would stop vectorisation: build 2**x from its exponent bits and a series.
    rate = np.float32(-gamma / np.log(2))
    for t in range(len(row)):
        x = max(base[t] * rate, np.float32(-60))
        whole = np.floor(x + np.float32(0.5))
        r = (x - whole) * np.float32(np.log(2))
        series = np.float32(1 / 24) + r * (np.float32(1 / 120) + r * np.float32(1 / 720))
        series = np.float32(1) + r * (np.float32(1) + r * (np.float32(1 / 2) + r * (np.float32(1 / 6) + r * series)))
        row[t] = series * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@compiled
def _copy(source: Floats, target: Floats) -> None:
    for t in range(len(source)):
        target[t] = source[t]


@compiled
def _add(target: Floats, weight: float, source: Floats) -> None:
    scale = np.float32(weight)
    for t in range(len(target)):
        target[t] += scale * source[t]


@compiled
def _step_and_pick_first(
    gradient: Floats, step: float, first: Floats, second: Floats, no_rise: Floats, near: float, index_mask: int
) -> int:
    """Apply a step, and pick the steepest coefficient that may rise. Keys are most exact close to `near`."""
    best, mask, step32, near32 = np.int32(-(2**31)), np.int32(~index_mask), np.float32(step), np.float32(near)
    for t in range(len(gradient)):
        value = gradient[t] - step32 * (first[t] - second[t])
        gradient[t] = value
        bits = np.float32(value - near32 - no_rise[t]).view(np.int32)
        ordered = np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))
        best = max(best, np.int32((ordered & mask) | t))
    return int(best & index_mask)


@compiled
def _pick_second(
    gradient: Floats, first: int, row: Floats, diagonal: Floats, no_fall: Floats, index_mask: int
) -> tuple[int, float]:
    """The partner that lowers the objective most, and how far the solution is from optimal."""
    best, widest, mask = np.int32(0), np.int32(0), np.int32(~index_mask)
    top, own = gradient[first], diagonal[first]
    for t in range(len(gradient)):
        gap = max(top - gradient[t] - no_fall[t], ZERO)
        curvature = max(own + diagonal[t] - np.float32(2) * row[t], np.float32(1e-7))
        best = max(best, np.int32((np.float32(gap * gap / curvature).view(np.int32) & mask) | t))
        widest = max(widest, np.float32(gap).view(np.int32))
    return int(best & index_mask), float(np.int32(widest).view(np.float32))


@compiled
def _restart(beta: Floats, old_cost: float, cost: float) -> None:
    """Scale an earlier solution to a new cost, unless neither cost constrains it."""
    largest = np.abs(beta).max()
    if largest > 0 and largest >= min(old_cost, cost) * (1 - 1e-9):
        beta *= cost / largest


@compiled
def _solve_pair(
    cache: KernelCache, members: Ints, positives: int, beta: Floats, cost: float, tolerance: float
) -> float:
    """Optimise the signed weights `beta` in place, and return the bias. `members` is two runs of training rows."""
    size = len(members)
    padded = -(-size // LANES) * LANES
    index_mask = 2 ** int(np.ceil(np.log2(padded))) - 1
    rows, slots, used = cache.scratch[: size * padded].reshape(size, padded), np.full(size, -1), 0
    gradient, diagonal = np.zeros(padded, np.float32), np.zeros(padded, np.float32)
    no_rise, no_fall = np.full(padded, BARRED), np.full(padded, BARRED)

    def fetch(t: int, slot: int) -> int:
        member = members[t]
        if not cache.made[member]:
            _fill_kernel_row(cache.base[member], cache.gamma, cache.degree, cache.rows[member])
            cache.made[member] = 1
        _copy(cache.rows[member, members[0] : members[0] + positives], rows[slot])
        _copy(cache.rows[member, members[positives] : members[-1] + 1], rows[slot, positives:])
        rows[slot, size:] = 0
        slots[t] = slot
        return slot + 1

    def room(t: int) -> tuple[float, float]:
        ceiling = cost if t < positives else 0.0
        return ceiling - beta[t], beta[t] - ceiling + cost

    def mark(t: int) -> None:
        above, below = room(t)
        no_rise[t] = ZERO if above > 1e-12 * cost else BARRED
        no_fall[t] = ZERO if below > 1e-12 * cost else BARRED

    for t in range(size):
        gradient[t], diagonal[t] = 1 if t < positives else -1, cache.diagonal[members[t]]
        mark(t)
    for t in range(size):
        if beta[t] != 0:
            used = fetch(t, used)
            _add(gradient, -beta[t], rows[used - 1])

    i = _step_and_pick_first(gradient, 0.0, diagonal, diagonal, no_rise, 0.0, index_mask)
    for _ in range(MAX_STEPS_PER_ROW * size):
        if slots[i] < 0:
            used = fetch(i, used)
        j, gap = _pick_second(gradient, i, rows[slots[i]], diagonal, no_fall, index_mask)
        if gap < tolerance:
            break
        if slots[j] < 0:
            used = fetch(j, used)
        curvature = max(diagonal[i] + diagonal[j] - 2 * rows[slots[i], j], 1e-7)
        step = min((gradient[i] - gradient[j]) / curvature, room(i)[0], room(j)[1])
        beta[i] += step
        beta[j] -= step
        mark(i)
        mark(j)
        i = _step_and_pick_first(gradient, step, rows[slots[i]], rows[slots[j]], no_rise, gradient[i], index_mask)
    return (gradient[i] + (gradient + no_fall).min()) / 2


@compiled
def solve(cache: KernelCache, starts: Ints, dual: Floats, old_cost: float, cost: float, tolerance: float) -> Floats:
    """Fit every pair of classes, and return each pair's decisions on the test rows, `(pairs, tests)`.

    Training rows are sorted by class, and class `c` begins at `starts[c]`. `dual[c, i]` is the signed weight of row
    `i` against class `c`; it holds the solution for `old_cost`, and is updated.
    """
    classes, train = len(starts) - 1, len(cache.base)
    decisions = np.empty((classes * (classes - 1) // 2, cache.base.shape[1] - train), np.float32)
    pair = 0
    for a in range(classes):
        for b in range(a + 1, classes):
            a0, a1, b0, b1 = starts[a], starts[a + 1], starts[b], starts[b + 1]
            members = np.concatenate((np.arange(a0, a1), np.arange(b0, b1)))
            beta = np.concatenate((dual[b, a0:a1], dual[a, b0:b1]))
            _restart(beta, old_cost, cost)
            decisions[pair] = _solve_pair(cache, members, a1 - a0, beta, cost, tolerance)
            for t in range(len(members)):
                dual[b if t < a1 - a0 else a, members[t]] = beta[t]
                if beta[t] != 0:
                    _add(decisions[pair], beta[t], cache.rows[members[t], train:])
            pair += 1
    return decisions


@compiled
def vote(decisions: Floats, classes: int) -> Ints:
    """The class that wins most pairs for each test row; a tie goes to the first, as in libsvm."""
    votes = np.zeros((classes, decisions.shape[1]), np.int32)
    pair = 0
    for a in range(classes):
        for b in range(a + 1, classes):
            for t in range(decisions.shape[1]):
                votes[a if decisions[pair, t] > 0 else b, t] += 1
            pair += 1
    winners = np.zeros(decisions.shape[1], np.int64)
    for t in range(len(winners)):
        winners[t] = votes[:, t].argmax()
    return winners
