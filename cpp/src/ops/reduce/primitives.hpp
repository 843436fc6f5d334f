// The primitives of stridewise/reductions.hpp. Their results are arrays even if they have no axes.
#pragma once

#include "core/primitive.hpp"
#include "ops/elementwise_rules.hpp"
#include "ops/reduce/reduction_rules.hpp"
#include "stridewise/reductions.hpp"

namespace stridewise {

/// What a reduction infers.
template <class Dim>
struct Reduced {
  ReductionShape<Dim> shape;
  DType dtype;
  const kernels::Loop* loop = nullptr;  ///< That of the operation, if it has one.

  Spec<Dim> spec() const { return {shape.layout(dtype), dtype}; }
};

/// What a scan infers.
template <class Dim>
struct Scanned {
  SmallVector<Dim> shape;
  AxisOrder order;
  int axis;
  const kernels::Loop& loop;

  Spec<Dim> spec() const { return dense_spec(shape, loop.dtypes[0], &order); }
};

inline ReducedAxes listed_or_all(const std::optional<Axes>& axes) {
  return axes ? ReducedAxes(*axes) : all_axes;
}

/// The axis of `accumulate` or `reduceat`, counted from the front.
inline int scanned_axis(const char* method, int64_t axis, int ndim) {
  if (ndim == 0) fail<TypeError>({"cannot ", method, " on a scalar"});
  return normalize_axis(axis, ndim);
}

struct Reduce {
  static constexpr Declaration declared{
      .name = "reductions.reduce",
      .parameters = "operation a axes dtype keepdims initial where",
      .keeps_class = true,
      .warns_of_cast = true,
      .reports_as = "reduce"};
  static Tensor run(Operation operation, const Tensor& a, const std::optional<Axes>& axes,
                    std::optional<DType> dtype, bool keepdims, const std::optional<Scalar>& initial,
                    const std::optional<Tensor>& where) {
    return reduce(operation, a, listed_or_all(axes),
                  {dtype, keepdims, initial, where ? &*where : nullptr});
  }

  template <class Array>
  static Reduced<LengthOf<Array>> infer(Operation operation, const Array& a,
                                        const std::optional<Axes>& axes, std::optional<DType> dtype,
                                        bool keepdims, Unread initial,
                                        const std::optional<Array>& where) {
    // As in NumPy, an error in the axes comes first.
    Reduced<LengthOf<Array>> reduced{reduction_shape(a.layout(), axes, keepdims), a.dtype(),
                                     &reduction_loop(operation, a.dtype(), dtype)};
    reduced.dtype = reduced.loop->dtypes[0];
    if (where) check_mask(where->dtype());
    const kernels::OperationInfo& info = kernels::operation_info(operation);
    if (!info.has(kernels::traits::reorderable) && (axes ? axes->size() : a.ndim()) > 1) {
      fail<ValueError>({"reduction operation '", info.name,
                        "' is not reorderable, so at most one axis may be specified"});
    }
    if (where && (where->ndim() > a.ndim() || !may_fill(where->shape(), a.shape()))) {
      fail<ValueError>({"where= of shape ", where->shape(),
                        " does not broadcast to the array's shape ", a.shape()});
    }
    if ((where || reduced.shape.count == 0) && !initial.is_given &&
        !identity_of(operation, DType::float64)) {
      if (where) {
        fail<ValueError>({"reduction operation '", info.name,
                          "' does not have an identity, so a where= mask needs initial="});
      }
      fail<ValueError>({"zero-size array to reduction operation ", info.name,
                        " which has no identity: the shape is ", a.shape()});
    }
    return reduced;
  }
};

struct Accumulate {
  static constexpr Declaration declared{.name = "reductions.accumulate",
                                        .parameters = "operation a axis dtype",
                                        .keeps_class = true,
                                        .warns_of_cast = true,
                                        .reports_as = "accumulate"};
  static constexpr auto run = accumulate;

  template <class Array>
  static Scanned<LengthOf<Array>> infer(Operation operation, const Array& a, int64_t axis,
                                        std::optional<DType> dtype) {
    return {a.shape(), order_like(a.layout()), scanned_axis("accumulate", axis, a.ndim()),
            scan_loop(operation, a.dtype(), dtype)};
  }
};

struct ReduceAt {
  static constexpr Declaration declared{.name = "reductions.reduceat",
                                        .parameters = "operation a indices axis dtype",
                                        .keeps_class = true,
                                        .warns_of_cast = true,
                                        .reports_as = "reduceat"};
  static constexpr auto run = reduceat;

  /// The checks that come before those of the indices' values, as they do in NumPy.
  template <class Array>
  static int checked_axis(const Array& a, const Array& indices, int64_t axis) {
    const int along = scanned_axis("reduceat", axis, a.ndim());
    if (!can_cast(indices.dtype(), DType::int64)) {
      fail<TypeError>({"the indices of reduceat must fit int64, but have dtype ", indices.dtype()});
    }
    if (indices.ndim() != 1) {
      fail<ValueError>(
          {"the indices of reduceat must be a vector, but have shape ", indices.shape()});
    }
    return along;
  }

  template <class Array>
  static Scanned<LengthOf<Array>> infer(Operation operation, const Array& a, const Array& indices,
                                        int64_t axis, std::optional<DType> dtype) {
    const int along = checked_axis(a, indices, axis);
    ShapeOf<Array> shape = a.shape();
    shape[along] = indices.size();
    return {shape, order_like(a.layout()), along, scan_loop(operation, a.dtype(), dtype)};
  }
};

struct CountNonzero {
  static constexpr Declaration declared{.name = "reductions.count_nonzero",
                                        .parameters = "a axes keepdims",
                                        .keeps_class = true,
                                        .reports_as = "count_nonzero"};
  static Tensor run(const Tensor& a, const std::optional<Axes>& axes, bool keepdims) {
    return count_nonzero(a, listed_or_all(axes), keepdims);
  }

  template <class Array>
  static Reduced<LengthOf<Array>> infer(const Array& a, const std::optional<Axes>& axes,
                                        bool keepdims) {
    return {reduction_shape(a.layout(), axes, keepdims), DType::int64};
  }
};

struct ExtremePosition {
  static constexpr Declaration declared{.name = "reductions.extreme_position",
                                        .parameters = "a axis keepdims greatest",
                                        .keeps_class = true,
                                        .reports_as = "reduce"};
  static Tensor run(const Tensor& a, std::optional<int64_t> axis, bool keepdims, bool greatest) {
    return (greatest ? argmax : argmin)(a, axis, keepdims);
  }

  template <class Array>
  static Reduced<LengthOf<Array>> infer(const Array& a, std::optional<int64_t> axis, bool keepdims,
                                        bool greatest) {
    std::optional<Axes> axes;
    if (axis && a.ndim() == 0) normalize_axis(*axis, 1);
    if (axis && a.ndim() > 0) axes = Axes{*axis};
    Reduced<LengthOf<Array>> reduced{reduction_shape(a.layout(), axes, keepdims), DType::int64};
    if (reduced.shape.count == 0) {
      fail<ValueError>({"attempt to get ", greatest ? "argmax" : "argmin",
                        " of an empty sequence: the shape is ", a.shape()});
    }
    reduced.shape.order = plain_axis_order(reduced.shape.result.size());
    return reduced;
  }
};

struct Mean {
  static constexpr Declaration declared{.name = "reductions.mean",
                                        .parameters = "a axes dtype keepdims",
                                        .keeps_class = true,
                                        .warns_of_cast = true,
                                        .reports_as = "reduce"};
  static Tensor run(const Tensor& a, const std::optional<Axes>& axes, std::optional<DType> dtype,
                    bool keepdims) {
    return mean(a, listed_or_all(axes), {dtype, keepdims});
  }

  template <class Array>
  static Reduced<LengthOf<Array>> infer(const Array& a, const std::optional<Axes>& axes,
                                        std::optional<DType> dtype, bool keepdims) {
    const DType chosen = mean_dtype(a.dtype(), dtype);
    return {reduction_shape(a.layout(), axes, keepdims), chosen};
  }
};

struct Variance {
  static constexpr Declaration declared{.name = "reductions.variance",
                                        .parameters = "a axes dtype keepdims correction takes_root",
                                        .keeps_class = true,
                                        .reports_as = "reduce"};
  static Tensor run(const Tensor& a, const std::optional<Axes>& axes, std::optional<DType> dtype,
                    bool keepdims, double correction, bool takes_root) {
    return (takes_root ? stddev : var)(a, listed_or_all(axes), {dtype, keepdims, correction});
  }

  template <class Array>
  static Reduced<LengthOf<Array>> infer(const Array& a, const std::optional<Axes>& axes,
                                        std::optional<DType> dtype, bool keepdims, Unread, bool) {
    auto reduced = Mean::infer(a, axes, dtype, keepdims);
    reduced.dtype = real_dtype(reduced.dtype);
    return reduced;
  }
};

struct VarMean {
  static constexpr Declaration declared{.name = "reductions.var_mean",
                                        .parameters = "a axes keepdims correction",
                                        .reports_as = "var_mean"};
  static std::pair<Tensor, Tensor> run(const Tensor& a, const std::optional<Axes>& axes,
                                       bool keepdims, double correction) {
    return var_mean(a, listed_or_all(axes), {.keepdims = keepdims, .correction = correction});
  }

  template <class Array>
  static SpecsOf<Array, 2> infer(const Array& a, const std::optional<Axes>& axes, bool keepdims,
                                 Unread correction) {
    return {Variance::infer(a, axes, {}, keepdims, correction, false).spec(),
            Mean::infer(a, axes, {}, keepdims).spec()};
  }
};

using ReductionPrimitives = Primitives<Reduce, Accumulate, ReduceAt, CountNonzero, ExtremePosition,
                                       Mean, Variance, VarMean>;

}  // namespace stridewise
