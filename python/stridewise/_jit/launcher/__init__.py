"""Brings the machine to whole programs: see docs/architecture.md.

Until a door opens, only `command`, `importing`, `insertion`, `doors` and `opening` run. They import
neither NumPy nor the engine.
"""
