"""NumPy's functions, by topic. Each is composed from primitives, and so serves every mode."""
