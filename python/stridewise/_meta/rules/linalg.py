"""Matrix products and decompositions."""

from __future__ import annotations

from ... import _engine
from ..._core.array import ndarray
from ..._core.dtypes import as_dtype, promote_types
from ..._engine import rules
from ..._interop.lapack import NONE, REDUCED
from ..array import Spec, dense
from ..dispatch import as_array, as_int, pure_rule, rule
from .views import real_dtype


@pure_rule("linalg.matmul", a=as_array, b=as_array)
def matmul(a: ndarray, b: ndarray) -> Spec:
    return dense(rules.matmul_shape(a.shape, b.shape), promote_types(a.dtype, b.dtype))


@pure_rule("linalg.correlate", a=as_array, v=as_array, mode=as_int)
def correlate(a: ndarray, v: ndarray, mode: int) -> Spec:
    return dense(rules.correlate_shape(a.shape, v.shape, mode), promote_types(a.dtype, v.dtype))


@pure_rule("linalg.solve", a=as_array, b=as_array)
def solve(a: ndarray, b: ndarray) -> Spec:
    return dense(rules.solve_shape(a.shape, b.shape), _engine.linalg.solve_dtype(a.dtype, b.dtype))


@rule("linalg.check_square", a=as_array)
def check_square(a: ndarray) -> None:
    rules.det_shape(a.shape)


@pure_rule("linalg.inv", a=as_array)
@pure_rule("linalg.cholesky", a=as_array)
def inv(a: ndarray) -> Spec:
    check_square(a)
    return dense(a.shape, rules.factor_dtype(a.dtype))


@pure_rule("linalg.det", a=as_array)
def det(a: ndarray) -> Spec:
    return dense(rules.det_shape(a.shape), rules.factor_dtype(a.dtype))


@pure_rule("linalg.slogdet", a=as_array)
def slogdet(a: ndarray) -> list[Spec]:
    sign = det(a)
    return [sign, dense(sign.shape, real_dtype(sign.dtype))]


@pure_rule("linalg.qr", a=as_array, basis=as_int)
def qr(a: ndarray, basis: int) -> list[Spec]:
    q, _, r = rules.qr_shapes(a.shape, basis)
    return [dense(shape, rules.factor_dtype(a.dtype)) for shape in (q, r)]


@pure_rule("linalg.qr_reflectors", a=as_array)
def qr_reflectors(a: ndarray) -> list[Spec]:
    _, scales, _ = rules.qr_shapes(a.shape, NONE)
    return [dense(shape, rules.factor_dtype(a.dtype)) for shape in (a.shape, scales)]


@pure_rule("linalg.svd", a=as_array, basis=as_int)
def svd(a: ndarray, basis: int) -> list[Spec]:
    u, values, vh = rules.svd_shapes(a.shape, basis)
    dtype = rules.factor_dtype(a.dtype)
    return [dense(u, dtype), dense(values, real_dtype(dtype)), dense(vh, dtype)]


@pure_rule("linalg.hermitian_svd", a=as_array)
def hermitian_svd(a: ndarray) -> list[Spec]:
    check_square(a)
    return svd(a, REDUCED)


@pure_rule("linalg.lstsq", a=as_array, b=as_array)
def lstsq(a: ndarray, b: ndarray, rcond: float | None) -> list[Spec]:
    dtype = _engine.linalg.solve_dtype(a.dtype, b.dtype)
    _, values, _ = rules.svd_shapes(a.shape, NONE)
    return [
        dense((a.shape[1], b.shape[1]), dtype),
        dense(b.shape[1:], real_dtype(dtype)),
        dense((), as_dtype("int32")),
        dense(values, real_dtype(dtype)),
    ]


@pure_rule("linalg.eigh", a=as_array, with_vectors=bool)
@pure_rule("linalg.eigh_upper", a=as_array, with_vectors=bool)
def eigh(a: ndarray, with_vectors: bool) -> list[Spec]:
    vectors, values, _ = rules.eig_shapes(a.shape, with_vectors)
    dtype = rules.factor_dtype(a.dtype)
    return [dense(values, real_dtype(dtype)), dense(vectors, dtype)]


@pure_rule("linalg.eig", a=as_array, with_vectors=bool)
def eig(a: ndarray, with_vectors: bool) -> list[Spec]:
    vectors, values, _ = rules.eig_shapes(a.shape, with_vectors)
    return [dense(shape, rules.eig_dtype(a.dtype)) for shape in (values, vectors)]
