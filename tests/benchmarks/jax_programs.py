"""The programs of programs.py, ported to JAX: fixed shapes, and no writes in place."""

import jax
import jax.numpy as jnp


@jax.jit
def k_means(points, clusters=8, steps=3):
    centres = points[:clusters]
    for _ in range(steps):
        nearest = ((points[:, None, :] - centres) ** 2).sum(axis=2).argmin(axis=1)
        counts = jnp.bincount(nearest, length=clusters)
        centres = jax.ops.segment_sum(points, nearest, clusters) / counts[:, None]
    return centres


@jax.jit
def heat(plate, steps=4):
    def step(_, plate):
        around = plate[2:, 1:-1] + plate[:-2, 1:-1] + plate[1:-1, 2:] + plate[1:-1, :-2]
        return plate + jnp.pad(0.2 * (around - 4 * plate[1:-1, 1:-1]), 1)

    return jax.lax.fori_loop(0, steps, step, plate)


@jax.jit
def page_rank(sources, targets, pages=200_000, steps=5):
    links = jnp.bincount(sources, length=pages).clip(1)
    rank = jnp.ones(pages)
    for _ in range(steps):
        rank = 0.15 + 0.85 * jax.ops.segment_sum((rank / links)[sources], targets, pages)
    return rank


@jax.jit
def image_pipeline(image):
    colour = image.astype(jnp.float32) / 255
    grey = 0.299 * colour[..., 0] + 0.587 * colour[..., 1] + 0.114 * colour[..., 2]
    edges = jnp.abs(grey[1:, 1:] - grey[:-1, 1:]) + jnp.abs(grey[1:, 1:] - grey[1:, :-1])
    marked = jnp.where((edges > 0.5)[..., None], 1, colour[1:, 1:] ** 2.2)
    return (marked[:-1:2, :-1:2] + marked[1::2, 1::2]) / 2


@jax.jit
def embedding_update(table, ids, wanted, steps=3):
    for _ in range(steps):
        error = jnp.tanh(table[ids]) - wanted
        table = table.at[ids].add(-0.1 * error, unique_indices=True)
    return (error * error).mean(), table
