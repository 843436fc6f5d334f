"""Arrays without data.

A primitive of the engine that is given one goes to its rule, which finds the result's shape,
strides and dtype with the engine's own checks. If a trace is open, the rule also records a node.
"""
