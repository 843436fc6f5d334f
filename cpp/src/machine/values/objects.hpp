// What counted values refer to.
#pragma once

#include <new>
#include <optional>

#include "core/sanitizer.hpp"
#include "core/tensor.hpp"
#include "machine/values/value.hpp"

namespace stridewise::machine {

struct Builtin;
struct Group;
struct Name;
struct Program;

/// A reference to an object of the host, or to nothing.
class Held {
 public:
  /// The host sets it.
  static void (*release)(Handle);
  /// The host sets it while it has put off ending an object, since that may run code.
  static bool wants_pause;

  Held() = default;
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() {
    if (handle) release(handle);
  }

  Handle handle = nullptr;
};

struct Array : Counted {
  static constexpr Tag tag = Tag::array;

  Array(Tensor&& elements, Family family) : tensor(std::move(elements)), family(family) {
    if (has_scalars(tensor.dtype())) element = scalar_tag(family, tensor.dtype());
    data = tensor.bytes();
  }

  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array();

  /// Whether nothing has it or its memory but one register, and its group if it is pending.
  bool is_expendable() const {
    return references == (group ? 2 : 1) && !owner && !seems_view && !host.handle;
  }
  /// For a view that nothing else refers to yet.
  Layout& layout() { return const_cast<Layout&>(tensor.layout()); }

  Tensor tensor;  ///< It has at least one axis. While it is pending, it has no storage.
  char* data;
  Family family;
  Tag element = Tag::unbound;  ///< Of its scalars, if it is not pending and they are values.
  bool is_lost = false;        ///< It was pending when memory ran out.
  bool seems_view = false;  ///< Its library would return a view of an array that nothing else sees.
  bool is_plain_view = false;  ///< It was read by a key of no arrays, to be updated in place.
  int size_class = -1;  ///< If it is a vector that is kept for reuse: the logarithm of its bytes.
  /// If it is pending: the group that will compute it, and its step there.
  Group* group = nullptr;
  int step = 0;
  /// Its views that have ended, as a list. Each still has its handle on the storage, so that the
  /// next view needs no atomic count.
  Array* spare_view = nullptr;
  Value owner;  ///< The array that it is a view of.
  Held host;    ///< The same array in the host, once there is one.
};

struct Tuple : Counted {
  static constexpr Tag tag = Tag::tuple;

  SmallVector<Value, 4> items;
  /// It stands for a new list on its way into a call. Only a builtin takes it as it is.
  bool is_list = false;
  Held host;
};

/// A function that is bound to its first argument.
struct Method : Counted {
  static constexpr Tag tag = Tag::method;

  Value self;
  const Name* name = nullptr;
  const Builtin* builtin = nullptr;
  Value function;  ///< If there is no `builtin`.
  Held host;
};

/// Whether a `range` that has come to `position` has another item.
constexpr bool range_has_more(int64_t position, int64_t stop, int64_t step) {
  return step > 0 ? position < stop : position > stop;
}

/// What a `for` loop walks through. Only its loop refers to it.
struct Iterator : Counted {
  static constexpr Tag tag = Tag::iterator;
  enum Kind : std::uint8_t { range, sequence, enumerate, zip };

  /// For a range.
  bool has_more() const { return range_has_more(position, stop, step); }

  Kind kind = range;
  int64_t position = 0;
  int64_t stop = 0;
  int64_t step = 1;
  SmallVector<Value, 2> sources;  ///< An array or a tuple; or the iterators that it joins.
};

/// Anything else.
struct Object : Counted {
  static constexpr Tag tag = Tag::object;

  /// Under what its attributes are remembered. Those of a module are its globals.
  Handle scope() const { return module_globals ? module_globals : host.handle; }

  /// It then never ends, so typed code need not count its references.
  Object& make_builtin(const Builtin& row, Family own) {
    builtin = &row;
    family = own;
    references = INT64_MAX / 2;
    return *this;
  }

  Held host;
  Handle module_globals = nullptr;
  const Builtin* builtin = nullptr;  ///< What the machine does in place of a call of it.
  Family family = Family::numpy;     ///< Of that builtin.
  bool is_slow = false;              ///< In the host, where that builtin is not compiled code.
  bool has_substitute = false;       ///< See `Host::substitute`.
  bool is_list = false;
  bool is_nan = false;  ///< A float that is NaN stays an object, since programs ask `x is nan`.
  /// For a function that the machine can run, as of the host's `epoch`.
  Program* program = nullptr;
  Handle globals = nullptr;
  int64_t epoch = -1;
};

extern void* first_free[tag_count];

/// Freed objects of one type, kept for reuse. There are never more than were alive at once.
template <class T>
struct Pool {
  static void* take() {
    void*& first = first_free[static_cast<int>(T::tag)];
    if (!first) return ::operator new(sizeof(T));
    return std::exchange(first, *static_cast<void**>(first));
  }
  static void give(T* object) {
    object->~T();
    if (is_address_sanitized) return ::operator delete(object);
    *reinterpret_cast<void**>(object) = std::exchange(first_free[static_cast<int>(T::tag)], object);
  }
};

template <class T, class... Arguments>
Value make(Arguments&&... arguments) {
  return {T::tag, new (Pool<T>::take()) T(std::forward<Arguments>(arguments)...)};
}

/// Another reference to something that a value refers to.
template <class T>
Value share(T& counted) {
  ++counted.references;
  return {T::tag, &counted};
}

/// An array that shares the memory of `source`.
Value make_view(Array& source, Tensor&& view);

/// The same, whose layout and `data` are yet to be set.
inline Value make_view(Array& source) {
  Array& owner = source.owner ? source.owner.as<Array>() : source;
  Array* const view = owner.spare_view;
  if (!view || view->tensor.dtype() != source.tensor.dtype() ||
      view->tensor.is_writable() != source.tensor.is_writable()) {
    return make_view(source, with_layout(source.tensor, {}));
  }
  owner.spare_view = std::exchange(view->spare_view, nullptr);
  view->references = 1;
  view->is_plain_view = false;
  view->owner = share(owner);
  return {Tag::array, view};
}

/// A vector of at most 16 KiB whose elements are not initialized.
Value make_vector(int64_t length, DType dtype, Family family);

/// The result of a primitive: a scalar if it has no axes, and else an array of its own.
Value make_result(Tensor&& result, Family family);

/// A slice of integers and None; else unbound.
Value make_slice(const Value& start, const Value& stop, const Value& step);

/// Whether a value is, or has in it, an array that is yet to be computed.
bool holds_pending(const Value& value);

/// Marks a new array as one that `seems_view`.
Value seeming_view(Value result);

/// The number that a NaN object stands for, and any other value itself.
const Value& unwrapped(const Value& value);
const Value& unwrapped(Value&&) = delete;

}  // namespace stridewise::machine
