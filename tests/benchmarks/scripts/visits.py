"""Sorting and counting: the sessions in a log of visits."""

import numpy as np


def summarize(users, times):
    order = np.lexsort((times, users))
    users, times = users[order], times[order]
    starts = np.flatnonzero((np.diff(users) != 0) | (np.diff(times) > 600)) + 1
    hours = np.bincount(np.searchsorted(np.arange(0, 86400.0, 3600), times))
    return len(np.unique(users)), np.median(np.diff(times[starts])), hours.max()


def main():
    rng = np.random.default_rng(0)
    for _ in range(4):
        users = rng.integers(0, 50_000, 1_000_000) * 7919
        print(*summarize(users, rng.uniform(0, 86400, len(users))))


if __name__ == "__main__":
    main()
