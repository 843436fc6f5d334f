#include "stridewise/map.hpp"

#include "core/clock.hpp"
#include "core/tensor.hpp"
#include "loop/nest.hpp"
#include "loop/parallel.hpp"
#include "loop/stage.hpp"
#include "ops/elementwise_rules.hpp"
#include "stridewise/elementwise.hpp"

namespace stridewise::detail {
namespace {

/// What a nanosecond is in the units of `parallel_for`.
constexpr int64_t work_per_nanosecond = 50;
/// Small tiles let a costly function be shared out even over a small array.
constexpr int64_t min_tiles = 16;
constexpr int64_t min_tile_elements = 256;

using Arrays = SmallVector<Tensor, 4>;

Tensor checked_input(const Operand& input, DType dtype, int number) {
  const bool is_allowed = input.tensor() ? can_cast(input.dtype(), dtype, Casting::same_kind)
                                         : input.scalar().promote_with(dtype) == dtype;
  if (!is_allowed) {
    fail<TypeError>({"map cannot cast input ", number, " from ", input.dtype(), " to the ", dtype,
                     " that its function takes: use astype"});
  }
  return as_tensor(input, dtype);
}

Tensor allocate_result(const Arrays& inputs, DType dtype) {
  SmallVector<const Layout*> layouts;
  for (const Tensor& input : inputs) layouts.push_back(&input.layout());
  return allocate(elementwise_layout<int64_t>({layouts.begin(), layouts.end()}, dtype), dtype);
}

/// Takes some tiles of a nest whose operands are the result and then the inputs.
void map_tiles(const Kernel& kernel, const Arrays& inputs, const LoopNest& nest,
               const Tiling& tiling, int64_t begin, int64_t end) {
  const int count = inputs.size();
  SmallVector<Stage, 4> stages;
  stages.reserve(count + 1);
  for (int i = 0; i < count; ++i) stages.emplace_back(inputs[i].dtype(), kernel.dtypes[i]);
  Stage& result = stages.emplace_back(kernel.dtypes[count], kernel.dtypes[count]);
  SmallVector<char*, 8> runs(count + 1, nullptr);
  for_each_tile(nest, tiling, begin, end, [&](const Tile& tile) {
    for (int i = 0; i < count; ++i) {
      const Plane plane = tile[i + 1];
      const bool is_direct = stages[i].is_direct(plane, tile.rows, tile.columns);
      runs[i] = is_direct ? plane.data : stages[i].read(plane, tile.rows, tile.columns);
    }
    const bool is_direct = result.is_direct(tile[0], tile.rows, tile.columns);
    runs[count] = is_direct ? tile.data[0] : result.buffer();
    kernel.loop(kernel.function, runs.data(), tile.rows * tile.columns);
    if (!is_direct) result.write(tile[0], tile.rows, tile.columns);
  });
}

}  // namespace

bool promote_to_float32(std::initializer_list<Operand> inputs) {
  const DType dtype = result_type(inputs);
  if (dtype != DType::float32 && dtype != DType::float64) {
    fail<TypeError>({"map gives `auto` parameters only float32 or float64, but the inputs are ",
                     dtype, ": write the parameters' types, or call map<T>"});
  }
  return dtype == DType::float32;
}

Tensor map_kernel(const Kernel& kernel, std::initializer_list<Operand> given) {
  Arrays inputs;
  for (const Operand& input : given) {
    inputs.push_back(checked_input(input, kernel.dtypes[inputs.size()], inputs.size()));
  }
  Tensor result = allocate_result(inputs, kernel.dtypes[inputs.size()]);
  if (result.size() == 0) return result;

  LoopNest nest(result.shape());
  nest.add(result);
  int64_t widest = result.itemsize();
  for (int i = 0; i < inputs.size(); ++i) {
    nest.add(inputs[i]);
    widest = larger(widest, larger(inputs[i].itemsize(), itemsize(kernel.dtypes[i])));
  }
  nest.optimize();
  const int64_t share = count_steps(result.size(), min_tiles * min_tile_elements);
  const Tiling tiling =
      tile_for_cache(nest, smaller(stage_bytes / widest, share * min_tile_elements));

  // Nothing tells what the function costs, so its first tile is timed.
  const int64_t start = now_ns();
  map_tiles(kernel, inputs, nest, tiling, 0, 1);
  parallel_for(count_tiles(nest, tiling) - 1, larger(now_ns() - start, 1) * work_per_nanosecond,
               [&](int64_t begin, int64_t end) {
                 map_tiles(kernel, inputs, nest, tiling, begin + 1, end + 1);
               });
  return result;
}

}  // namespace stridewise::detail
