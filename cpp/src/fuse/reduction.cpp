// A chain's closing reduction. The engine's own tree runs over an array that has a layout but no
// memory, and each tile is computed when it is asked for: so the bits are those of the two apart.
#include "core/float_flags.hpp"
#include "core/tensor.hpp"
#include "fuse/evaluator.hpp"
#include "ops/reduce/reduction_rules.hpp"
#include "ops/reduce/tree.hpp"
#include "stridewise/reductions.hpp"

namespace stridewise::fuse {
namespace {

/// The array that is reduced.
struct Unstored {
  explicit Unstored(const Call& call)
      : schedule(call),
        array(Tensor::Unchecked{}, Storage::allocate(1), call.layout(),
              call.chain.steps.back().dtype),
        nest(array.shape()) {
    nest.add(array);
    call.add_streams(nest);
    nest.order_by_stride();
    nest.merge();
  }

  Schedule schedule;
  Tensor array;
  LoopNest nest;  ///< Visits the elements in the order of their addresses.
};

class ChainSource final : public TileSource {
 public:
  explicit ChainSource(const Unstored& whole)
      : whole_(whole), size_(whole.array.itemsize()), evaluator_(whole.schedule) {}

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
    if (bytes > capacity_) buffer_ = Storage::allocate(capacity_ = bytes);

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
    const auto& axes = whole_.nest.axes;
    while (count > 0) {
      PerOperand<char*> data = whole_.nest.data;
      int64_t left[2] = {};
      int64_t rest = position;
      for (int axis = 0; axis < axes.size(); ++axis) {
        const int64_t outer = rest < axes[axis].size ? 0 : quotient(rest, axes[axis].size);
        const int64_t index = std::exchange(rest, outer) - outer * axes[axis].size;
        if (axis < 2) left[axis] = axes[axis].size - index;
        for (int i = 1; i < data.size(); ++i) data[i] += index * axes[axis].strides[i];
      }
      const int64_t wanted = smaller(count, whole_.schedule.tile_capacity());
      const int64_t columns = smaller(left[0], wanted);
      const int64_t rows = columns == axes[0].size ? smaller(left[1], wanted / columns) : 1;
      evaluator_.evaluate(
          {rows, columns, data.data(), axes[1].strides.data(), axes[0].strides.data()},
          {to, columns * size_, size_});
      to += rows * columns * size_;
      position += rows * columns;
      count -= rows * columns;
    }
  }

  const Unstored& whole_;
  int64_t size_;
  Evaluator evaluator_;
  Storage buffer_;
  int64_t capacity_ = 0;
};

bool is_tree_reduction(Operation operation) {
  using enum Operation;
  return operation == add || operation == minimum || operation == maximum ||
         operation == logical_and || operation == logical_or;
}

}  // namespace

std::optional<Tensor> reduce_fused(const Call& call, const Reduction& reduction) {
  const auto& [operation, axes, asked, keepdims] = reduction;
  if (operation && !is_tree_reduction(*operation)) return {};
  const DType stored = call.chain.steps.back().dtype;
  // An array of one tile is no larger than the buffer that would stand in for it.
  if (element_count(call.shape()) <= kernels::max_along_bytes / itemsize(stored)) return {};
  const DType dtype =
      operation ? reduction_loop(*operation, stored, asked).dtypes[0] : mean_dtype(stored, asked);
  const ReductionShape shape = reduction_shape(call.layout(), axes, keepdims);
  Reducer reducer = operation ? operation_reducer(*operation, stored, dtype)
                              : mean_reducer(stored, dtype, shape.count);
  if (shape.count == 1 || reducer.takes_parts) return {};
  reducer.decisive = {};  // Later elements may still have a warning or a bad index.

  const Unstored whole(call);
  Tensor result = allocate(shape.layout(dtype), dtype);
  const Tensor* const operands[] = {&whole.array, &result};
  const auto open = [&]() -> std::unique_ptr<TileSource> {
    return std::make_unique<ChainSource>(whole);
  };
  const ComputedInput input{open, whole.schedule.work};
  reduce_in_tree(reducer, operands, shape.axes, &input);
  if (operation && kernels::operation_info(*operation).has(kernels::traits::quiet)) {
    take_float_flags();
  }
  return result;
}

Tensor reduce_whole(const Reduction& reduction, const Tensor& a) {
  const auto& [operation, axes, dtype, keepdims] = reduction;
  const ReducedAxes reduced = axes ? ReducedAxes(*axes) : all_axes;
  return operation ? reduce(*operation, a, reduced, {dtype, keepdims})
                   : mean(a, reduced, {dtype, keepdims});
}

}  // namespace stridewise::fuse
