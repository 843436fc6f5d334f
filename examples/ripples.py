"""Ripples on a pond, in plain NumPy. Run it with `python`, and with `python -m stridewise`."""

import time

import numpy as np


def advance(height, speed):
    around = height[:-2, 1:-1] + height[2:, 1:-1] + height[1:-1, :-2] + height[1:-1, 2:]
    speed[1:-1, 1:-1] += 0.2 * (around - 4 * height[1:-1, 1:-1])
    speed *= 0.999
    height += speed


start = time.perf_counter()
rng = np.random.default_rng(0)
height, speed = np.zeros((2, 600, 600))
for step in range(500):
    if step % 10 == 0:
        row, column = rng.integers(1, 599, 2)
        height[row, column] -= 1
    advance(height, speed)
print(f"The highest wave is {height.max():.12f}. That took {time.perf_counter() - start:.2f} s.")
