#include "stridewise/take.hpp"

#include "core/tensor.hpp"
#include "stridewise/elementwise.hpp"
#include "stridewise/indexing.hpp"
#include "stridewise/joining.hpp"
#include "stridewise/views.hpp"

namespace stridewise {
namespace {

Tensor positions_in(const Tensor& indices, int64_t size, OutOfBounds mode) {
  if (is_inexact(indices.dtype())) {
    fail<TypeError>({"cannot cast array data from ", indices.dtype(),
                     " to int64 according to the rule 'same_kind'"});
  }
  const bool is_kept = mode == OutOfBounds::raise || size == 0;
  if (is_kept && is_integer(indices.dtype())) return indices;
  Tensor wide = indices.itemsize() == 8 ? indices : astype(indices, DType::int64);
  if (is_kept) return wide;
  return mode == OutOfBounds::wrap ? remainder(wide, size) : clip(wide, 0, size - 1);
}

/// The key that selects flat `positions` of an array that has no flat view.
Key unravel(const Tensor& positions, const Tensor& a) {
  // A gather from a stand-in of the same size fails with the user's own number.
  broadcast_to(zeros({}, DType::bool_), {a.size()})(positions);
  Key key;
  Tensor rest = astype(positions, DType::int64);
  for (int axis = a.ndim() - 1; axis > 0; --axis) {
    auto [quotient, index] = divmod(rest, a.shape()[axis]);
    key.insert(0, std::move(index));
    rest = std::move(quotient);
  }
  key.insert(0, std::move(rest));
  return key;
}

Key key_along_axis(const Tensor& a, const Tensor& indices, int64_t axis) {
  const int chosen = normalize_axis(axis, a.ndim());
  if (!is_integer(indices.dtype())) {
    fail<IndexError>({"`indices` must be an integer array, not one of ", indices.dtype()});
  }
  if (indices.ndim() != a.ndim()) {
    fail<ValueError>({"`indices` of shape ", indices.shape(), " and the array of shape ", a.shape(),
                      " must have the same number of dimensions"});
  }
  Key key;
  for (int i = 0; i < a.ndim(); ++i) {
    Shape column(a.ndim() - i, 1);
    column[0] = a.shape()[i];
    key.emplace_back(i == chosen ? indices : reshape(arange(column[0]), column));
  }
  return key;
}

}  // namespace

Tensor take(const Tensor& a, const Tensor& indices, std::optional<int64_t> axis, OutOfBounds mode) {
  if (!axis || a.ndim() == 0) {
    normalize_axis(axis.value_or(0), 1);
    const Tensor positions = positions_in(indices, a.size(), mode);
    const std::optional<Tensor> flat = reshape_view(a, {a.size()});
    return flat ? (*flat)(positions) : get_item(a, unravel(positions, a));
  }
  const int chosen = normalize_axis(*axis, a.ndim());
  Key key(chosen, Slice{});
  key.emplace_back(positions_in(indices, a.shape()[chosen], mode));
  return get_item(a, key);
}

void put(const Tensor& a, const Tensor& indices, const Operand& values, OutOfBounds mode) {
  check_writable(a);
  const Tensor positions = ravel(positions_in(indices, a.size(), mode));
  Tensor source = ravel(as_tensor(values, a.dtype()));
  if (source.size() == 0) return;
  if (source.size() > 1 && source.size() != positions.size()) {
    source = take(source, arange(positions.size()), 0, OutOfBounds::wrap);
  }
  const std::optional<Tensor> flat = reshape_view(a, {a.size()});
  set_item(flat.value_or(a), flat ? make_key(positions) : unravel(positions, a), source);
}

Tensor take_along_axis(const Tensor& a, const Tensor& indices, int64_t axis) {
  return get_item(a, key_along_axis(a, indices, axis));
}

void put_along_axis(const Tensor& a, const Tensor& indices, const Operand& values, int64_t axis) {
  set_item(a, key_along_axis(a, indices, axis), values);
}

Tensor compress(const Tensor& condition, const Tensor& a, std::optional<int64_t> axis) {
  if (condition.ndim() != 1) {
    fail<ValueError>({"the condition must be a vector, but has shape ", condition.shape()});
  }
  return take(a, flatnonzero(condition), axis);
}

Tensor flatnonzero(const Tensor& a) { return nonzero(ravel(a))[0]; }

Tensor argwhere(const Tensor& a) {
  if (a.ndim() == 0) return empty({flatnonzero(a).size(), 0}, DType::int64);
  const SmallVector<Tensor, 2> positions = nonzero(a);
  return stack(std::vector<Tensor>(positions.begin(), positions.end()), 1);
}

}  // namespace stridewise
