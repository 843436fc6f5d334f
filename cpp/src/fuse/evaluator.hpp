// One thread's part in a chain: takes short pieces of a tile through all passes, in a few buffers
// that stay in the first-level cache, while the memory of later pieces is on its way.
#pragma once

#include "fuse/schedule.hpp"

namespace stridewise::fuse {

class Evaluator {
 public:
  /// `is_in_place` says that the result may lie on top of a stream.
  explicit Evaluator(const Schedule& schedule, bool is_in_place = false);

  /// Computes a tile into `result`. The tile's operands from 1 on are those of `Call::add_streams`.
  void evaluate(const Tile& tile, Plane result);

 private:
  void fill_buffers();
  Plane staged(const Tile& tile, int slot);
  void run_tile(std::span<const Plane> planes, int64_t rows, int64_t columns);
  void run_pieces(const Passes& passes, int64_t count);
  void execute(const Pass& pass, int64_t count) const;

  const Schedule& schedule_;
  const Call& call_;
  /// In place, a tile cannot be done twice. So its result waits in a buffer, or else all flags are
  /// traced from the start.
  bool buffers_result_;
  bool always_traces_;
  bool traces_flags_;  ///< Whether each step's flags are taken after it.
  bool has_seen_flags_ = false;
  SmallVector<char*, 32> slots_;
  Storage buffers_;
  SmallVector<Stage, 4> stages_;
};

}  // namespace stridewise::fuse
