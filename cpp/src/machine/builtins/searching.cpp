// Sorting, counting, and finding elements.
#include "machine/builtins/builtin.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/elementwise.hpp"
#include "stridewise/indexing.hpp"
#include "stridewise/reductions.hpp"
#include "stridewise/sorting.hpp"
#include "stridewise/take.hpp"
#include "stridewise/views.hpp"

namespace stridewise::machine {
namespace {

/// A shorter order is found by NumPy sooner than it is found and checked for ties.
constexpr int64_t min_checked_order = 1 << 14;

/// The first argument, if it is dense and has elements, with its work counted.
const Tensor& dense_array(Call& call) {
  const Tensor& a = call.tensor(0);
  call.require(a.is_contiguous() && a.size() > 0);
  if (call) call.pending.elements += a.size();
  return a;
}

/// Whether the `kind` of a sort keeps ties in their order.
bool is_stable(Call& call) {
  const std::string_view kind = call.text(2);
  call.require(kind.empty() || kind == "stable" || kind == "mergesort" || kind == "quicksort");
  return !kind.empty() && kind != "quicksort";
}

Value sorted(Call& call) {
  const int64_t axis = call.integer(1, -1);
  is_stable(call);
  const Tensor& a = dense_array(call);
  if (!call || (call.is_method && !can_write(a))) return {};
  if (!call.is_method) return call.result(sort(a, axis));
  const Value result = call.result(sort(a, axis));
  return assign(call.pending, call.array(0), a, result) ? Value(Tag::none) : Value();
}

/// NumPy's usual order of ties depends on the processor, so only an order without any is the
/// engine's.
Value sorting_order(Call& call) {
  const int64_t axis = call.integer(1, -1);
  const bool minds_ties = !is_stable(call) && call.family == Family::numpy;
  const Tensor& a = dense_array(call);
  if (!call || (minds_ties && (a.dtype() != DType::float64 || a.size() < min_checked_order)))
    return {};
  Tensor order = argsort(a, axis);
  if (minds_ties) {
    const Tensor rows = swapaxes(take_along_axis(a, order, axis), axis, -1);
    if (!all(less(rows(ellipsis, Slice{.stop = -1}), rows(ellipsis, Slice{1}))).item<bool>())
      return {};
  }
  return call.result(std::move(order));
}

Value true_count(Call& call) {
  const Tensor& a = dense_array(call);
  const std::optional<int64_t> axis = call.axis(1);
  if (!call || (!axis && call.family != Family::numpy)) return {};
  return call.result(count_nonzero(a, axis ? ReducedAxes(*axis) : all_axes));
}

Value flat_positions(Call& call) {
  const Tensor& a = dense_array(call);
  if (!call) return {};
  Value result = call.result(flatnonzero(a));
  return call.family == Family::numpy ? seeming_view(std::move(result)) : result;
}

/// NumPy's are the transpose of one row for each axis.
Value positions(Call& call) {
  const Tensor& a = dense_array(call);
  if (!call || call.family == Family::stridewise) return {};
  const Tensor found = argwhere(a);
  if (found.size() == 0) return {};
  const Value rows = call.result(copy(transpose(found), Order::c));
  return make_view(rows.as<Array>(), transpose(rows.as<Array>().tensor));
}

bool is_index_array(const Tensor& a) { return is_integer(a.dtype()) && a.dtype() != DType::uint64; }

Value counts(Call& call) {
  const Tensor& x = call.tensor(0);
  const std::optional<Tensor> weights = call.has(1) ? std::optional(call.tensor(1)) : std::nullopt;
  const int64_t least = call.integer(2);
  if (!call || !is_index_array(x) || x.size() == 0 || least < 0 ||
      (weights && weights->dtype() != DType::float64))
    return {};
  call.pending.elements += x.size();
  return unless_flagged(call.pending, call.family, [&] { return bincount(x, weights, least); });
}

Value taken(Call& call) {
  const std::optional<int64_t> axis = call.axis(2);
  const Tensor& indices = call.tensor(1);
  const Tensor& a = call.tensor(0);
  if (!call || !is_index_array(indices) || indices.size() == 0 || a.size() == 0) return {};
  Tensor result = ascontiguousarray(take(a, indices, axis));
  call.pending.elements += result.size();
  return call.result(std::move(result));
}

Value taken_along_axis(Call& call) {
  const int64_t axis = call.integer(2);
  const bool has_arrays = call[0].tag == Tag::array && call[1].tag == Tag::array;
  const Tensor& indices = call.tensor(1);
  const Tensor& a = call.tensor(0);
  if (!call || !has_arrays || !is_index_array(indices) || !indices.is_contiguous() ||
      indices.size() == 0 || a.size() == 0)
    return {};
  Tensor result = ascontiguousarray(take_along_axis(a, indices, axis));
  call.pending.elements += result.size();
  return call.result(std::move(result));
}

constexpr Builtin table[] = {
    {"sort", Builtin::both, 1, {"", "axis", "kind"}, sorted},
    {"argsort", Builtin::both, 1, {"", "axis", "kind"}, sorting_order},
    {"count_nonzero", Builtin::function, 1, {"", "axis"}, true_count},
    {"flatnonzero", Builtin::function, 1, {""}, flat_positions},
    {"argwhere", Builtin::function, 1, {""}, positions},
    {"bincount", Builtin::function, 1, {"", "weights", "minlength"}, counts},
    {"take", Builtin::both, 2, {"", "", "axis"}, taken},
    {"take_along_axis", Builtin::function, 3, {"", "", "axis"}, taken_along_axis},
};

}  // namespace

std::span<const Builtin> searching_builtins() { return table; }

}  // namespace stridewise::machine
