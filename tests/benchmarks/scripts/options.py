"""Random draws and masks: the price of an option with a barrier."""

import numpy as np


def price(rng, paths, steps):
    stock, alive = np.full(paths, 100.0), np.ones(paths, np.bool_)
    for _ in range(steps):
        volatility = 0.01 * (100 / stock) ** 0.3
        stock = stock * np.exp(volatility * rng.standard_normal(paths) - volatility**2 / 2)
        alive &= stock < 130
    return np.where(alive, np.maximum(stock - 100, 0), 0).mean()


def main():
    print(price(np.random.default_rng(0), 200_000, 250))


if __name__ == "__main__":
    main()
