#include "machine/values/objects.hpp"

#include <algorithm>
#include <bit>

#include "core/tensor.hpp"
#include "machine/values/elements.hpp"

namespace stridewise::machine {

void (*Held::release)(Handle) = nullptr;
bool Held::wants_pause = false;
void* first_free[tag_count] = {};

namespace {

constexpr int size_classes = 15;
constexpr int max_spare_vectors = 16;

/// Short vectors that have ended, with their memory.
struct SpareVectors {
  Array* arrays[max_spare_vectors];
  int count;
};
SpareVectors spare_vectors[2][dtype_count][size_classes];

SpareVectors& spares_of(Family family, DType dtype, int size_class) {
  return spare_vectors[static_cast<int>(family)][static_cast<int>(dtype)][size_class];
}

void end_array(Array* array) {
  if (array->size_class >= 0 && !array->host.handle && !is_address_sanitized) {
    SpareVectors& spares = spares_of(array->family, array->tensor.dtype(), array->size_class);
    if (spares.count < max_spare_vectors) {
      spares.arrays[spares.count++] = array;
      return;
    }
  }
  Array* const owner = array->owner.get<Array>();
  if (!owner || array->host.handle || array->is_lost ||
      array->tensor.dtype() != owner->tensor.dtype() ||
      array->tensor.is_writable() != owner->tensor.is_writable()) {
    return Pool<Array>::give(array);
  }
  array->spare_view = std::exchange(owner->spare_view, array);
  array->owner.reset();
}

}  // namespace

Array::~Array() {
  while (Array* const view = spare_view) {
    spare_view = std::exchange(view->spare_view, nullptr);
    Pool<Array>::give(view);
  }
}

void Value::destroy(Tag tag, Counted* counted) noexcept {
  switch (tag) {
    case Tag::array: return end_array(static_cast<Array*>(counted));
    case Tag::tuple: return Pool<Tuple>::give(static_cast<Tuple*>(counted));
    case Tag::method: return Pool<Method>::give(static_cast<Method*>(counted));
    case Tag::iterator: return Pool<Iterator>::give(static_cast<Iterator*>(counted));
    default: return Pool<Object>::give(static_cast<Object*>(counted));
  }
}

bool is_identical(const Value& a, const Value& b) {
  if (a.tag != b.tag) return false;
  if (a.tag <= Tag::ellipsis) return true;
  if (a.tag == Tag::slice) return a.integer == b.integer && a.stop == b.stop && a.step == b.step;
  const bool has_two_parts = is_number(a.tag) && is_complex(dtype_of_number(a.tag));
  return a.integer == b.integer && (!has_two_parts || a.stop == b.stop);
}

Value make_view(Array& source, Tensor&& view) {
  Value result = make<Array>(std::move(view), source.family);
  result.as<Array>().owner = source.owner ? source.owner : share(source);
  return result;
}

Value make_vector(int64_t length, DType dtype, Family family) {
  constexpr int64_t min_bytes = 32;
  const int size = itemsize(dtype);
  const int size_class =
      std::bit_width(static_cast<std::uint64_t>(larger(length * size, min_bytes) - 1));
  SpareVectors& spares = spares_of(family, dtype, size_class);
  if (spares.count > 0) {
    Array* const array = spares.arrays[--spares.count];
    array->references = 1;
    array->layout().shape[0] = length;
    return {Tag::array, array};
  }
  const int64_t bytes = is_address_sanitized ? length * size : int64_t{1} << size_class;
  Value result = make<Array>(
      Tensor(Tensor::Unchecked{}, Storage::allocate(bytes), {{length}, {size}}, dtype), family);
  result.as<Array>().size_class = size_class;
  return result;
}

Value make_result(Tensor&& result, Family family) {
  if (result.ndim() > 0) return make<Array>(std::move(result), family);
  Value scalar;
  if (has_scalars(result.dtype())) {
    load_element(scalar, scalar_tag(family, result.dtype()), result.bytes());
  }
  return scalar;
}

Value make_slice(const Value& start, const Value& stop, const Value& step) {
  const Value* const bounds[] = {&start, &stop, &step};
  int64_t parts[3];
  for (int i = 0; i < 3; ++i) {
    const bool is_open = bounds[i]->tag == Tag::none;
    if (!is_open && (!bounds[i]->is_index() || bounds[i]->integer == Value::open)) return {};
    parts[i] = is_open ? Value::open : bounds[i]->integer;
  }
  if (parts[2] != Value::open && (parts[2] == 0 || magnitude(parts[2]) > INT32_MAX)) return {};
  Value slice(Tag::slice, parts[0]);
  slice.stop = parts[1];
  slice.step = parts[2] == Value::open ? 0 : static_cast<std::int32_t>(parts[2]);
  return slice;
}

bool holds_pending(const Value& value) {
  const Array* array = value.get<Array>();
  if (const Method* method = value.get<Method>()) return holds_pending(method->self);
  if (const Tuple* tuple = value.get<Tuple>())
    return std::ranges::any_of(tuple->items, holds_pending);
  return array && array->group;
}

Value seeming_view(Value result) {
  if (Array* array = result.get<Array>(); array && !array->owner) array->seems_view = true;
  return result;
}

const Value& unwrapped(const Value& value) {
  static const Value nan = Value::of_real(Tag::real, __builtin_nan(""));
  const Object* object = value.get<Object>();
  return object && object->is_nan ? nan : value;
}

}  // namespace stridewise::machine
