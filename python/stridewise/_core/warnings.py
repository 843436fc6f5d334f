"""Warnings that point at the user's line."""

import os
import sys
import warnings
from types import FrameType

_PACKAGE_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep


def is_ours(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith(_PACKAGE_FOLDER)


def user_frame() -> FrameType:
    """The innermost frame outside this package."""
    frame = sys._getframe()
    while frame.f_back is not None and is_ours(frame):
        frame = frame.f_back
    return frame


def warn(message: str, category: type[Warning] = RuntimeWarning) -> None:
    """Warn from the innermost frame outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and is_ours(frame):
        frame = frame.f_back
        level += 1
    warnings.warn(message, category, stacklevel=level)
