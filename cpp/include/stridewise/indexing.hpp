// Reading and writing through keys, by NumPy's rules.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <type_traits>
#include <utility>

#include "stridewise/creation.hpp"
#include "stridewise/key.hpp"
#include "stridewise/operation.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise {

/// `a[key]`: a view, or a new C-ordered array if the key holds an array.
Tensor get_item(const Tensor& a, const Key& key, Indexing indexing = Indexing::numpy);

/// `a[key] = value`. The value and the key's arrays are read as if copied first, the last duplicate
/// index wins, and `a` is unchanged after an error in the key, the shapes or the cast.
void set_item(const Tensor& a, const Key& key, const Operand& value,
              Indexing indexing = Indexing::numpy);

/// `ufunc.at`: updates `a[key]` in place, once for each time that an index occurs. `value` is the
/// second input, or null for a unary operation.
void apply_at(Operation operation, const Tensor& a, const Key& key, const Operand* value = nullptr);

/// For each axis, the int64 positions of the nonzero elements, in C order.
SmallVector<Tensor, 2> nonzero(const Tensor& a);

/// A key from its items. `true` and `false` are 0-d masks, as in NumPy, and a contiguous container
/// such as a `std::vector` stands for an array of its elements.
template <class... Items>
Key make_key(const Items&... items) {
  Key key;
  [[maybe_unused]] const auto add = [&key]<class Item>(const Item& item) {
    if constexpr (std::is_same_v<Item, bool>) {
      key.emplace_back(full({}, item));
    } else if constexpr (requires { item.data() + item.size(); }) {
      const Tensor array = empty({static_cast<std::int64_t>(item.size())},
                                 dtype_of<std::remove_cvref_t<decltype(*item.data())>>);
      const std::size_t bytes = static_cast<std::size_t>(item.size()) * sizeof(*item.data());
      if (bytes > 0) std::memcpy(array.bytes(), item.data(), bytes);
      key.emplace_back(array);
    } else {
      key.emplace_back(item);
    }
  };
  (add(items), ...);
  return key;
}

/// The elements of an array that a key selects, to be read or written. operators.hpp gives it `+=`
/// and the like, which update a repeated index once, as in NumPy; `apply_at` counts repeats.
class Selection : detail::by_argument::FindsOverloads {
 public:
  /// The selection `array[key]`. The key is checked when it is used.
  Selection(Tensor array, Key key, Indexing indexing)
      : array_(std::move(array)), key_(std::move(key)), indexing_(indexing) {}
  Selection(const Selection&) = default;
  ~Selection() = default;

  /// Reads the elements.
  Tensor get() const { return get_item(array_, key_, indexing_); }
  /// Reads the elements.
  operator Tensor() const { return get(); }
  /// Reads the elements for a call such as `sqrt(a.oindex(rows, columns))`.
  operator Operand() && { return read_.emplace(get()); }

  /// Writes the elements.
  Selection& operator=(const Operand& value) {
    set_item(array_, key_, value, indexing_);
    return *this;
  }
  /// Writes another selection's elements; it does not rebind.
  Selection& operator=(const Selection& value) {  // NOLINT(bugprone-unhandled-self-assignment)
    return *this = Operand(value.get());
  }

 private:
  Tensor array_;
  Key key_;
  Indexing indexing_;
  std::optional<Tensor> read_;  // What an Operand refers to.
};

template <class... Items>
Tensor Tensor::operator()(const Items&... items) const {
  return get_item(*this, make_key(items...));
}

template <class... Items>
Selection Tensor::at(const Items&... items) const {
  return {*this, make_key(items...), Indexing::numpy};
}

template <class... Items>
Selection Tensor::oindex(const Items&... items) const {
  return {*this, make_key(items...), Indexing::outer};
}

template <class... Items>
Selection Tensor::vindex(const Items&... items) const {
  return {*this, make_key(items...), Indexing::pointwise};
}

}  // namespace stridewise
