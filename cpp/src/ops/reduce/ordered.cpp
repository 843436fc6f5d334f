#include "ops/reduce/ordered.hpp"

#include "kernels/reducing/chain.hpp"
#include "loop/map.hpp"
#include "loop/parallel.hpp"
#include "loop/stage.hpp"

namespace stridewise {
namespace {

enum OperandNumber : std::uint8_t { input, target, mask };

/// From this many results side by side, a call of the elementwise loop per step beats chains.
constexpr int64_t min_across_results = 16;
/// Threads do not share rows in narrower strips than this.
constexpr int64_t min_strip_bytes = 1024;
/// A step that waits for the one before costs about this much, in the units of `parallel_for`.
constexpr int64_t chained_work = 48;
/// A tile that is walked against the order of memory touches this many cache lines at a time.
constexpr int64_t crosswise_length = 64;
constexpr int64_t tiles_per_poll = 64;

/// Cuts the results into lines, and the steps of each into tiles. No result depends on the cuts.
struct OrderedPlan {
  OrderedPlan(OrderedOperation operation, std::span<const Tensor* const> operands, AxisMask axes)
      : loop(operation.loop),
        chain(kernels::chain_loop(operation.operation, loop.dtypes[0])),
        nest(operands, axes),
        stored(operands[input]->dtype()),
        is_masked(operands.size() > mask) {
    nest.simplify(true);
    const LoopAxis& kept = nest.kept.axes[0];
    const int64_t size = itemsize(loop.dtypes[0]);
    const int64_t capacity =
        quotient(stage_bytes, larger(itemsize(stored), larger(size, itemsize(loop.dtypes[1]))));
    const int64_t length = nest.reduced.axes[0].size;
    is_across = !is_masked && kept.strides[target] == size &&
                kept.size >= (chain ? min_across_results : 2) &&
                !(chain && nest.is_reduced_inside());
    work = is_across ? element_work(loop) : chained_work * loop.cost;
    if (is_across) {
      const int64_t threads = threads_for(total_work(operands[input]->size(), work));
      const int64_t strip = larger(count_steps(kept.size, threads), min_strip_bytes / size);
      const int64_t widest = nest.is_reduced_inside() ? crosswise_length : capacity;
      lines = {1, 1, smaller(kept.size, smaller(strip, widest))};
    } else {
      const int64_t wanted = nest.is_reduced_inside() ? length : smaller(length, crosswise_length);
      lines = nest.lines_of(count_steps(capacity, wanted));
    }
    steps = {1, 1, smaller(length, quotient(capacity, lines.rows * lines.columns))};
    if (lines.rows * lines.columns == 1 && !is_masked) {
      steps.rows = smaller(nest.reduced.axes[1].size, quotient(capacity, steps.columns));
    }
  }

  const kernels::Loop& loop;
  kernels::ChainLoop chain;
  SplitNest nest;
  DType stored;
  bool is_masked;
  bool is_across;
  int64_t work;  ///< Of one element.
  Tiling lines;
  Tiling steps;
};

/// One thread's way through lines of results. In its planes, a row holds the steps of one result.
class LineCombiner {
 public:
  explicit LineCombiner(const OrderedPlan& plan)
      : plan_(plan), steps_(plan.nest.reduced), stage_(plan.stored, plan.loop.dtypes[1]) {}

  /// Takes `length` steps of the only reduced axis, the first of which is a copy.
  void start_from_first(const Tile& line, int64_t length, int64_t input_offset = 0,
                        int64_t target_offset = 0) {
    const int64_t count = line.rows * line.columns;
    const PerOperand<int64_t>& strides = steps_.axes[0].strides;
    Plane from{line.data[input] + input_offset, line_stride(line, input), strides[input]};
    Plane to{line.data[target] + target_offset, line_stride(line, target), strides[target]};
    if (count == 1) {
      kernels::cast_loop(plan_.stored, plan_.loop.dtypes[0])(to.data, from.data, 1);
    } else {
      convert_tile({to.data, 0, to.row_stride}, plan_.loop.dtypes[0],
                   {from.data, 0, from.row_stride}, plan_.stored, 1, count);
    }
    for (int64_t done = 1; done < length; done += plan_.steps.columns) {
      combine(advanced(to, 0, done), advanced(from, 0, done), count,
              smaller(plan_.steps.columns, length - done));
    }
  }

  /// Takes all steps, from the values that the results hold.
  void continue_from_target(const Tile& line) {
    for (int i = 0; i < steps_.data.size(); ++i) steps_.data[i] = line.data[i];
    for_each_tile(steps_, plan_.steps, 0, count_tiles(steps_, plan_.steps), [&](const Tile& tile) {
      // Several rows of steps all go into one result.
      if (tile.rows > 1) return combine(tile[target], tile[input], tile.rows, tile.columns);
      const auto plane = [&](int operand) -> Plane {
        return {tile.data[operand], line_stride(line, operand), tile.column_strides[operand]};
      };
      const int64_t count = line.rows * line.columns;
      if (!plan_.is_masked) return combine(plane(target), plane(input), count, tile.columns);
      for (int64_t row = 0; row < count; ++row) {
        combine_chosen(advanced(plane(target), row, 0), advanced(plane(input), row, 0),
                       advanced(plane(mask), row, 0), tile.columns);
      }
    });
  }

 private:
  static Plane advanced(Plane plane, int64_t rows, int64_t columns) {
    plane.data += rows * plane.row_stride + columns * plane.column_stride;
    return plane;
  }

  void combine_chosen(Plane to, Plane from, Plane chosen, int64_t steps) {
    for (int64_t begin = 0; begin < steps; ++begin) {
      int64_t end = begin;
      while (end < steps && chosen.data[end * chosen.column_stride]) ++end;
      if (end > begin) combine(to, advanced(from, 0, begin), 1, end - begin);
      begin = end;
    }
  }

  void combine(Plane to, Plane from, int64_t count, int64_t steps) {
    const int64_t size = itemsize(plan_.loop.dtypes[1]);
    const bool is_cast = plan_.stored != plan_.loop.dtypes[1];
    if (plan_.is_across) {
      if (is_cast || from.row_stride != size) {
        char* staged = stage_.read({from.data, from.column_stride, from.row_stride}, steps, count);
        from = {staged, size, count * size};
      }
      take_steps(to, from, count, steps);
    } else {
      if (is_cast) from = {stage_.read(from, count, steps), steps * size, size};
      if (plan_.chain) plan_.chain(to, from, count, steps);
      for (int64_t row = 0; row < count && !plan_.chain; ++row) {
        take_steps(advanced(to, row, 0), advanced(from, row, 0), 1, steps);
      }
    }
    if (++tiles_ % tiles_per_poll == 0) poll_interrupt();
  }

  /// One call of the elementwise loop per step, on `count` neighbouring results.
  void take_steps(Plane to, Plane from, int64_t count, int64_t steps) const {
    for (int64_t step = 0; step < steps; ++step) {
      char* result = to.data + step * to.column_stride;
      char* const operands[] = {result - to.column_stride, from.data + step * from.column_stride,
                                result};
      plan_.loop(operands, count);
    }
  }

  const OrderedPlan& plan_;
  LoopNest steps_;
  Stage stage_;
  int64_t tiles_ = 0;
};

void for_each_line(const OrderedPlan& plan, FunctionRef<void(LineCombiner&, const Tile&)> visit) {
  const int64_t elements = plan.lines.rows * plan.lines.columns * plan.nest.reduced.size();
  parallel_for(count_tiles(plan.nest.kept, plan.lines), total_work(elements, plan.work),
               [&](int64_t begin, int64_t end) {
                 LineCombiner combiner(plan);
                 for_each_tile(plan.nest.kept, plan.lines, begin, end,
                               [&](const Tile& line) { visit(combiner, line); });
               });
}

}  // namespace

void combine_from_first(OrderedOperation operation, const Tensor& a, int axis,
                        const Tensor& result) {
  const Tensor* const operands[] = {&a, &result};
  for_each_line({operation, operands, AxisMask{1} << axis},
                [&](LineCombiner& combiner, const Tile& line) {
                  combiner.start_from_first(line, a.shape()[axis]);
                });
}

void combine_into(OrderedOperation operation, const Tensor& a, AxisMask axes, const Tensor& result,
                  const Tensor* where) {
  const Tensor* const operands[] = {&a, &result, where};
  for_each_line(
      {operation, std::span(operands, where ? 3 : 2), axes},
      [](LineCombiner& combiner, const Tile& line) { combiner.continue_from_target(line); });
}

void combine_segments(OrderedOperation operation, const Tensor& a, const Segments& segments,
                      const Tensor& result) {
  const int axis = segments.axis;
  const Tensor longest = slice_of(a, axis, 0, segments.longest);
  const Tensor first_result = slice_of(result, axis, 0, 1);
  const Tensor* const operands[] = {&longest, &first_result};
  const OrderedPlan plan(operation, operands, AxisMask{1} << axis);
  const int64_t lines = count_tiles(plan.nest.kept, plan.lines);
  const int64_t work = total_work(plan.nest.kept.size(), plan.work);
  for_each_segment_range(segments, work, [&](int64_t begin, int64_t end) {
    LineCombiner combiner(plan);
    for_each_tile(plan.nest.kept, plan.lines, 0, lines, [&](const Tile& line) {
      for (int64_t i = begin; i < end; ++i) {
        combiner.start_from_first(line, segments.length(i), segments.starts[i] * a.strides()[axis],
                                  i * result.strides()[axis]);
      }
    });
  });
}

}  // namespace stridewise
