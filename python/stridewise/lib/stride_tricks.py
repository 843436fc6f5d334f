"""Views whose elements overlap, under the names that NumPy gives them."""

from .._windows import as_strided, sliding_window_view

__all__ = ["as_strided", "sliding_window_view"]
