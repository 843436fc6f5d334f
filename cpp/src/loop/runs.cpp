#include "loop/runs.hpp"

#include "kernels/moving/move.hpp"
#include "kernels/vectors/prefetch.hpp"

namespace stridewise {
namespace {

/// How many bytes of a constant or strided input are made dense at a time. They are then still in
/// the first-level cache when the next piece needs them.
constexpr int64_t buffer_bytes = 4096;
/// A shorter output does not repay the call that aligns it.
constexpr int64_t min_aligned_bytes = 8 << 10;

void map_stepped(kernels::PlaneLoop loop, const Runs& runs, int64_t count, bool is_streamed) {
  const auto run = [&](char* const* at, int64_t length) {
    loop({at[2], 0, runs[2].step}, {at[0], 0, runs[0].step}, {at[1], 0, runs[1].step}, 1, length);
  };
  if (is_streamed) return run_streaming(runs, 3, count, run);
  char* const starts[] = {runs[0].data, runs[1].data, runs[2].data};
  run(starts, count);
}

}  // namespace

void map_runs(const kernels::Loop& loop, const Runs& runs, int64_t count) {
  const int operands = loop.operand_count();
  char* starts[kernels::max_operands];
  int sizes[kernels::max_operands];
  int widest = 1;
  bool are_dense = true;
  bool is_streamed = false;
  for (int i = 0; i < operands; ++i) {
    starts[i] = runs[i].data;
    sizes[i] = itemsize(loop.dtypes[i]);
    widest = sizes[i] > widest ? sizes[i] : widest;
    are_dense = are_dense && runs[i].step == sizes[i];
    is_streamed = is_streamed || runs[i].is_in_memory;
  }
  const bool is_constant = loop.inputs == 2 && (count == 1 || runs[1].step == 0);
  if (count == 1 || (are_dense && !is_streamed)) {
    // NumPy's arrays start within a cache line, and a store across two costs twice as much.
    constexpr int line = kernels::cache_line_bytes;
    const auto offset = reinterpret_cast<std::uintptr_t>(starts[loop.inputs]) % line;
    if (offset != 0 && count * sizes[loop.inputs] >= min_aligned_bytes) {
      const int64_t head = static_cast<int64_t>(line - offset) / sizes[loop.inputs];
      if (head > 0) loop(starts, head);
      for (int i = 0; i < operands; ++i) starts[i] += head * sizes[i];
      count -= head;
    }
    return loop(starts, count, is_constant);
  }
  if (loop.run_stepped) return map_stepped(loop.run_stepped, runs, count, is_streamed);
  if (is_constant && loop.run_with_constant && !loop.through_float32 && !is_streamed &&
      runs[0].step == sizes[0] && loop.run_with_constant(starts, count)) {
    return;
  }

  alignas(64) char buffers[kernels::max_inputs][buffer_bytes];
  const int64_t piece =
      (is_streamed ? streamed_piece_bytes : buffer_bytes) >> __builtin_ctz(widest);
  bool is_first = true;
  run_in_pieces(runs, operands, count, piece, [&](char** pointers, int64_t length) {
    for (int i = 0; !are_dense && i < loop.inputs; ++i) {
      if (runs[i].step == sizes[i]) continue;
      if (runs[i].step != 0 || is_first) {
        kernels::move_kernels().copy_tile({buffers[i], 0, sizes[i]}, {pointers[i], 0, runs[i].step},
                                          1, length, sizes[i]);
      }
      pointers[i] = buffers[i];
    }
    is_first = false;
    loop(pointers, length, is_constant);
  });
}

}  // namespace stridewise
