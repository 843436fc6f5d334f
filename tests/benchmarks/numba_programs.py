"""The programs of programs.py, ported to Numba as loops, and parallel where that is safe."""

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def k_means(points, clusters=8, steps=3):
    centres = points[:clusters].copy()
    nearest = np.empty(len(points), np.int64)
    for _ in range(steps):
        for i in prange(len(points)):
            least = np.inf
            for k in range(clusters):
                distance = 0.0
                for axis in range(points.shape[1]):
                    distance += (points[i, axis] - centres[k, axis]) ** 2
                if distance < least:
                    least, nearest[i] = distance, k
        sums, counts = np.zeros_like(centres), np.zeros((clusters, 1))
        for i in range(len(points)):
            counts[nearest[i], 0] += 1
            for axis in range(points.shape[1]):
                sums[nearest[i], axis] += points[i, axis]
        centres = sums / counts
    return centres


@njit(parallel=True)
def heat(plate, steps=4):
    old, new = plate.copy(), plate.copy()
    for _ in range(steps):
        for i in prange(1, len(old) - 1):
            for j in range(1, old.shape[1] - 1):
                around = old[i + 1, j] + old[i - 1, j] + old[i, j + 1] + old[i, j - 1]
                new[i, j] = old[i, j] + 0.2 * (around - 4 * old[i, j])
        old, new = new, old
    return old


@njit
def page_rank(sources, targets, pages=200_000, steps=5):
    links = np.zeros(pages)
    for source in sources:
        links[source] += 1
    rank = np.ones(pages)
    for _ in range(steps):
        shares, sums = rank / np.maximum(links, 1), np.zeros(pages)
        for i in range(len(sources)):
            sums[targets[i]] += shares[sources[i]]
        rank = 0.15 + 0.85 * sums
    return rank


@njit(parallel=True)
def image_pipeline(image):
    single = np.float32
    height, width, _ = image.shape
    grey = np.empty((height, width), single)
    for i in prange(height):
        for j in range(width):
            red, green = single(image[i, j, 0]) / single(255), single(image[i, j, 1]) / single(255)
            blue = single(image[i, j, 2]) / single(255)
            grey[i, j] = single(0.299) * red + single(0.587) * green + single(0.114) * blue
    result = np.zeros(((height - 1) // 2, (width - 1) // 2, 3), single)
    for row in prange(len(result)):
        for column in range(result.shape[1]):
            for shift in range(1, 3):
                i, j = 2 * row + shift, 2 * column + shift
                edge = abs(grey[i, j] - grey[i - 1, j]) + abs(grey[i, j] - grey[i, j - 1])
                for k in range(3):
                    colour = single(image[i, j, k]) / single(255)
                    marked = single(1) if edge > 0.5 else colour ** single(2.2)
                    result[row, column, k] += marked / single(2)
    return result


@njit(parallel=True)
def embedding_update(table, ids, wanted, steps=3):
    total = 0.0
    for _ in range(steps):
        total = 0.0
        for i in prange(len(ids)):
            for j in range(table.shape[1]):
                error = np.tanh(table[ids[i], j]) - wanted[i, j]
                table[ids[i], j] -= np.float32(0.1) * error
                total += error * error
    return total / wanted.size
