// What a register holds. Numbers and slices lie in it; arrays, tuples and the host's objects are
// counted references. The host lets one thread at a time use values, so counts are plain integers.
#pragma once

#include <cstdint>
#include <utility>

#include "stridewise/dtype.hpp"
#include "stridewise/key.hpp"

namespace stridewise::machine {

using std::int64_t;

/// An object of the host, of which the machine knows nothing.
using Handle = void*;

/// Whose array and scalar types a value has in the host.
enum class Family : std::uint8_t { numpy, stridewise };

enum class Tag : std::uint8_t {
  unbound,  ///< No value. As a result, it means that the machine declines.
  none,
  ellipsis,
  dtype,
  slice,
  boolean,  // Python's numbers, which have no dtype.
  integer,
  real,
  complex,
  scalar = 16,  // From here on, 16 for each family: a scalar of each dtype but the 16-bit floats.
  array = 48,   // From here on, counted references.
  tuple,
  method,
  iterator,
  object,
};

inline constexpr int tag_count = 64;

constexpr Tag scalar_tag(Family family, DType dtype) {
  return static_cast<Tag>(16 + 16 * static_cast<int>(family) + static_cast<int>(dtype));
}
constexpr bool is_scalar(Tag tag) { return tag >= Tag::scalar && tag < Tag::array; }
constexpr bool is_plain_number(Tag tag) { return tag >= Tag::boolean && tag <= Tag::complex; }
constexpr bool is_number(Tag tag) { return tag >= Tag::boolean && tag < Tag::array; }
/// For a scalar.
constexpr Family family_of(Tag tag) { return static_cast<Family>(static_cast<int>(tag) / 16 - 1); }
/// For a number. Python's have the dtype that they take on their own.
constexpr DType dtype_of_number(Tag tag) {
  switch (tag) {
    case Tag::boolean: return DType::bool_;
    case Tag::integer: return DType::int64;
    case Tag::real: return DType::float64;
    case Tag::complex: return DType::complex128;
    default: return static_cast<DType>(static_cast<int>(tag) % 16);
  }
}
constexpr bool has_scalars(DType dtype) {
  return dtype != DType::float16 && dtype != DType::bfloat16;
}

/// A set of tags, one bit each.
template <class Test>
constexpr std::uint64_t number_tags(Test test) {
  std::uint64_t tags = 0;
  for (int i = 0; i < tag_count; ++i) {
    const auto tag = static_cast<Tag>(i);
    if (is_number(tag) && test(dtype_of_number(tag))) tags |= std::uint64_t{1} << i;
  }
  return tags;
}
constexpr bool is_among(Tag tag, std::uint64_t tags) { return tags >> static_cast<int>(tag) & 1; }

/// Integers whose `Value::integer` is always their value.
inline constexpr std::uint64_t index_tags =
    number_tags([](DType dtype) { return is_integer(dtype) && dtype != DType::uint64; });
/// Numbers that lie in `Value::integer`, and those that lie in `Value::real` alone.
inline constexpr std::uint64_t whole_tags = number_tags([](DType d) { return !is_inexact(d); });
inline constexpr std::uint64_t real_tags =
    number_tags([](DType dtype) { return kind(dtype) == Kind::floating; });

struct Counted {
  int64_t references = 1;
};

class Value {
 public:
  /// A slice's bound that is None. Its step is then 0.
  static constexpr int64_t open = INT64_MIN;

  Value() = default;
  explicit Value(Tag tag, int64_t integer = 0) : integer(integer), tag(tag) {}
  /// Takes over a reference.
  Value(Tag tag, Counted* counted) : counted(counted), tag(tag) {}
  static Value of_real(Tag tag, double real, double imag = 0) {
    Value value(tag);
    value.real = real;
    value.imag = imag;
    return value;
  }
  static Value of_truth(bool truth) { return Value(Tag::boolean, int64_t{truth}); }

  Value(const Value& other) {
    copy_fields(other);
    if (is_counted()) ++counted->references;
  }
  Value(Value&& other) noexcept {
    copy_fields(other);
    other.tag = Tag::unbound;
  }
  Value& operator=(const Value& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    if (other.is_counted()) ++other.counted->references;
    replace_with(other);
    return *this;
  }
  Value& operator=(Value&& other) noexcept {
    Value taken(std::move(other));
    replace_with(taken);
    taken.tag = Tag::unbound;
    return *this;
  }
  ~Value() { release(tag, counted); }

  explicit operator bool() const { return tag != Tag::unbound; }
  bool is_counted() const { return tag >= Tag::array; }
  /// Whether it is an integer, and no bool, whose value is `integer`.
  bool is_index() const {
    return is_among(tag, index_tags) ||
           (is_scalar(tag) && dtype_of_number(tag) == DType::uint64 && integer >= 0);
  }

  /// What it refers to, if that is a `T`; else null.
  template <class T>
  T* get() const {
    return tag == T::tag ? static_cast<T*>(counted) : nullptr;
  }
  template <class T>
  T& as() const {
    return *static_cast<T*>(counted);
  }
  Slice as_slice() const {
    Slice slice{.step = step == 0 ? 1 : step};
    if (integer != open) slice.start = integer;
    if (stop != open) slice.stop = stop;
    return slice;
  }

  void reset() { release(std::exchange(tag, Tag::unbound), counted); }
  void set_integer(Tag kind, int64_t value) {
    release(std::exchange(tag, kind), counted);
    integer = value;
  }
  void set_real(Tag kind, double value) {
    release(std::exchange(tag, kind), counted);
    real = value;
  }

  union {
    int64_t integer = 0;  ///< Also a bool, a dtype, a slice's start, and the bits of a uint64.
    double real;          ///< Also a float32, exactly.
    Counted* counted;
  };
  Tag tag = Tag::unbound;
  std::int32_t step = 0;
  union {
    double imag;
    int64_t stop = 0;
  };

 private:
  // One by one, since a wide load of fields that were just stored apart would stall.
  void copy_fields(const Value& other) {
    integer = other.integer;
    tag = other.tag;
    step = other.step;
    stop = other.stop;
  }
  void replace_with(const Value& other) {
    const Tag old_tag = tag;
    Counted* const old = counted;
    copy_fields(other);
    release(old_tag, old);
  }
  [[gnu::always_inline]] static void release(Tag tag, Counted* counted) {
    if (tag >= Tag::array) [[unlikely]] {
      if (--counted->references == 0) destroy(tag, counted);
    }
  }
  static void destroy(Tag tag, Counted* counted) noexcept;
};

/// Whether two values are the same number or refer to the same thing.
bool is_identical(const Value& a, const Value& b);

}  // namespace stridewise::machine
