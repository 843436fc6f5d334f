"""Ranges, grids and special matrices. `zeros`, `arange` and their kin are in `_core`."""
