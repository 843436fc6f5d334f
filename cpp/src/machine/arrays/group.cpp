#include "machine/arrays/group.hpp"

#include "core/tensor.hpp"
#include "stridewise/creation.hpp"

namespace stridewise::machine {
namespace {

/// Bounds the memory that only a group keeps alive.
constexpr int max_hoarded_arrays = 3;
constexpr int64_t max_hoarded_bytes = 16 << 20;

/// Integers that broadcasting repeats so often are cast once, beforehand.
constexpr int64_t min_repeats_per_cast = 16;

}  // namespace

Value Group::make_pending(int step, Layout layout, Family family) {
  const DType dtype = chain.steps[step].dtype;
  Value result = make<Array>(Tensor(Tensor::Unchecked{}, {}, std::move(layout), dtype), family);
  auto& array = result.as<Array>();
  array.element = Tag::unbound;
  array.group = this;
  array.step = step;
  return result;
}

void Group::hold(Array& array) {
  held.push_back(share(array));
  held_bytes += array.tensor.storage().size();
}

bool Group::hoards() const {
  if (held_bytes < max_hoarded_bytes) return false;
  int count = 0;
  int64_t bytes = 0;
  for (const Value& value : held) {
    const Array& array = value.as<Array>();
    if (array.references > 1 || (array.owner && array.owner.counted->references > 1)) continue;
    ++count;
    bytes += array.tensor.storage().size();
  }
  return count > max_hoarded_arrays && bytes >= max_hoarded_bytes;
}

int Group::step_of(Array& array) {
  if (array.group) return array.step;
  for (const fuse::Output& output : chain.outputs) {
    if (fuse::is_same_view(output.target, array.tensor)) return output.step;
  }
  hold(array);
  return chain.add_input(array.tensor);
}

int Group::step_of(Array& array, DType dtype) {
  const Tensor& a = array.tensor;
  if (a.dtype() != dtype && !array.group && !is_inexact(a.dtype()) && can_cast(a.dtype(), dtype) &&
      a.size() <= element_count(chain.shape) / min_repeats_per_cast) {
    return chain.add_input(astype(a, dtype));
  }
  const int step = step_of(array);
  return array.tensor.dtype() == dtype ? step : chain.add_cast(step, dtype);
}

}  // namespace stridewise::machine
