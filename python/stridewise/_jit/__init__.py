"""Runs Python functions on the engine's register machine: see docs/architecture.md."""
