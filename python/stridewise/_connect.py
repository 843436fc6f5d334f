"""Gives the extension the package's classes, and the functions that it calls back."""

from typing import Any

from . import _conversion, _dtypes, _engine, _float_errors, _keys, _numpy_interop, _scalars, _ufuncs
from ._flags import Flags
from ._flat import flatiter
from ._interop.ufunc_handover import Answer, offer_operator, offer_ufunc
from ._meta import array, dispatch, lengths, numbers
from ._ndarray import ndarray
from .exceptions import NoDataError


def _hand_over_operator(name: str, operands: tuple[Any, ...], out: Any) -> Answer:
    return offer_operator(_ufuncs.BY_NAME[name], operands, out)


_engine.connect(
    ndarray=ndarray,
    scalar_types=_scalars.BY_NAME,
    flags=Flags,
    flatiter=flatiter,
    as_dtype=_dtypes.as_dtype,
    dtype_spellings=_dtypes.SPELLINGS,
    convert_foreign=_numpy_interop.convert_foreign,
    convert_operand=_conversion.convert_operand,
    hand_over_operator=_hand_over_operator,
    hand_over_ufunc=offer_ufunc,
    normalize_key=_keys.normalize_key,
    report_float_errors=_float_errors.report_float_errors,
    warn_of_lost_imaginary_parts=_numpy_interop.warn_of_lost_imaginary_parts,
    no_data_error=NoDataError,
    call_without_data=dispatch.call_without_data,
    lengths=lengths,
    symbolic_number=numbers.SymbolicNumber,
    meta_types=(array.MetaArray, array.MetaScalar, array.MetaNumber),
)
