#include "composed/table.hpp"

#include "composed/parameters.hpp"
#include "composed/words.hpp"
#include "routines/einsum.hpp"
#include "routines/grids.hpp"
#include "routines/histogram.hpp"
#include "routines/missing.hpp"
#include "routines/moments.hpp"
#include "routines/norms.hpp"
#include "routines/numerics.hpp"
#include "routines/padding.hpp"
#include "routines/quantiles.hpp"
#include "routines/take.hpp"
#include "routines/unique.hpp"

namespace stridewise::python::composed {
namespace {

using MaybeAxes = std::optional<Axes>;
using MaybeArray = std::optional<Array>;

// Python passes a function as an object, a mode by its name, and a struct member by member.

void connect(const Object& module) { set_vocabulary(module.get()); }

Array pad(const Array& a, const Lengths& widths, bool needs_elements, const Object& border,
          const SmallVector<Object>& options) {
  if (options.size() != widths.size()) fail<ValueError>({"pad needs an option for each width"});
  return routines::pad(a, widths, needs_elements,
                       [&](const Array& lines, const Length& width, int side) {
                         return call_object(border, {lines, width, options[side]});
                       });
}

Array periodic_border(std::string_view mode, const Array& lines, const Length& width,
                      const Object& reflect_type) {
  const PadMode chosen = mode == "wrap"      ? PadMode::wrap
                         : mode == "reflect" ? PadMode::reflect
                                             : PadMode::symmetric;
  return routines::periodic_border(lines, width, chosen,
                                   is_certain(compare(Py_EQ, reflect_type, "odd")));
}

std::vector<Array> unique(const Array& a, std::optional<int64_t> axis, bool indices, bool inverse,
                          bool counts, bool equal_nan) {
  return routines::unique(a, axis, {indices, inverse, counts, equal_nan});
}

Array quantile(const Array& a, const Array& q, const MaybeAxes& axes, const MaybeArray& weights,
               std::string_view method, bool keepdims, bool skips_nan, bool is_weak,
               int64_t whole) {
  return routines::quantile(a, q, axes, weights, {method, keepdims, skips_nan, is_weak, whole});
}

routines::Averaging averaging(const MaybeAxes& axes, bool keepdims, DType dtype) {
  return {axes ? ReducedAxes(*axes) : all_axes, keepdims, dtype};
}

Array masked_mean(const Array& a, const Array& mask, const MaybeAxes& axes, bool keepdims,
                  DType dtype) {
  return routines::masked_mean(a, mask, averaging(axes, keepdims, dtype));
}

Array masked_variance(const Array& a, const Array& mask, const MaybeAxes& axes, bool keepdims,
                      DType dtype, const MaybeArray& centre, const Object& correction,
                      bool nan_for_few) {
  return routines::masked_variance(a, mask, centre, correction, nan_for_few,
                                   averaging(axes, keepdims, dtype));
}

}  // namespace

void add_routines(PyObject* module) {
#define STRIDEWISE_ROUTINE(name) method<routines::name<Array>>(#name)
  static PyMethodDef table[] = {
      STRIDEWISE_ROUTINE(check_edges),
      STRIDEWISE_ROUTINE(count_in_bins),
      STRIDEWISE_ROUTINE(dense_grid),
      STRIDEWISE_ROUTINE(diff),
      STRIDEWISE_ROUTINE(dot),
      STRIDEWISE_ROUTINE(einsum),
      STRIDEWISE_ROUTINE(embed),
      STRIDEWISE_ROUTINE(even_edges),
      STRIDEWISE_ROUTINE(fill_diagonal),
      STRIDEWISE_ROUTINE(get_flat),
      STRIDEWISE_ROUTINE(histogram_values),
      STRIDEWISE_ROUTINE(lexsort),
      STRIDEWISE_ROUTINE(median),
      STRIDEWISE_ROUTINE(meshgrid),
      STRIDEWISE_ROUTINE(moveaxis),
      STRIDEWISE_ROUTINE(norm),
      STRIDEWISE_ROUTINE(on_or_below),
      STRIDEWISE_ROUTINE(outer_edges),
      STRIDEWISE_ROUTINE(outer_factors),
      STRIDEWISE_ROUTINE(put),
      STRIDEWISE_ROUTINE(put_along),
      STRIDEWISE_ROUTINE(roll),
      STRIDEWISE_ROUTINE(round),
      STRIDEWISE_ROUTINE(run_starts),
      STRIDEWISE_ROUTINE(searchable),
      STRIDEWISE_ROUTINE(set_flat),
      STRIDEWISE_ROUTINE(sliding_window_view),
      STRIDEWISE_ROUTINE(split_at),
      STRIDEWISE_ROUTINE(split_into),
      STRIDEWISE_ROUTINE(spread),
      STRIDEWISE_ROUTINE(take),
      STRIDEWISE_ROUTINE(take_along),
      STRIDEWISE_ROUTINE(tensordot),
      STRIDEWISE_ROUTINE(tile),
      STRIDEWISE_ROUTINE(triangle),
      STRIDEWISE_ROUTINE(vector_norm),
      STRIDEWISE_ROUTINE(without_nan),
      method<routines::checked_nan_dtype>("checked_nan_dtype"),
      method<connect>("connect"),
      method<masked_mean>("masked_mean"),
      method<masked_variance>("masked_variance"),
      method<pad>("pad"),
      method<periodic_border>("periodic_border"),
      method<quantile>("quantile"),
      method<unique>("unique"),
      method<routines::unravel<Array, Length>>("unravel"),
      {},
  };
#undef STRIDEWISE_ROUTINE
  if (PyModule_AddFunctions(module, table) < 0) throw ErrorAlreadySet{};
}

}  // namespace stridewise::python::composed
