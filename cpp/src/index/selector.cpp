#include "index/selector.hpp"

#include <atomic>
#include <cstring>

#include "core/tensor.hpp"
#include "loop/overlap.hpp"
#include "loop/parallel.hpp"
#include "loop/stage.hpp"
#include "stridewise/creation.hpp"

namespace stridewise {
namespace {

constexpr int64_t check_capacity = stage_bytes / sizeof(int64_t);
constexpr int64_t min_ascending_count = 64;

void check_tile(const IndexArray& index, const Tile& tile, Stage& stage) {
  alignas(64) int64_t unused[check_capacity];
  const char* run = stage.read(tile[0], tile.rows, tile.columns);
  const int64_t count = tile.rows * tile.columns;
  if (kernels::offset_kernels().index_offsets(unused, nullptr, run, count, index.target)) return;
  for (int64_t i = 0; i < count; ++i) {
    int64_t value;
    std::memcpy(&value, run + i * sizeof(value), sizeof(value));
    if (value < 0 && index.indices.dtype() == DType::uint64) {
      fail_out_of_bounds(static_cast<std::uint64_t>(value), index.axis, index.target.size);
    }
    checked_position(value, index.target.size, index.axis);
  }
}

void check_indices(const IndexArray& index) {
  LoopNest nest(index.indices.shape());
  nest.add(index.indices);
  nest.merge();
  const Tiling tiling = tile_in_order(nest, check_capacity);
  const auto check_tiles = [&](int64_t begin, int64_t end) {
    Stage stage(index.indices.dtype(), DType::int64);
    for_each_tile(nest, tiling, begin, end,
                  [&](const Tile& tile) { check_tile(index, tile, stage); });
  };
  const int64_t tiles = count_tiles(nest, tiling);
  const int64_t tile_work = tiling.rows * tiling.columns * 16;
  try {
    parallel_for(tiles, tile_work, check_tiles);
  } catch (const IndexError&) {
    serial_for(tiles, tile_work, check_tiles);  // Names the first, whichever thread failed.
    throw;
  }
}

IndexArray index_array(const Tensor& indices, int64_t size, int64_t stride, int axis,
                       bool is_used) {
  const int64_t wrap = kind(indices.dtype()) == Kind::signed_integer ? size : 0;
  return {indices, {size, stride, wrap}, axis, is_used};
}

}  // namespace

Plan<int64_t> plan_index(const Layout& source, const Key& key, Indexing indexing,
                         CountMask<int64_t> count_mask) {
  return Planner<Tensor>(source, {key.begin(), key.end()}, indexing).plan(count_mask);
}

Selector::Selector(const Tensor& array, const Key& key, Indexing indexing)
    : array_(array),
      key_(key),
      plan_(plan_index(array.layout(), key, indexing, [this](int item, int first_axis) {
        return masks_.emplace_back(key_[item].array(), array_.strides().data() + first_axis)
            .count();
      })) {
  if (plan_.has_arrays) check_shape(shape(), array.itemsize());
}

char* Selector::base() const { return with_layout(array_, {{}, {}, plan_.view.offset}).bytes(); }

const MaskScan* Selector::leading_mask() const {
  for (int item = 0; item < key_.size(); ++item) {
    if (key_[item].kind() != IndexKind::array) continue;
    if (!key_[item].is_mask() || plan_.placements[item].first_result_axis != 0) return nullptr;
  }
  return masks_.size() == 1 ? &masks_[0] : nullptr;
}

int64_t Selector::dense_row_bytes() const {
  int64_t bytes = array_.itemsize();
  for (int axis = shape().size() - 1; axis > 0; --axis) {
    if (shape()[axis] != 1 && plan_.view.strides[axis] != bytes) return 0;
    bytes *= shape()[axis];
  }
  return bytes;
}

IndexArray Selector::offsets_of_mask(const MaskScan& scan, const Placement& placement) {
  // Counted from the lowest address, offsets are indices into an axis of single bytes.
  int64_t lowest = 0;
  int64_t span = 1;
  for (int axis = placement.first_axis; axis < placement.first_axis + placement.axes; ++axis) {
    const int64_t reach = array_.strides()[axis] * larger(array_.shape()[axis] - 1, 0);
    lowest += smaller(reach, 0);
    span += larger(reach, -reach);
  }
  plan_.view.offset += lowest;
  Tensor offsets = empty({scan.count()}, DType::int64);
  scan.for_each(16, [&](int64_t first, const int64_t* found, int64_t count) {
    int64_t* run = reinterpret_cast<int64_t*>(offsets.bytes()) + first;
    for (int64_t i = 0; i < count; ++i) run[i] = found[i] - lowest;
  });
  return {std::move(offsets), {span, 1, 0}, placement.first_axis, false};
}

const SmallVector<IndexArray, 2>& Selector::index_arrays() {
  if (!index_arrays_.empty()) return index_arrays_;
  const MaskScan* next_mask = masks_.begin();
  for (int item = 0; item < key_.size(); ++item) {
    if (key_[item].kind() != IndexKind::array) continue;
    const Placement& placement = plan_.placements[item];
    const int end = placement.first_result_axis + placement.result_axes;
    if (key_[item].is_mask()) {
      index_arrays_.push_back(offsets_of_mask(*next_mask++, placement));
    } else {
      const Tensor& indices = key_[item].array();
      const int axis = placement.first_axis;
      index_arrays_.push_back(index_array(indices, array_.shape()[axis], array_.strides()[axis],
                                          axis, plan_.uses_indices(item, indices.ndim())));
    }
    if (end == shape().size()) continue;
    Tensor& indices = index_arrays_.back().indices;
    Layout layout = indices.layout();
    for (int i = end; i < shape().size(); ++i) layout.add_axis(1, 0);
    indices = with_layout(indices, std::move(layout));
  }
  return index_arrays_;
}

void check_bounds(const Tensor& indices, int64_t size, int axis) {
  if (indices.size() > 0) check_indices(index_array(indices, size, 0, axis, true));
}

void Selector::check_bounds() {
  for (const IndexArray& index : index_arrays()) {
    if (index.is_used) check_indices(index);
  }
}

bool Selector::has_ascending_indices() {
  if (index_arrays().size() != 1) return false;
  const IndexArray& index = index_arrays_[0];
  const Tensor& indices = index.indices;
  const int64_t count = indices.size();
  if (indices.itemsize() != 8 || count < min_ascending_count || !indices.is_contiguous())
    return false;
  const auto at = [&](int64_t i) { return indices.bytes() + 8 * i; };
  const auto is_in_bounds = [&](int64_t i) {
    std::uint64_t value;
    std::memcpy(&value, at(i), sizeof(value));
    return value < static_cast<std::uint64_t>(index.target.size);
  };
  const auto is_ascending = kernels::offset_kernels().is_ascending;
  if (!is_in_bounds(0) || !is_in_bounds(count - 1) || !is_ascending(at(0), min_ascending_count))
    return false;
  std::atomic<bool> holds = true;
  parallel_for(count - 1, 8, [&](int64_t begin, int64_t end) {
    if (holds && !is_ascending(at(begin), end - begin + 1)) holds = false;
  });
  return holds;
}

Key separated_from(const Tensor& target, const Key& key) {
  Key separate;
  for (const Index& item : key) {
    const bool overlaps = item.kind() == IndexKind::array && elements_overlap(item.array(), target);
    separate.push_back(overlaps ? Index(copy(item.array())) : item);
  }
  return separate;
}

}  // namespace stridewise
