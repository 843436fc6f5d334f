#include "stridewise/sorting.hpp"

#include "define.hpp"

namespace stridewise::python {
namespace {

using std::int64_t;

Direction direction(bool descending) {
  return descending ? Direction::descending : Direction::ascending;
}

BitOrder bit_order(bool little) { return little ? BitOrder::little : BitOrder::big; }

}  // namespace

void bind_sorting(py::module_ module) {
  define(
      module, "sort", +[](const Tensor& a, int64_t axis, bool descending) {
        return sort(a, axis, direction(descending));
      });
  define(
      module, "argsort", +[](const Tensor& a, int64_t axis, bool descending) {
        return argsort(a, axis, direction(descending));
      });
  define(
      module, "argtop_k", +[](const Tensor& a, int64_t k, int64_t axis, bool descending) {
        return argtop_k(a, k, axis, direction(descending));
      });
  define(
      module, "partition",
      +[](const Tensor& a, const Tensor& kth, int64_t axis) { return partition(a, kth, axis); });
  define(
      module, "argpartition",
      +[](const Tensor& a, const Tensor& kth, int64_t axis) { return argpartition(a, kth, axis); });
  define(
      module, "searchsorted",
      +[](const Tensor& a, const Tensor& values, bool right, const std::optional<Tensor>& sorter) {
        return searchsorted(a, values, right ? Side::right : Side::left, sorter);
      });
  define(module, "interp", &interp);
  define(module, "bincount", &bincount);
  define(
      module, "packbits", +[](const Tensor& a, int64_t axis, bool little) {
        return packbits(a, axis, bit_order(little));
      });
  define(
      module, "unpackbits", +[](const Tensor& a, int64_t axis, bool little) {
        return unpackbits(a, axis, bit_order(little));
      });
}

}  // namespace stridewise::python
