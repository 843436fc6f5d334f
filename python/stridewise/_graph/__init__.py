"""Traces array code to a graph, runs graphs, and gives control flow that a graph can hold."""

from .._meta import rules as _rules  # noqa: F401
