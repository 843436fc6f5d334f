#include <cstring>

#include "core/dispatch_dtype.hpp"
#include "core/tensor.hpp"
#include "kernels/moving/move.hpp"
#include "loop/copy.hpp"
#include "loop/parallel.hpp"
#include "ops/joining/primitives.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/indexing.hpp"
#include "stridewise/joining.hpp"
#include "stridewise/views.hpp"

namespace stridewise {
namespace {

/// Runs are written this many elements at a time, and the next run overwrites the excess. Short
/// runs of varying length then cost no mispredicted branch.
constexpr int64_t burst = 8;
/// A result of up to this size stays in the cache while it is written in several passes.
constexpr int64_t max_bytes_in_passes = 65536;

/// Where each slice's run ends. The array is our own, so no other thread can change it.
Tensor run_ends(const Tensor& counts) {
  Tensor result = astype(counts, DType::int64, Order::c);
  auto* ends = reinterpret_cast<int64_t*>(result.bytes());
  serial_for(result.size(), 32, [&](int64_t begin, int64_t end) {
    int64_t total = begin == 0 ? 0 : ends[begin - 1];
    for (int64_t i = begin; i < end; ++i) ends[i] = total = add_repeats(total, ends[i]);
  });
  return result;
}

int64_t run_that_holds(int64_t position, const int64_t* ends, int64_t runs) {
  int64_t low = 0;
  for (int64_t high = runs; low < high;) {
    const int64_t middle = low + (high - low) / 2;
    if (ends[middle] <= position) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

template <class T>
void write_runs(T* to, const Tensor& values, const int64_t* ends, int64_t begin, int64_t end) {
  const char* from = values.bytes();
  const int64_t stride = values.strides()[0];
  for (int64_t run = run_that_holds(begin, ends, values.size()); begin < end; ++run) {
    T value;
    std::memcpy(&value, from + run * stride, sizeof(T));
    const int64_t stop = smaller(ends[run], end);
    if (stop + burst <= end) {
      do {
#pragma GCC unroll 8
        for (int64_t i = 0; i < burst; ++i) to[begin + i] = value;
        begin += burst;
      } while (begin < stop);
    } else {
      for (; begin < stop; ++begin) to[begin] = value;
    }
    begin = stop;
  }
}

Tensor repeat_elements(const Tensor& values, const Tensor& counts) {
  const Tensor owner = run_ends(counts);
  const auto* ends = reinterpret_cast<const int64_t*>(owner.bytes());
  Tensor result = empty({owner.size() == 0 ? 0 : ends[owner.size() - 1]}, values.dtype());
  parallel_for(result.size(), 16 + result.itemsize(), [&](int64_t begin, int64_t end) {
    visit_itemsize(result.itemsize(), [&]<class T>() {
      write_runs(reinterpret_cast<T*>(result.bytes()), values, ends, begin, end);
    });
  });
  return result;
}

/// Repeats the rows of a small dense array with one call of a loop per copy, not one per row.
bool try_repeat_in_passes(const Tensor& result, const Tensor& a, int64_t count, int axis) {
  const int size = a.itemsize();
  if (result.size() > max_bytes_in_passes / size || !a.is_contiguous()) return false;
  int64_t rows = 1;
  for (int outer = 0; outer <= axis; ++outer) rows *= a.shape()[outer];
  const int64_t columns = a.size() / rows;
  if (columns == 1 || count > rows) return false;
  const int64_t row_bytes = columns * size;
  for (int64_t pass = 0; pass < count; ++pass) {
    kernels::move_kernels().copy_tile({result.bytes() + pass * row_bytes, count * row_bytes, size},
                                      {a.bytes(), row_bytes, size}, rows, columns, size);
  }
  return true;
}

}  // namespace

Tensor repeat(const Tensor& a, int64_t count, std::optional<int64_t> axis) {
  if (!axis || a.ndim() == 0) return repeat(reshape(a, {a.size()}), count, axis.value_or(0));
  const int along = normalize_axis(*axis, a.ndim());
  Tensor result = allocate(Repeat::infer(a, count, along));
  if (result.size() == 0 || try_repeat_in_passes(result, a, count, along)) return result;
  // A copy that broadcasts along one more axis, inside the repeated one.
  Layout from = a.layout();
  from.shape.insert(along + 1, count);
  from.strides.insert(along + 1, 0);
  Layout to{from.shape, result.strides()};
  to.strides.insert(along, to.strides[along] * count);
  copy_elements(with_layout(result, std::move(to)), with_layout(a, std::move(from)));
  return result;
}

Tensor repeat(const Tensor& a, const Tensor& counts, std::optional<int64_t> axis) {
  if (!axis || a.ndim() == 0) return repeat(reshape(a, {a.size()}), counts, axis.value_or(0));
  const int along = normalize_axis(*axis, a.ndim());
  RepeatEach::infer(a, counts, along);
  if (counts.size() == 1) return repeat(a, counts.item<int64_t>(), along);
  if (a.ndim() == 1) return repeat_elements(a, counts);
  Key key(along, Slice{});
  key.emplace_back(repeat_elements(arange(counts.size()), counts));
  return get_item(a, key);
}

Tensor flip(const Tensor& a, const std::optional<Axes>& axes) {
  return view_as(a, Flip::infer(a, axes));
}

}  // namespace stridewise
