"""What Stridewise hands to NumPy to compute. docs/architecture.md lists it."""
