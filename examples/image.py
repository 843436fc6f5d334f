"""Grade a full-HD picture with masks and lookups, in NumPy and in Stridewise."""

import timeit

import numpy as np

import stridewise as sw


def grade(xp, image):
    """Brighten the picture, and paint what is mostly green with a heat palette."""
    ramp = xp.arange(256)
    curve = (255 * (ramp / 255) ** 0.6).astype(xp.uint8)
    palette = xp.array([ramp, ramp // 2, 255 - ramp]).T.astype(xp.uint8, order="C")

    graded = curve[image]
    red, green, blue = image[..., 0], image[..., 1], image[..., 2]
    is_green = (green > red) & (green > blue)
    graded[is_green] = palette[green[is_green]]
    graded[graded < 16] = 0
    return graded[..., ::-1].copy()


def main():
    image = np.random.default_rng(0).integers(0, 256, (1080, 1920, 3), dtype=np.uint8)
    shared = sw.asarray(image)
    np.testing.assert_array_equal(np.asarray(grade(sw, shared)), grade(np, image))
    theirs = min(timeit.repeat(lambda: grade(np, image), number=1, repeat=7))
    ours = min(timeit.repeat(lambda: grade(sw, shared), number=1, repeat=7))
    print(f"NumPy       {theirs * 1e3:6.1f} ms")
    print(f"Stridewise  {ours * 1e3:6.1f} ms  ({theirs / ours:.1f}x, the same picture)")


if __name__ == "__main__":
    main()
