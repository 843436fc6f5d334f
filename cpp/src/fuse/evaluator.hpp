// One thread's part in a chain: takes tiles through all passes of a schedule.
#pragma once

#include <memory>

#include "fuse/schedule.hpp"

namespace stridewise::fuse {

class Evaluator {
 public:
  /// Steps get those of their floating-point flags that are `watched`.
  Evaluator(const Schedule& schedule, int watched);

  /// Computes a tile of the schedule's nest. No flags may be set before it, and none are after it.
  void evaluate(const Tile& tile);
  /// Readies it for memory whose elements may have changed.
  void start_again(int watched, bool has_new_constants);

 private:
  struct Stepwise;
  /// What a kept buffer holds of a broadcast input.
  struct Held {
    const char* data = nullptr;
    int64_t rows = 0;
    int64_t columns = 0;
  };

  void fill_constants();
  void point_at(const Tile& tile);
  void run_opening(const Tile& tile);
  void run_in_pieces(const Tile& tile);
  bool trace(const Tile& tile);
  bool run_and_note(int first, int end, const Tile& tile);
  void prefetch_share(int pass, const Tile& tile) const;
  void execute(const Pass& pass, int64_t rows, int64_t columns);
  void execute_formula(const Pass& pass, int64_t rows, int64_t columns) const;
  void execute_run(const Pass& pass, int64_t row, int64_t count) const;
  void copy(const Pass& pass, int64_t rows, int64_t columns);
  void reduce_rows(const Pass& pass, int64_t rows, int64_t columns) const;

  const Schedule& schedule_;
  int watched_;
  bool is_tracing_ = false;
  SmallVector<Plane, 64> planes_;
  SmallVector<Held, 8> held_;
  Storage buffers_;
  std::shared_ptr<Stepwise> stepwise_;  ///< Made when the first flag is seen.
};

/// Evaluates all tiles of a schedule, on threads if they are many.
void run_tiles(const Schedule& schedule, int watched);

}  // namespace stridewise::fuse
