"""Completes the core's classes, and gives the engine those and the functions that it calls back."""

from typing import Any

import numpy as np

from . import _engine, _vocabulary
from ._core import conversion, dtypes, float_errors, foreign, keys, scalars, ufuncs
from ._core.array import ndarray
from ._core.flags import Flags
from ._core.flat import flatiter
from ._core.naming import attach
from ._core.ufunc import ufunc
from ._interop.borrowed_members import BorrowedArrayMembers, BorrowedUfuncMembers
from ._interop.function_handover import retry_methods
from ._interop.numpy_dispatch import _counterpart
from ._interop.ufunc_handover import Answer, offer_method, offer_operator, offer_ufunc, retry_ufunc
from ._members import Members
from ._meta import array, lengths, numbers
from ._meta import operators as _operators  # noqa: F401
from .exceptions import NoDataError


def _hand_over_operator(name: str, operands: tuple[Any, ...], out: Any) -> Answer:
    ours = ufuncs.BY_NAME[name]
    if out is not None and _engine.are_plain(operands):  # The right one has a dtype of NumPy's own.
        return (ours(*operands, out=out),)
    return offer_operator(ours, operands, out)


attach(Members, ndarray)
attach(BorrowedArrayMembers, ndarray)
attach(BorrowedUfuncMembers, ufunc)
ufunc._offer, ufunc._retry = offer_method, retry_ufunc
# These take a dtype, or an operand that need not hold numbers.
retry_methods(ndarray, "astype", "view", "choose", "clip", "dot", "put", "searchsorted", "trace")
retry_methods(ndarray, "cumprod", "cumsum", "mean", "prod", "std", "sum", "var")
# A newer NumPy has more keywords for these.
retry_methods(ndarray, "argpartition", "partition")
retry_methods(ufunc, "accumulate", "at", "outer", "reduce", "reduceat")
scalars.derive_all_from_numpy()
_engine.connect(
    ndarray=ndarray,
    scalar_types=scalars.BY_NAME,
    numpy_ufunc=np.ufunc,
    ufuncs_of_numpy={
        vars(np)[name]: ours
        for name, ours in ufuncs.BY_NAME.items()
        if isinstance(vars(np).get(name), np.ufunc)
    },
    counterpart=_counterpart,
    flags=Flags,
    flatiter=flatiter,
    as_dtype=dtypes.as_dtype,
    dtype_spellings=dtypes.SPELLINGS,
    convert_foreign=foreign.convert_foreign,
    convert_operand=conversion.convert_operand,
    hand_over_operator=_hand_over_operator,
    hand_over_ufunc=offer_ufunc,
    normalize_key=keys.normalize_key,
    report_float_errors=float_errors.report_float_errors,
    warn_of_lost_imaginary_parts=foreign.warn_of_lost_imaginary_parts,
    no_data_error=NoDataError,
    lengths=lengths,
    symbolic_number=numbers.SymbolicNumber,
    meta_types=(array.MetaArray, array.MetaScalar, array.MetaNumber),
)
_engine.routines.connect(_vocabulary)
