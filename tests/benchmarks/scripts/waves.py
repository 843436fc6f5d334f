"""Stencils: shallow water in a square basin."""

import numpy as np


def advance(h, u, v, dt):
    u[1:-1, 1:-1] -= dt * 9.81 * (h[1:-1, 2:] - h[1:-1, 1:-1]) + 0.001 * u[1:-1, 1:-1]
    v[1:-1, 1:-1] -= dt * 9.81 * (h[2:, 1:-1] - h[1:-1, 1:-1]) + 0.001 * v[1:-1, 1:-1]
    outflow = u[1:-1, 1:-1] - u[1:-1, :-2] + v[1:-1, 1:-1] - v[:-2, 1:-1]
    h[1:-1, 1:-1] -= dt * h[1:-1, 1:-1] * outflow


def main():
    x = np.linspace(-1, 1, 400)
    h = 1 + 0.1 * np.exp(-40 * (x[:, None] ** 2 + x**2))
    u, v = np.zeros_like(h), np.zeros_like(h)
    for _ in range(1200):
        advance(h, u, v, 0.05)
    print(h.max(), h.std())


if __name__ == "__main__":
    main()
