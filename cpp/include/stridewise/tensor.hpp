#pragma once

#include <cstdint>
#include <utility>

#include "stridewise/dtype.hpp"
#include "stridewise/layout.hpp"
#include "stridewise/scalar.hpp"
#include "stridewise/storage.hpp"

namespace stridewise {

class Selection;

/// Overloads that a call finds only through an argument of this base. So a name such as
/// `stridewise::exp` stays one function, which a program can pass on without naming its type.
namespace detail::by_argument {
struct FindsOverloads {};
}  // namespace detail::by_argument

/// A handle on an N-dimensional array. Copying it shares the elements, as assigning a name does in
/// Python, and `const` protects the handle, not the elements: for those, see `is_writable`.
class Tensor : detail::by_argument::FindsOverloads {
 public:
  /// The type of a length.
  using Dim = std::int64_t;

  /// An empty float64 vector.
  Tensor() : layout_{{0}, {8}} {}

  /// An array over `storage`. Throws ValueError if the layout reaches outside it.
  Tensor(Storage storage, Layout layout, DType dtype);

  /// Marks a constructor call whose layout is known to lie inside the storage.
  struct Unchecked {};

  /// An array over `storage`, with no check of the layout.
  Tensor(Unchecked, Storage storage, Layout layout, DType dtype, bool writable = true) noexcept
      : storage_(std::move(storage)),
        layout_(std::move(layout)),
        dtype_(dtype),
        writable_(writable) {}

  /// Assignment rebinds a named handle. `a(0) = b` does not compile: write `a.at(0) = b`.
  Tensor& operator=(const Tensor&) & = default;
  Tensor& operator=(Tensor&&) & noexcept = default;
  Tensor(const Tensor&) = default;
  Tensor(Tensor&&) noexcept = default;
  ~Tensor() = default;

  /// The type of the elements.
  DType dtype() const noexcept { return dtype_; }
  /// The size of one element in bytes.
  int itemsize() const noexcept { return stridewise::itemsize(dtype_); }
  /// The number of axes.
  int ndim() const noexcept { return layout_.ndim(); }
  /// The length of each axis.
  const Shape& shape() const noexcept { return layout_.shape; }
  /// The length of one axis; negative ones count from the end. Throws AxisError.
  std::int64_t shape(std::int64_t axis) const;
  /// An axis is an integer.
  void shape(detail::Real auto axis_must_be_an_integer) const = delete;
  /// The step along each axis, in bytes.
  const Strides& strides() const noexcept { return layout_.strides; }
  /// Shape, strides and offset together.
  const Layout& layout() const noexcept { return layout_; }
  /// The bytes that it shares with its views.
  const Storage& storage() const noexcept { return storage_; }
  /// The number of elements.
  std::int64_t size() const noexcept {
    std::int64_t count = 1;
    for (const std::int64_t length : layout_.shape) count *= length;
    return count;
  }
  /// The address of the element with all-zero indices.
  char* bytes() const noexcept {
    // As a number, since the offset of an empty view may lie far outside the storage.
    return reinterpret_cast<char*>(reinterpret_cast<std::uintptr_t>(storage_.data()) +
                                   static_cast<std::uintptr_t>(layout_.offset));
  }
  /// The elements of a C-contiguous array, for as long as it or a view lives. Throws TypeError for
  /// another dtype, and ValueError for gaps, unaligned elements, or a read-only array unless `T` is
  /// const.
  template <Element T>
  T* data() const {
    return static_cast<T*>(checked_data(dtype_of<T>, !std::is_const_v<T>));
  }

  /// Whether the elements lie without gaps in C order, or in Fortran order.
  bool is_contiguous(Order order = Order::c) const noexcept;
  /// Whether every element lies at an address that its C++ type allows.
  bool is_aligned() const noexcept;
  /// Whether elements may be written through this handle.
  bool is_writable() const noexcept { return writable_; }
  /// Allows or forbids writing. Throws ValueError if the storage is read-only.
  void set_writable(bool writable);

  /// The only element, converted to `T`. Throws ValueError if there are more or none.
  template <Element T>
  T item() const {
    T value;
    read_item(dtype_of<T>, &value);
    return value;
  }

  /// `a[items...]` as in NumPy: a view, or a copy if an item is an array. See indexing.hpp.
  template <class... Items>
  Tensor operator()(const Items&... items) const;
  /// `a[items...]` as a target: `a.at(mask) = 0`, `a.at(index) += v`.
  template <class... Items>
  Selection at(const Items&... items) const;
  /// Outer indexing, to read or to write: each index array acts on its own axis.
  template <class... Items>
  Selection oindex(const Items&... items) const;
  /// Pointwise indexing, to read or to write: the index arrays' common axes come first.
  template <class... Items>
  Selection vindex(const Items&... items) const;

 private:
  void read_item(DType dtype, void* value) const;
  void* checked_data(DType dtype, bool writes) const;

  Storage storage_;
  Layout layout_;
  DType dtype_ = DType::float64;
  bool writable_ = true;
};

/// An argument that is an array or a scalar. It refers to the array, so it is for parameters only.
class Operand {
 public:
  /// An array.
  Operand(const Tensor& tensor) noexcept : tensor_(&tensor) {}
  /// A scalar, which has no dtype of its own.
  template <class T>
    requires std::is_constructible_v<Scalar, T>
  Operand(T scalar) noexcept : scalar_(scalar) {}

  /// The array, or null for a scalar.
  const Tensor* tensor() const noexcept { return tensor_; }
  /// The scalar, if `tensor()` is null.
  const Scalar& scalar() const noexcept { return scalar_; }
  /// The array's dtype, or the one that the scalar takes on its own.
  DType dtype() const noexcept { return tensor_ ? tensor_->dtype() : scalar_.dtype(); }

 private:
  const Tensor* tensor_ = nullptr;
  Scalar scalar_ = false;
};

}  // namespace stridewise
