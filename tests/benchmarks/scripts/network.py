"""Matrix products and methods: a small network, trained with Adam."""

import numpy as np


class Layer:
    def __init__(self, rng, inputs, outputs):
        self.weights = rng.normal(0, inputs**-0.5, (inputs, outputs))
        self.mean, self.spread = np.zeros((2, inputs, outputs))

    def forward(self, x):
        self.x, self.y = x, np.tanh(x @ self.weights)
        return self.y

    def backward(self, error):
        error = error * (1 - self.y**2)
        slope, earlier = self.x.T @ error, error @ self.weights.T
        self.mean = 0.9 * self.mean + 0.1 * slope
        self.spread = 0.999 * self.spread + 0.001 * slope**2
        self.weights -= 1e-4 * self.mean / (np.sqrt(self.spread) + 1e-8)
        return earlier


def main():
    rng = np.random.default_rng(0)
    data = rng.normal(size=(4096, 200))
    wanted = np.sin(data[:, :10] + data[:, 10:20])
    layers = [Layer(rng, 200, 300), Layer(rng, 300, 100), Layer(rng, 100, 10)]
    for _ in range(600):
        batch = rng.integers(len(data), size=64)
        x = data[batch]
        for layer in layers:
            x = layer.forward(x)
        error = x - wanted[batch]
        loss = np.mean(error**2)
        for layer in reversed(layers):
            error = layer.backward(error)
    print(loss)


if __name__ == "__main__":
    main()
