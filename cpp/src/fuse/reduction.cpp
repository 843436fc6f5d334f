// A chain's closing reduction. The engine's own tree runs over an array that has a layout but no
// memory, and each tile is computed when it is asked for: so the bits are those of the two apart.
#include "core/float_flags.hpp"
#include "core/tensor.hpp"
#include "fuse/evaluator.hpp"
#include "ops/reduce/reduction_rules.hpp"
#include "ops/reduce/tree.hpp"
#include "system/per_thread.hpp"

namespace stridewise::fuse {
namespace {

/// The array that is reduced, which is the chain's first output.
struct Unstored {
  Unstored(Chain& chain, int watched)
      : array(chain.outputs[0].target),
        tiles(chain, {}, chain.shape, true),
        schedule(chain, tiles, false),
        watched(watched) {
    enlarge_tiles(tiles, schedule);
  }

  const Tensor& array;
  Tiles tiles;
  Schedule schedule;
  int watched;
};

/// A thread keeps the memory of its last tile. A new block might come from another core's cache.
struct SpareBuffer {
  Storage memory;
};

class ChainSource final : public TileSource {
 public:
  explicit ChainSource(const Unstored& whole)
      : whole_(whole),
        size_(whole.array.itemsize()),
        evaluator_(whole.schedule, whole.watched),
        buffer_(std::move(system::per_thread<SpareBuffer>().memory)) {}
  ChainSource(const ChainSource&) = delete;
  ChainSource& operator=(const ChainSource&) = delete;
  ~ChainSource() override { system::per_thread<SpareBuffer>().memory = std::move(buffer_); }

  char* produce(const char* first, std::span<TileAxis, 3> axes) override {
    TileAxis* sorted[] = {&axes[0], &axes[1], &axes[2]};
    for (const int i : {0, 1, 0}) {
      if (sorted[i]->stride > sorted[i + 1]->stride) std::swap(sorted[i], sorted[i + 1]);
    }
    // Axes that continue each other make one line, which is computed at once.
    int64_t line = 1;
    int64_t bytes = size_;
    TileAxis outer[3];
    for (int i = 0; i < 3; ++i) {
      outer[i] = *sorted[i];
      if (outer[i].stride == line * size_ && bytes == line * size_) {
        line *= std::exchange(outer[i].size, 1);
      }
      sorted[i]->stride = std::exchange(bytes, bytes * sorted[i]->size);
    }
    if (bytes > buffer_.size()) buffer_ = Storage::allocate(bytes);

    const int reducer_flags = take_float_flags();
    char* to = buffer_.data();
    const int64_t start = first - whole_.array.bytes();
    for (int64_t k = 0; k < outer[2].size; ++k) {
      for (int64_t j = 0; j < outer[1].size; ++j) {
        for (int64_t i = 0; i < outer[0].size; ++i, to += line * size_) {
          const int64_t offset = i * outer[0].stride + j * outer[1].stride + k * outer[2].stride;
          compute_line(to, quotient(start + offset, size_), line);
        }
      }
    }
    if (reducer_flags) raise_float_flags(reducer_flags);
    return buffer_.data();
  }

 private:
  /// Computes `count` elements that would follow each other in memory.
  void compute_line(char* to, int64_t position, int64_t count) {
    const auto& axes = whole_.tiles.nest.axes;
    while (count > 0) {
      PerOperand<char*> data = whole_.tiles.nest.data;
      int64_t left[2] = {};
      int64_t rest = position;
      for (int axis = 0; axis < axes.size(); ++axis) {
        const int64_t outer = rest < axes[axis].size ? 0 : quotient(rest, axes[axis].size);
        const int64_t index = std::exchange(rest, outer) - outer * axes[axis].size;
        if (axis < 2) left[axis] = axes[axis].size - index;
        for (int i = 1; i < data.size(); ++i) data[i] += index * axes[axis].strides[i];
      }
      const Tiling& most = whole_.tiles.tiling;
      const int64_t columns = smaller(left[0], smaller(count, most.columns));
      const int64_t rows =
          columns == axes[0].size ? smaller(left[1], smaller(most.rows, count / columns)) : 1;
      data[0] = to;
      evaluator_.evaluate(
          {rows, columns, data.data(), axes[1].strides.data(), axes[0].strides.data()});
      to += rows * columns * size_;
      position += rows * columns;
      count -= rows * columns;
    }
  }

  const Unstored& whole_;
  int64_t size_;
  Evaluator evaluator_;
  Storage buffer_;
};

bool is_tree_reduction(Operation operation) {
  using enum Operation;
  return operation == add || operation == minimum || operation == maximum ||
         operation == logical_and || operation == logical_or;
}

/// A tile lies within the two innermost axes that are left after merging. Where those are tiny, as
/// in the distances between points, it is faster to store the array, in tiles of a better shape.
bool has_large_planes(const Chain& chain, const Layout& layout) {
  constexpr int64_t min_plane_elements = 96;
  constexpr int64_t min_planes = 16;
  if (chain.shape.size() < 3) return true;
  LoopNest nest(chain.shape);
  nest.add(nullptr, layout);
  for (const Step& step : chain.steps) {
    if (step.kind == Step::input) nest.add(chain.inputs[step.source].array);
  }
  nest.order_by_stride();
  nest.merge();
  const int64_t plane = nest.axes[0].size * nest.axes[1].size;
  return plane >= min_plane_elements || nest.size() < min_planes * plane;
}

struct Plan {
  Plan(DType stored, const Layout& layout, const Reduction& reduction)
      : dtype(reduction.operation ? reduction_loop(*reduction.operation, stored, {}).dtypes[0]
                                  : mean_dtype(stored, {})),
        shape(reduction_shape(layout, reduction.axes, reduction.keepdims)),
        reducer(reduction.operation ? operation_reducer(*reduction.operation, stored, dtype)
                                    : mean_reducer(stored, dtype, shape.count)) {
    reducer.decisive = {};  // Later elements may still have a warning, or belong to an output.
  }

  DType dtype;
  ReductionShape<int64_t> shape;
  Reducer reducer;
};

}  // namespace

bool can_reduce(const Chain& chain, int step, const Layout& layout, const Reduction& reduction) {
  if (reduction.operation && !is_tree_reduction(*reduction.operation)) return false;
  if (chain.has_rolls || chain.has_row_reductions || chain.steps[step].mask >= 0) return false;
  const Plan plan(chain.steps[step].dtype, layout, reduction);
  return plan.shape.count > 1 && !plan.reducer.takes_parts && has_large_planes(chain, layout);
}

Tensor run_and_reduce(Chain& chain, int watched, int step, const Layout& layout,
                      const Reduction& reduction) {
  const std::optional<Operation>& operation = reduction.operation;
  const DType stored = chain.steps[step].dtype;
  const auto [dtype, shape, reducer] = Plan(stored, layout, reduction);
  Tensor result = allocate(shape.layout(dtype), dtype);
  chain.outputs.insert(chain.outputs.begin(),
                       {step, {Tensor::Unchecked{}, Storage::allocate(1), layout, stored}});
  const Unstored whole(chain, watched);
  const Tensor* const operands[] = {&whole.array, &result};
  const auto open = [&]() -> std::unique_ptr<TileSource> {
    return std::make_unique<ChainSource>(whole);
  };
  const ComputedInput input{open, whole.tiles.work};
  take_float_flags();
  reduce_in_tree(reducer, operands, shape.axes, &input);
  if (operation && kernels::operation_info(*operation).has(kernels::traits::quiet)) {
    take_float_flags();
  }
  return result;
}

}  // namespace stridewise::fuse
