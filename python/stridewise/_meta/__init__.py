"""Arrays without data.

A primitive that is given one goes to its rule, which finds the result's shape, strides and dtype
with the primitive's own `infer`. If a trace is open, the rule also records a node.
"""
