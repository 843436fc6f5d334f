// An array's elements as C++ values. Checks happen once, when access is set up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "stridewise/creation.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise {
namespace detail {

/// What is asked of an array besides its dtype.
struct Access {
  bool writes;
  int ndim = -1;  ///< Any, if negative.
  bool is_contiguous = false;
};

/// The address of the first element, if the array allows the access.
void* checked_address(const Tensor& a, DType dtype, Access access);

/// `index` counted from the front. Throws IndexError.
std::int64_t checked_index(std::int64_t index, std::int64_t size, int axis);

/// A matrix's size and steps in Eigen's terms. A negative number stands for any.
struct MatrixForm {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t outer_step;  ///< 0 asks for no gap between rows, or between columns.
  std::int64_t inner_step;  ///< 0 asks for 1.
};

/// The form of `a`, whose steps are as asked where they do not matter. Throws ValueError if it is
/// not the one that is `wanted`.
MatrixForm checked_form(const Tensor& a, const MatrixForm& wanted, bool is_row_major);

}  // namespace detail

/// The elements of an `N`-dimensional array of any strides, by position:
/// `Accessor<float, 2> pixel(a); pixel(y, x) = 1;`. It keeps the elements alive. Make `T` const to
/// read only.
template <Element T, int N>
  requires(N >= 1)
class Accessor {
 public:
  /// Throws TypeError for another dtype, and ValueError for another number of axes, unaligned
  /// elements, or a read-only array unless `T` is const.
  explicit Accessor(const Tensor& a)
      : data_(static_cast<T*>(
            detail::checked_address(a, dtype_of<T>, {.writes = !std::is_const_v<T>, .ndim = N}))),
        storage_(a.storage()) {
    for (int axis = 0; axis < N; ++axis) {
      shape_[axis] = a.shape()[axis];
      steps_[axis] = a.strides()[axis] / static_cast<std::int64_t>(sizeof(T));
    }
    has_dense_rows_ = a.strides()[N - 1] == static_cast<std::int64_t>(sizeof(T));
  }

  /// The length of an axis from 0 to `N - 1`.
  std::int64_t shape(int axis) const noexcept { return shape_[axis]; }

  /// An element, with no check: each index must be from 0 to below its axis' length.
  template <class... Indices>
    requires(sizeof...(Indices) == N && (std::is_integral_v<Indices> && ...))
  T& operator()(Indices... indices) const noexcept {
    const std::int64_t given[] = {static_cast<std::int64_t>(indices)...};
    T* row = data_;
    for (int axis = 0; axis < N - 1; ++axis) row += given[axis] * steps_[axis];
    // Compilers lift this test out of a loop, and then vectorize the dense case.
    if (has_dense_rows_) return row[given[N - 1]];
    return row[given[N - 1] * steps_[N - 1]];
  }

  /// An element. Negative indices count from the end. Throws IndexError.
  template <class... Indices>
    requires(sizeof...(Indices) == N && (std::is_integral_v<Indices> && ...))
  T& at(Indices... indices) const {
    const std::int64_t given[] = {static_cast<std::int64_t>(indices)...};
    std::int64_t offset = 0;
    for (int axis = 0; axis < N; ++axis) {
      offset += detail::checked_index(given[axis], shape_[axis], axis) * steps_[axis];
    }
    return data_[offset];
  }

 private:
  T* data_;
  std::int64_t shape_[static_cast<std::size_t>(N)];
  std::int64_t steps_[static_cast<std::size_t>(N)];
  bool has_dense_rows_;
  Storage storage_;
};

/// All elements of a C-contiguous array as a `std::span`, which keeps them alive:
/// `for (float& x : Elements<float>(a))`. Make `T` const to read only.
template <Element T>
class Elements : public std::span<T> {
 public:
  /// Throws as `Accessor` does, and ValueError if the array is not C-contiguous.
  explicit Elements(const Tensor& a)
      : std::span<T>(static_cast<T*>(detail::checked_address(
                         a, dtype_of<T>, {.writes = !std::is_const_v<T>, .is_contiguous = true})),
                     static_cast<std::size_t>(a.size())),
        storage_(a.storage()) {}

 private:
  Storage storage_;
};

/// A copy of the elements in C order, cast to `T`.
template <Element T>
std::vector<T> to_vector(const Tensor& a) {
  const Elements<const T> elements(ascontiguousarray(a, dtype_of<T>));
  return std::vector<T>(elements.begin(), elements.end());
}

}  // namespace stridewise
