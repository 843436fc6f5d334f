"""Whole programs, each written once in the spelling that NumPy and PyTorch share."""


def k_means(xp, points, clusters=8, steps=3):
    centres = points[:clusters]
    for _ in range(steps):
        distances = ((points[:, None, :] - centres) ** 2).sum(axis=2)
        nearest = distances.argmin(axis=1)
        centres = xp.stack([points[nearest == k].mean(axis=0) for k in range(clusters)])
    return centres


def heat(xp, plate, steps=4):
    plate = plate + 0
    for _ in range(steps):
        around = plate[2:, 1:-1] + plate[:-2, 1:-1] + plate[1:-1, 2:] + plate[1:-1, :-2]
        plate[1:-1, 1:-1] += 0.2 * (around - 4 * plate[1:-1, 1:-1])
    return plate


def page_rank(xp, sources, targets, pages=200_000, steps=5):
    links = xp.bincount(sources, minlength=pages).clip(1)
    rank = xp.ones(pages, dtype=xp.float64)
    for _ in range(steps):
        shares = (rank / links)[sources]
        rank = 0.15 + 0.85 * xp.bincount(targets, weights=shares, minlength=pages)
    return rank


def image_pipeline(xp, image):
    colour = xp.asarray(image, dtype=xp.float32) / 255
    grey = 0.299 * colour[..., 0] + 0.587 * colour[..., 1] + 0.114 * colour[..., 2]
    edges = xp.abs(grey[1:, 1:] - grey[:-1, 1:]) + xp.abs(grey[1:, 1:] - grey[1:, :-1])
    marked = colour[1:, 1:] ** 2.2
    marked[edges > 0.5] = 1
    return (marked[:-1:2, :-1:2] + marked[1::2, 1::2]) / 2


def embedding_update(xp, table, ids, wanted, steps=3):
    for _ in range(steps):
        error = xp.tanh(table[ids]) - wanted
        table[ids] -= 0.1 * error
    return (error * error).mean()
