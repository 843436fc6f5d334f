// What can stand between the brackets of `a[...]`.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include "stridewise/tensor.hpp"

namespace stridewise {

/// Python's `start:stop:step`, with bounds of type `Dim`.
template <class Dim>
struct BasicSlice {
  std::optional<Dim> start = {};  ///< By default, the end that the step leads away from.
  std::optional<Dim> stop = {};   ///< By default, past the other end.
  Dim step = 1;                   ///< Negative to go backwards; never 0.
};

/// `Slice{1, 5}` is `1:5`, `Slice{.step = -1}` is `::-1`, and `Slice{}` is `:`.
using Slice = BasicSlice<std::int64_t>;

/// The type of `ellipsis`.
struct Ellipsis {};
/// `...`: as many `:` as there are axes left over.
inline constexpr Ellipsis ellipsis{};

/// The type of `newaxis`.
struct NewAxis {};
/// `None`: a new axis of length 1.
inline constexpr NewAxis newaxis{};

/// The kinds of item in a key. An array is a mask if its dtype is bool.
enum class IndexKind : std::uint8_t { integer, slice, ellipsis, new_axis, array };

/// One item of a key. `Array` is `Tensor`, or an array without data.
template <class Array>
class BasicIndex {
 public:
  /// The type of a position.
  using Dim = typename Array::Dim;

  /// A position; negative ones count from the end.
  template <class T>
    requires((std::is_integral_v<T> && !std::is_same_v<T, bool>) || std::is_same_v<T, Dim>)
  BasicIndex(T position) : kind_(IndexKind::integer), slice_{.step = saturated(position)} {}
  /// A slice.
  BasicIndex(BasicSlice<Dim> slice) : kind_(IndexKind::slice), slice_(std::move(slice)) {}
  /// `ellipsis`.
  BasicIndex(Ellipsis) : kind_(IndexKind::ellipsis) {}
  /// `newaxis`.
  BasicIndex(NewAxis) : kind_(IndexKind::new_axis) {}
  /// An array of integers, or a mask.
  BasicIndex(Array array) : kind_(IndexKind::array), array_(std::move(array)) {}

  /// Which of the accessors below applies.
  IndexKind kind() const noexcept { return kind_; }
  /// The position.
  const Dim& integer() const noexcept { return slice_.step; }
  /// The slice.
  const BasicSlice<Dim>& slice() const noexcept { return slice_; }
  /// The array.
  const Array& array() const noexcept { return *array_; }  // NOLINT(*-unchecked-optional-access)
  /// Whether it is an array of bool.
  bool is_mask() const noexcept { return array_ && array_->dtype() == DType::bool_; }

 private:
  // A huge unsigned position is out of bounds; it must not turn negative.
  template <class T>
  static Dim saturated(T position) {
    if constexpr (std::is_unsigned_v<T> && sizeof(T) == 8) {
      return static_cast<std::int64_t>(position > INT64_MAX ? INT64_MAX : position);
    } else {
      return position;
    }
  }

  IndexKind kind_;
  BasicSlice<Dim> slice_;
  std::optional<Array> array_;
};

/// One item of a key.
using Index = BasicIndex<Tensor>;

/// All the items between the brackets.
using Key = SmallVector<Index, 4>;

/// How the index arrays of one key combine.
enum class Indexing : std::uint8_t {
  numpy,      ///< As in `a[key]`.
  outer,      ///< Each acts on its own axis: NEP 21's `oindex`.
  pointwise,  ///< Integer arrays broadcast, and their axes come first: NEP 21's `vindex`.
};

}  // namespace stridewise
