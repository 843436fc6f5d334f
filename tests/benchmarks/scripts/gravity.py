"""Broadcasts and sums: all pairs of some hundred bodies."""

import numpy as np


def pull(x, y, mass):
    dx, dy = x - x[:, None], y - y[:, None]
    strength = mass / (dx**2 + dy**2 + 0.01) ** 1.5
    return (dx * strength).sum(axis=1), (dy * strength).sum(axis=1)


def main():
    x, y, vx, vy = np.random.default_rng(0).normal(size=(4, 600))
    mass = np.full(600, 1 / 600)
    for _ in range(200):
        ax, ay = pull(x, y, mass)
        vx += 0.002 * ax
        vy += 0.002 * ay
        x += 0.002 * vx
        y += 0.002 * vy
    print(np.mean(vx**2 + vy**2))


if __name__ == "__main__":
    main()
