"""Reading the source of Python functions, and compiling functions that take their place."""
