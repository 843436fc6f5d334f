"""Stops a trace of `jit` at an effect that its plan would not repeat, before that happens."""

import contextvars

is_planning = contextvars.ContextVar("is_planning", default=False)


def refuse_in_plan(effect: str) -> None:
    if is_planning.get():
        raise RuntimeError(f"it {effect}")
