"""Fourier transforms and complex numbers: the split-step method for a wave function."""

import numpy as np


def advance(psi, trap, kinetic, dt):
    psi = psi * np.exp(-1j * dt * (trap + 50 * np.abs(psi) ** 2))
    return np.fft.ifft2(kinetic * np.fft.fft2(psi))


def main():
    x = np.linspace(-8, 8, 384, endpoint=False)
    k = 2 * np.pi * np.fft.fftfreq(len(x), x[1] - x[0])
    trap = (x[:, None] ** 2 + x**2) / 2
    kinetic = np.exp(-0.0005j * (k[:, None] ** 2 + k**2))
    psi = np.exp(-trap) + 0j
    for _ in range(200):
        psi = advance(psi, trap, kinetic, 0.001)
    print(np.abs(psi).max())


if __name__ == "__main__":
    main()
