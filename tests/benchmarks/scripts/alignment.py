"""Loops over single elements: the best local alignment of two sequences."""

import numpy as np


def best_score(a, b):
    scores = np.zeros((len(a) + 1, len(b) + 1), np.int64)
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            diagonal = scores[i - 1, j - 1] + (2 if a[i - 1] == b[j - 1] else -1)
            scores[i, j] = max(0, diagonal, scores[i - 1, j] - 2, scores[i, j - 1] - 2)
    return scores.max()


def main():
    a, b = np.random.default_rng(0).integers(0, 4, (2, 1400))
    print(best_score(a, b))


if __name__ == "__main__":
    main()
