#include "kernels/elementwise/table.hpp"

#include "core/dimension.hpp"
#include "kernels/elementwise/cast.hpp"

namespace stridewise {
namespace kernels {
namespace {

struct Row {
  const char* name;
  unsigned traits;
};

using namespace traits;
constexpr Row rows[] = {
#define STRIDEWISE_OPERATION(name, functor, arity, dtypes, traits, ...) {#name, traits},
#include "stridewise/operations.def"
};

bool takes_only(const Loop& loop, DType dtype) {
  for (int input = 0; input < loop.inputs; ++input) {
    if (loop.dtypes[input] != dtype) return false;
  }
  return true;
}

PlaneLoop stepped_loop(Operation operation, DType dtype) {
  if (dtype != DType::float32 && dtype != DType::float64) return nullptr;
  const PlaneLoop* loops = short_run_kernels().plane_loops[dtype == DType::float64];
  switch (operation) {
    case Operation::add: return loops[0];
    case Operation::subtract: return loops[1];
    case Operation::multiply: return loops[2];
    case Operation::divide: return loops[3];
    default: return nullptr;
  }
}

struct Table {
  Table() : merged(scalar_loops()) {
    for (int row = 0; row < operation_count; ++row) {
      const std::span loops(merged.rows[row].loops, merged.rows[row].count);
      infos[row] = {rows[row].name, rows[row].traits, loops[0].inputs, loops[0].outputs, loops, {}};
      const Loop* vectorized = vector_loops().rows[row].loops;
      for (Loop& loop : loops) {
        if (vectorized->run) {
          loop.run = vectorized->run;
          loop.through_float32 = vectorized->through_float32;
        }
        loop.run_with_constant = vectorized++->run_with_constant;
        if (takes_only(loop, loop.dtypes[0])) {
          infos[row].exact[static_cast<int>(loop.dtypes[0])] = &loop;
        }
        loop.run_stepped = stepped_loop(static_cast<Operation>(row), loop.dtypes[0]);
      }
    }
  }

  ElementwiseKernels merged;
  OperationInfo infos[operation_count];
};

}  // namespace

const OperationInfo& operation_info(Operation operation) {
  static const Table table;
  return table.infos[static_cast<int>(operation)];
}

void Loop::run_through_float32(char* const* operands, int64_t count, bool is_constant) const {
  constexpr int64_t capacity = 512;
  alignas(64) char floats[max_operands][capacity * sizeof(float)];
  const auto is_widened = [&](int i) { return is_inexact(dtypes[i]); };
  for (int64_t done = 0; done < count; done += capacity) {
    const int64_t length = smaller(capacity, count - done);
    char* stored[max_operands];
    char* runs[max_operands];
    for (int i = 0; i < operand_count(); ++i) {
      stored[i] = operands[i] + done * itemsize(dtypes[i]);
      runs[i] = is_widened(i) ? floats[i] : stored[i];
      if (i < inputs && is_widened(i)) {
        cast_loop(dtypes[i], DType::float32)(runs[i], stored[i], length);
      }
    }
    run_as_is(runs, length, is_constant);
    for (int i = inputs; i < operand_count(); ++i) {
      if (is_widened(i)) cast_loop(DType::float32, dtypes[i])(stored[i], runs[i], length);
    }
  }
}

}  // namespace kernels

const char* name(Operation operation) noexcept {
  return kernels::rows[static_cast<int>(operation)].name;
}

}  // namespace stridewise
