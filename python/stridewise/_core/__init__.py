"""The array, its scalars, dtypes and keys, conversion, ufuncs and settings."""
