"""Sums, differences, convolutions and composed elementwise functions."""
