"""What Stridewise hands to NumPy and to other libraries. docs/architecture.md lists it."""
