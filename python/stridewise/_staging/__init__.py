"""Traces Python as it is written.

`_source/staging.py` rewrites a function so that it calls `runtime`. Where a condition or a length
is traced, the statement is *staged*: it becomes a branch or a loop of the graph.
"""
