// Turns a fuzzer's bytes into arrays and keys: mostly ordinary ones, and often extreme.
#pragma once

#include <cstring>
#include <span>

#include "core/tensor.hpp"
#include "stridewise/key.hpp"

namespace stridewise {

/// No array gets more memory than this, and no more elements than this are visited.
inline constexpr int64_t max_fuzzed_size = 1 << 12;

class Choices {
 public:
  explicit Choices(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  /// A number below `count`. When the bytes run out, all choices are 0.
  int below(int count) { return next_ < bytes_.size() ? bytes_[next_++] % count : 0; }

  /// A small number, or else one near a power of two, the ends of int64 included.
  int64_t integer() {
    const int choice = below(256);
    if (choice < 224) return choice % 16 < 9 ? choice % 16 : choice % 16 - 16;
    const std::uint64_t power = std::uint64_t{1} << below(64);
    return static_cast<int64_t>((choice % 2 == 0 ? power : 0 - power) + below(5) - 2);
  }

  int64_t length() { return below(8) < 7 ? (below(7) + 1) % 7 : integer(); }

  int count() { return below(32) < 31 ? below(5) : below(max_ndim + 3); }

  Shape shape() {
    Shape shape(count(), 1);
    for (int64_t& each : shape) each = length();
    return shape;
  }

  DType dtype() { return static_cast<DType>(below(dtype_count)); }

  /// Dense, or with strides that are reversed, spread, zero or anything. Throws ValueError.
  Layout layout(const Shape& shape, int itemsize) {
    const AxisOrder axes = plain_axis_order(shape.size(), below(4) < 3 ? Order::c : Order::fortran);
    Layout layout = dense_layout(shape, itemsize, &axes);
    if (below(2) == 1) {
      for (int64_t& stride : layout.strides) {
        if (below(4) == 3 || !try_multiply(stride, below(5) - 2)) stride = integer();
      }
    }
    layout.offset = -extent_of(layout, itemsize).begin;
    extent_of(layout, itemsize);
    return layout;
  }

  /// An array of zeros that fills its storage exactly. One that is too large is broadcast instead.
  Tensor array(const Shape& shape, DType dtype) {
    Layout chosen = layout(shape, itemsize(dtype));
    if (extent_of(chosen, itemsize(dtype)).end > max_fuzzed_size) {
      chosen = {shape, Strides(shape.size(), 0)};
    }
    return {Storage::allocate(extent_of(chosen, itemsize(dtype)).end, true), chosen, dtype};
  }

  Key key(const Shape& shape) {
    Key key;
    for (int items = count(); items > 0; --items) key.push_back(item(shape, key.size()));
    return key;
  }

 private:
  Index item(const Shape& shape, int place) {
    switch (below(8)) {
      case 0: return Slice{};
      case 1: return integer();
      case 2: return Slice{bound(), bound(), below(2) == 0 ? 1 : integer()};
      case 3: return below(2) == 0 ? Index(newaxis) : Index(ellipsis);
      case 4: return filled(array(mask_shape(shape, place), DType::bool_));
      default: return filled(array(this->shape(), below(2) == 0 ? DType::int64 : dtype()));
    }
  }

  std::optional<int64_t> bound() { return below(2) == 0 ? std::nullopt : std::optional(integer()); }

  /// A run of the array's own lengths, since a mask of any other shape is refused early.
  Shape mask_shape(const Shape& shape, int place) {
    const int64_t first = smaller(below(2) == 0 ? place : below(8), shape.size());
    return {shape.begin() + first, shape.begin() + smaller(first + below(4), shape.size())};
  }

  /// The same few numbers over and over, so that a short input can fill a long array.
  Tensor filled(Tensor a) {
    SmallVector<int64_t> numbers(below(8) + 1, 0);
    for (int64_t& number : numbers) number = a.dtype() == DType::bool_ ? below(3) : integer();
    const int64_t size = smaller(a.itemsize(), sizeof(int64_t));
    for (int64_t i = 0; i < a.storage().size() / size; ++i) {
      std::memcpy(a.storage().data() + i * size, &numbers[i % numbers.size()], size);
    }
    return a;
  }

  std::span<const std::uint8_t> bytes_;
  std::size_t next_ = 0;
};

}  // namespace stridewise
