// Arrays over a caller's memory, without a copy. Those over const elements are read-only.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include "stridewise/tensor.hpp"
#include "stridewise/views.hpp"

namespace stridewise {

/// An array over memory whose dtype is known only at run time. `data` is the element with all-zero
/// indices, and `strides` count bytes; by default they are those of C order. `release`, if given,
/// is called once with `context`: when the last view is gone, or if this throws.
Tensor wrap_bytes(void* data, DType dtype, const Shape& shape,
                  const std::optional<Strides>& strides = {}, bool writable = true,
                  Storage::Release release = nullptr, void* context = nullptr);

/// An array over the elements at `data`, which must outlive it and its views. `strides` count
/// bytes.
template <Element T>
Tensor wrap(T* data, const Shape& shape, const std::optional<Strides>& strides = {}) {
  return wrap_bytes(const_cast<std::remove_const_t<T>*>(data), dtype_of<T>, shape, strides,
                    !std::is_const_v<T>);
}

namespace detail {

/// Wraps `data`, and deletes `owner` with the last view.
template <class T, class Owner>
Tensor wrap_owned(T* data, const Shape& shape, const std::optional<Strides>& strides,
                  Owner* owner) {
  return wrap_bytes(
      const_cast<std::remove_const_t<T>*>(data), dtype_of<T>, shape, strides, !std::is_const_v<T>,
      [](void* held) { delete static_cast<Owner*>(held); }, owner);
}

}  // namespace detail

/// The same, with `deleter(data)` called once: on the thread that drops the last view, or if this
/// throws. The deleter must not throw.
template <Element T, class Deleter>
  requires std::is_invocable_v<Deleter&, T*>
Tensor wrap(T* data, const Shape& shape, const std::optional<Strides>& strides, Deleter deleter) {
  struct Owner {
    T* data;
    Deleter deleter;
    ~Owner() { deleter(data); }
  };
  Owner* owner = nullptr;
  try {
    owner = new Owner{data, std::move(deleter)};
  } catch (...) {
    deleter(data);  // NOLINT(bugprone-use-after-move): the allocation comes before the move.
    throw;
  }
  return detail::wrap_owned(data, shape, strides, owner);
}

/// `std::vector`, `std::span`, `std::array`, or anything else that holds its elements side by side.
template <class T>
concept ContiguousElements = requires(T& container) {
  container.size();
  requires Element<std::remove_pointer_t<decltype(container.data())>>;
} && !requires(T& matrix) { matrix.innerStride(); };  // Eigen's have strides: see eigen.hpp.

/// A vector over a container's elements. A named container is borrowed, and must keep them in place
/// while the array and its views live. A temporary or moved one is taken over.
template <ContiguousElements Container>
Tensor wrap(Container&& container) {
  const Shape shape{static_cast<std::int64_t>(container.size())};
  if constexpr (std::is_lvalue_reference_v<Container>) {
    return wrap(container.data(), shape);
  } else {
    auto* owner = new std::remove_const_t<Container>(std::forward<Container>(container));
    return detail::wrap_owned(static_cast<Container*>(owner)->data(), shape, {}, owner);
  }
}

/// The same in a shape, of which one length may be -1, or with strides in bytes. Throws ValueError
/// if the container does not hold those elements.
template <ContiguousElements Container>
Tensor wrap(Container&& container, const Shape& shape, const std::optional<Strides>& strides = {}) {
  const Tensor flat = wrap(std::forward<Container>(container));
  return strides ? as_strided(flat, shape, *strides) : reshape(flat, shape);
}

}  // namespace stridewise
