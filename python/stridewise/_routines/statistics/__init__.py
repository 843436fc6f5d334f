"""Means, quantiles, histograms and covariances."""
