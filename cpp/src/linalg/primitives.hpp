// The primitives of stridewise/linalg.hpp. Python runs those without a `run` on NumPy's LAPACK.
#pragma once

#include "core/primitive.hpp"
#include "linalg/linalg_rules.hpp"

namespace stridewise {

struct Matmul {
  static constexpr Declaration declared{
      .name = "linalg.matmul", .parameters = "a b", .reports_as = "matmul"};
  static constexpr auto run = matmul;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, const Array& b) {
    return dense_spec(matmul_shape(a.shape(), b.shape()), promote_types(a.dtype(), b.dtype()));
  }
};

struct Correlate {
  static constexpr Declaration declared{.name = "linalg.correlate", .parameters = "a v mode"};
  static constexpr auto run = correlate;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, const Array& v, Overlap mode) {
    if (a.ndim() != 1 || v.ndim() != 1 || a.size() == 0 || v.size() == 0) {
      fail<ValueError>({"expected two vectors that are not empty, but got shapes ", a.shape(),
                        " and ", v.shape()});
    }
    const auto longer = larger(a.size(), v.size());
    const auto count = mode == Overlap::full   ? a.size() + v.size() - 1
                       : mode == Overlap::same ? longer
                                               : longer - smaller(a.size(), v.size()) + 1;
    return dense_spec(ShapeOf<Array>{count}, promote_types(a.dtype(), v.dtype()));
  }
};

namespace linalg {

struct Solve {
  static constexpr Declaration declared{.name = "linalg.solve", .parameters = "a b"};
  static constexpr auto run = solve;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, const Array& b) {
    check_square(a.shape());
    const ShapeOf<Array> shape = matmul_shape(a.shape(), b.shape(), "solve");
    return dense_spec(shape, solve_dtype(a.dtype(), b.dtype()));
  }
};

struct Inv {
  static constexpr Declaration declared{.name = "linalg.inv", .parameters = "a"};
  static constexpr auto run = inv;

  template <class Array>
  static SpecOf<Array> infer(const Array& a) {
    check_square(a.shape());
    return dense_spec(a.shape(), factor_dtype(a.dtype()));
  }
};

struct Cholesky : Inv {
  static constexpr Declaration declared{.name = "linalg.cholesky", .parameters = "a"};
  static constexpr auto run = cholesky;
};

struct Det {
  static constexpr Declaration declared{.name = "linalg.det", .parameters = "a"};
  static constexpr auto run = det;

  template <class Array>
  static SpecOf<Array> infer(const Array& a) {
    check_square(a.shape());
    return dense_spec(stack_shape(a.shape()), factor_dtype(a.dtype()));
  }
};

struct Slogdet {
  static constexpr Declaration declared{.name = "linalg.slogdet", .parameters = "a"};
  static constexpr auto run = slogdet;

  template <class Array>
  static SpecsOf<Array, 2> infer(const Array& a) {
    const SpecOf<Array> sign = Det::infer(a);
    return {sign, dense_spec(sign.layout.shape, real_dtype(sign.dtype))};
  }
};

/// u, s and vh.
struct Svd {
  static constexpr Declaration declared{.name = "linalg.svd", .parameters = "a basis"};

  template <class Array>
  static SpecsOf<Array, 3> infer(const Array& a, Basis basis) {
    using Dim = LengthOf<Array>;
    check_matrices(a.shape());
    const DType dtype = factor_dtype(a.dtype());
    const Dim& rows = row_count(a.shape());
    const Dim& columns = a.shape().back();
    const Dim shorter = smaller(rows, columns);
    const auto kept = [&](const Dim& all) {
      return basis == Basis::none ? Dim(0) : basis == Basis::reduced ? shorter : all;
    };
    return {dense_spec(stack_shape(a.shape(), {rows, kept(rows)}), dtype),
            dense_spec(diagonal_shape(a.shape()), real_dtype(dtype)),
            dense_spec(stack_shape(a.shape(), {kept(columns), columns}), dtype)};
  }
};

struct HermitianSvd {
  static constexpr Declaration declared{.name = "linalg.hermitian_svd", .parameters = "a"};

  template <class Array>
  static SpecsOf<Array, 3> infer(const Array& a) {
    check_square(a.shape());
    return Svd::infer(a, Basis::reduced);
  }
};

/// q and r.
struct Qr {
  static constexpr Declaration declared{.name = "linalg.qr", .parameters = "a basis"};
  static constexpr auto run = qr;

  template <class Array>
  static SpecsOf<Array, 2> infer(const Array& a, Basis basis) {
    const auto [q, values, vh] = Svd::infer(a, basis);
    const ShapeOf<Array> reduced =
        stack_shape(a.shape(), {values.layout.shape.back(), a.shape().back()});
    return {q, dense_spec(basis == Basis::complete ? a.shape() : reduced, q.dtype)};
  }
};

/// The reflectors, and their scales.
struct QrReflectors {
  static constexpr Declaration declared{.name = "linalg.qr_reflectors", .parameters = "a"};
  static constexpr auto run = qr_reflectors;

  template <class Array>
  static SpecsOf<Array, 2> infer(const Array& a) {
    const auto [q, values, vh] = Svd::infer(a, Basis::none);
    return {dense_spec(a.shape(), q.dtype), dense_spec(values.layout.shape, q.dtype)};
  }
};

/// The values and the vectors.
struct Eigh {
  static constexpr Declaration declared{.name = "linalg.eigh", .parameters = "a with_vectors"};

  template <class Array>
  static SpecsOf<Array, 2> infer(const Array& a, bool with_vectors) {
    check_square(a.shape());
    const DType dtype = factor_dtype(a.dtype());
    const LengthOf<Array>& size = a.shape().back();
    return {dense_spec(stack_shape(a.shape(), {size}), real_dtype(dtype)),
            dense_spec(stack_shape(a.shape(), {size, with_vectors ? size : 0}), dtype)};
  }
};

struct EighUpper : Eigh {
  static constexpr Declaration declared{.name = "linalg.eigh_upper",
                                        .parameters = "a with_vectors"};
};

/// As `Eigh`, but always complex, so that the dtype does not depend on the data.
struct Eig {
  static constexpr Declaration declared{.name = "linalg.eig", .parameters = "a with_vectors"};

  template <class Array>
  static SpecsOf<Array, 2> infer(const Array& a, bool with_vectors) {
    const auto [values, vectors] = Eigh::infer(a, with_vectors);
    const DType dtype = promote_types(vectors.dtype, DType::complex64);
    return {dense_spec(values.layout.shape, dtype), dense_spec(vectors.layout.shape, dtype)};
  }
};

/// The solution, the residuals, the rank and the singular values.
struct Lstsq {
  static constexpr Declaration declared{.name = "linalg.lstsq", .parameters = "a b rcond"};

  template <class Array>
  static SpecsOf<Array, 4> infer(const Array& a, const Array& b, Unread) {
    if (a.ndim() != 2 || b.ndim() != 2 || a.shape()[0] != b.shape()[0]) {
      fail<LinAlgError>(
          {"lstsq takes two matrices with equally many rows, not ", a.shape(), " and ", b.shape()});
    }
    const DType dtype = solve_dtype(a.dtype(), b.dtype());
    const auto& columns = a.shape()[1];
    const auto& sides = b.shape()[1];
    return {dense_spec(ShapeOf<Array>{columns, sides}, dtype),
            dense_spec(ShapeOf<Array>{sides}, real_dtype(dtype)),
            dense_spec(ShapeOf<Array>{}, DType::int32),
            dense_spec(ShapeOf<Array>{smaller(a.shape()[0], columns)}, real_dtype(dtype))};
  }
};

using LinalgPrimitives = Primitives<Matmul, Correlate, Solve, Inv, Cholesky, Det, Slogdet, Svd,
                                    HermitianSvd, Qr, QrReflectors, Eigh, EighUpper, Eig, Lstsq>;

}  // namespace linalg
}  // namespace stridewise
