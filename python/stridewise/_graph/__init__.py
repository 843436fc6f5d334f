"""Traces array code to a graph, runs graphs, and gives control flow that a graph can hold."""
