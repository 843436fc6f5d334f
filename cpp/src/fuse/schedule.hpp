// How a tile goes through a chain's steps: in which passes, and through which buffers. All threads
// follow the same schedule.
#pragma once

#include "fuse/tiles.hpp"
#include "kernels/elementwise/cast.hpp"
#include "kernels/elementwise/formula.hpp"

namespace stridewise::fuse {

/// The place of one value's tile. The nest's operands are the first slots.
struct Slot {
  Plane plane;  ///< Without data for a buffer.
  int itemsize;
  int buffer = -1;
  bool needs_buffer = false;
  bool is_kept = false;  ///< Its buffer is its own, and outlasts the tile.
  int last_use = -1;
};

/// One loop over a tile.
struct Pass {
  enum Kind : std::uint8_t { copy, loop, cast, formula, gather, gather_rows, select, reduce_rows };

  Kind kind;
  bool is_flat = false;  ///< In a tile of full width, its rows follow each other without gaps.
  bool is_per_row = false;
  bool second_is_constant = false;
  int step = -1;  ///< For a formula, its last one.
  int mask = -1;  ///< The slot of the mask that chose its elements, if that matters.
  int slot_count = 0;
  int slots[kernels::max_operands] = {};  ///< The operands, and then the result.
  int first_term = 0;
  int end_term = 0;
  kernels::FormulaLoop formula_loop = nullptr;

  int result() const { return slots[slot_count - 1]; }
};

/// Null if formulas do not take this dtype.
kernels::FormulaLoop formula_loop(DType dtype);

class Schedule {
 public:
  /// A `stepwise` schedule has a pass for each step, and computes no element that a mask left out,
  /// so that it shows which step raises a flag. Any other merges plain arithmetic into formulas.
  Schedule(Chain& chain, const Tiles& tiles, bool stepwise);

  Chain& chain;
  const Tiles& tiles;
  SmallVector<Slot, 64> slots;
  SmallVector<Pass, 24> passes;
  SmallVector<kernels::Term, 64> terms;
  SmallVector<std::pair<int, int>, 8> fills;        ///< Buffers, and the slot that each repeats.
  SmallVector<std::pair<int, int>, 16> prefetches;  ///< Passes, and a slot to ask for before each.
  int first_closing = 0;  ///< From this pass on, inputs are overwritten: none can be done twice.
  int saved = -1;  ///< The slot with the first output's old elements, if it is overwritten sooner.
  /// If not 0, a tile has one row, of which so many elements go through all passes at a time.
  int64_t piece = 0;
  int buffer_count = 0;

 private:
  void add_streams();
  void count_uses();
  bool can_close_formula() const;
  void close_formula();
  void add_step(int number);
  void add_term_step(int number, kernels::Term::Action action);
  void add_pass(Pass::Kind kind, int number, std::span<const int> operands);
  void add_copy(int to, int from, bool is_per_row = false);
  void add_outputs(bool in_place);
  void end_formula();
  int add_buffer(int itemsize, bool is_per_row);
  int result_slot(int number);
  int run_slot(int number);
  int term_slot(int number);
  bool goes_by_rows(int64_t min_row_bytes) const;
  bool has_usable_rows(const Slot& slot) const;
  void find_flat_passes();
  void find_scratches();
  void assign_buffers();
  SmallVector<int, 16> find_streams() const;
  bool has_formula() const;
  int share_of(const Pass& pass) const;
  void weave(Pass& formula, std::span<const int> streams);
  void choose_prefetches();
  void choose_piece();

  bool is_stepwise_;
  int closing_step_ = -1;
  int held_ = -1;  ///< The step whose value the open formula has in its registers.
  int open_term_ = 0;
  SmallVector<int, 64> uses_;
  SmallVector<int, 64> slot_of_;
  SmallVector<int, 64> run_slot_of_;  ///< The same elements in dense rows.
};

/// Tiles are small for the sake of buffers. This makes them larger for a schedule that has few, or
/// that goes through them in pieces.
void enlarge_tiles(Tiles& tiles, const Schedule& schedule);

}  // namespace stridewise::fuse
