"""Words the errors of a trace with the user's line."""

from __future__ import annotations

import re
import traceback

from .._core.warnings import is_ours
from .._source.ownership import is_installed
from ..exceptions import NoDataError
from .context import context


def lost_variable(error: NameError) -> str | None:
    """Why the tracer has unbound the variable that an error is about."""
    named = re.search(r"variable '(.+?)'", str(error))
    reasons = [why for _, name, why in context().lost.values() if named and name == named[1]]
    return reasons[-1] if reasons else None


def explained(error: BaseException) -> BaseException:
    shared = context()
    if isinstance(error, NameError) and (reason := lost_variable(error)):
        error = NoDataError(reason).with_traceback(error.__traceback__)
    places = [
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if id(frame.f_code) in shared.staged_codes
        or not (is_ours(frame) or is_installed(frame.f_code.co_filename))
    ]
    is_refusal = type(error) in (NoDataError, NotImplementedError) and error is not shared.raised
    if is_refusal and places and not str(error).startswith('File "'):
        code, line = places[-1]
        why = shared.rewritten.get(id(code), (code, None))[1]
        note = f" ({code.co_name} runs as it is, since {why})" if why and type(why) is str else ""
        error.args = (f'File "{code.co_filename}", line {line}: {error}{note}',)
    return error
