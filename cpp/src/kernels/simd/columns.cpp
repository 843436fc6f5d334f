#include "kernels/products/columns.hpp"

#include "kernels/products/tile.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using V = Vector<double>;

/// Reads and writes as `Prefix` does, but all of a vector.
struct Whole {
  template <class Result>
  STRIDEWISE_INLINE Result read(const void* from) const {
    return load<Result>(from);
  }
  STRIDEWISE_INLINE static void write(void* to, V value) { store(to, value); }
};

/// Calls `body(at, access)` for each vector of a column, where `access` reads and writes it.
template <class Body>
STRIDEWISE_INLINE void for_each_vector(int64_t length, const Body& body) {
  int64_t at = 0;
  for (; at + lanes<double> <= length; at += lanes<double>) body(at, Whole{});
  if (at < length) body(at, Prefix((length - at) * sizeof(double)));
}

template <class Access>
STRIDEWISE_INLINE V read(const Access& access, const double* from) {
  return access.template read<V>(from);
}

/// A real number (`Parts` is 1) or a complex one (2), by which vectors of such are multiplied.
template <int Parts>
struct Factor {
  static STRIDEWISE_INLINE Factor at(const double* number) {
    return {splat<V>(number[0]), Parts == 2 ? splat<V>(number[Parts - 1]) : V{}};
  }

  /// `sum + x * factor`
  STRIDEWISE_INLINE V add_product(V x, V sum) const {
    sum = multiply_add(x, real, sum);
    return Parts == 2 ? multiply_add(swap_parts(x), negate_real_parts(imaginary), sum) : sum;
  }

  V real;
  V imaginary;
};

/// `Count` columns side by side share the loads and stores of the vectors.
template <int Parts, bool HasSums, bool HasDots, int Count>
STRIDEWISE_INLINE void pass_group(const Columns& a, const ColumnVectors& v, int64_t first) {
  const double* columns = a.data + first * a.step;
  Factor<Parts> weights[Count] = {};
  V dots[Count][Parts] = {};
  STRIDEWISE_UNROLLED for (int j = 0; j < Count * HasSums; ++j) {
    weights[j] = Factor<Parts>::at(v.weights + (first + j) * Parts);
  }
  for_each_vector(a.length, [&](int64_t at, auto access) __attribute__((always_inline)) {
    V sum = HasSums ? read(access, v.sums + at) : V{};
    const V x = HasDots ? read(access, v.x + at) : V{};
    STRIDEWISE_UNROLLED for (int j = 0; j < Count; ++j) {
      const V column = read(access, columns + j * a.step + at);
      if constexpr (HasSums) sum = weights[j].add_product(column, sum);
      if constexpr (HasDots) dots[j][0] = multiply_add(column, x, dots[j][0]);
      if constexpr (HasDots && Parts == 2)
        dots[j][1] = multiply_add(column, swap_parts(x), dots[j][1]);
    }
    if constexpr (HasSums) access.write(v.sums + at, sum);
  });
  STRIDEWISE_UNROLLED for (int j = 0; j < Count * HasDots; ++j) {
    double* dot = v.dots + (first + j) * Parts;
    dot[0] = sum_lanes(dots[j][0]);
    if constexpr (Parts == 2) dot[1] = sum_lanes(negate_real_parts(-dots[j][1]));
  }
}

template <int Parts, bool HasSums, bool HasDots>
void pass(const Columns& columns, const ColumnVectors& vectors) {
  constexpr int group = Parts == 2 && HasSums && !is_avx512 ? 2 : 4;
  const Columns a = columns;
  const ColumnVectors v = vectors;
  int64_t j = 0;
  for (; j + group <= a.count; j += group) pass_group<Parts, HasSums, HasDots, group>(a, v, j);
  for (; j < a.count; ++j) pass_group<Parts, HasSums, HasDots, 1>(a, v, j);
}

template <int Parts>
void add_outer(const Columns& columns, const ColumnVectors& vectors) {
  const Columns a = columns;
  const ColumnVectors v = vectors;
  for (int64_t j = 0; j < a.count; ++j) {
    const auto weight = Factor<Parts>::at(v.weights + j * Parts);
    double* column = a.data + j * a.step;
    for_each_vector(a.length, [&](int64_t at, auto access) {
      access.write(column + at,
                   weight.add_product(read(access, v.x + at), read(access, column + at)));
    });
  }
}

template <int Parts>
void scale(const Columns& a, const double* number) {
  for_each_vector(a.length, [a, factor = Factor<Parts>::at(number)](int64_t at, auto access) {
    // Adding -0.0 keeps the sign of a zero.
    access.write(a.data + at, factor.add_product(read(access, a.data + at), -V{}));
  });
}

/// Each column is loaded and stored once: between its two rotations it stays in registers.
void rotate_neighbours(const Columns& columns, const Rotation* rotations) {
  constexpr int vectors = 4;
  static_assert(rotated_rows % (vectors * lanes<double>) == 0);
  const Columns a = columns;
  for (int64_t row = 0; row < a.length; row += vectors * lanes<double>) {
    double* column = a.data + row;
    V x[vectors];
    STRIDEWISE_UNROLLED for (int i = 0; i < vectors; ++i) x[i] =
        load<V>(column + i * lanes<double>);
    for (int64_t j = 0; j + 1 < a.count; ++j, column += a.step) {
      const V c = splat<V>(rotations[j].c);
      const V s = splat<V>(rotations[j].s);
      STRIDEWISE_UNROLLED for (int i = 0; i < vectors; ++i) {
        const V y = load<V>(column + a.step + i * lanes<double>);
        store(column + i * lanes<double>, multiply_add(c, x[i], s * y));
        x[i] = multiply_add(-s, x[i], c * y);
      }
    }
    STRIDEWISE_UNROLLED for (int i = 0; i < vectors; ++i) store(column + i * lanes<double>, x[i]);
  }
}

template <int Parts>
constexpr ColumnLoops loops{.sums = pass<Parts, true, false>,
                            .dots = pass<Parts, false, true>,
                            .sums_and_dots = pass<Parts, true, true>,
                            .add_outer = add_outer<Parts>,
                            .scale = scale<Parts>};

}  // namespace

const ColumnKernels& column_kernels() {
  static constexpr ColumnKernels table{loops<1>, loops<2>, rotate_neighbours};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
