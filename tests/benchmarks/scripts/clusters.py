"""Short axes, masks and gathers: k-means on the colours of a picture."""

import numpy as np


def refine(pixels, centres):
    nearest = ((pixels[:, None, :] - centres) ** 2).sum(axis=2).argmin(axis=1)
    for k in range(len(centres)):
        members = pixels[nearest == k]
        centres[k] = members.sum(axis=0) / len(members)
    return ((pixels - centres[nearest]) ** 2).mean()


def main():
    pixels = np.random.default_rng(0).random((100_000, 3))
    centres = pixels[:12].copy()
    for _ in range(30):
        error = refine(pixels, centres)
    print(error)


if __name__ == "__main__":
    main()
