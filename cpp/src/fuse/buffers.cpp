// The second half of a schedule: which values share a buffer.
#include <algorithm>
#include <bit>

#include "fuse/schedule.hpp"
#include "loop/parallel.hpp"

namespace stridewise::fuse {

void Schedule::find_flat_passes() {
  const auto is_flat = [&](int number) {
    const Plane& plane = slots[number].plane;
    return plane.row_stride == tiles.tiling.columns * plane.column_stride;
  };
  // Passes under one mask must skip the same runs, or one would read what another left out.
  bool are_masked_flat = true;
  for (Pass& pass : passes) {
    pass.is_flat = std::all_of(pass.slots, pass.slots + pass.slot_count, is_flat) &&
                   std::all_of(terms.begin() + pass.first_term, terms.begin() + pass.end_term,
                               [&](const kernels::Term& term) { return is_flat(term.operand); });
    if (pass.mask >= 0) are_masked_flat &= pass.is_flat && is_flat(pass.mask);
  }
  for (Pass& pass : passes) pass.is_flat &= pass.mask < 0 || are_masked_flat;
}

/// A value that only one formula writes and reads needs no buffer: the loop keeps it block by
/// block.
void Schedule::find_scratches() {
  constexpr int shared = -2;
  SmallVector<int, 64> users(slots.size(), -1);
  for (int number = 0; number < passes.size(); ++number) {
    const Pass& pass = passes[number];
    for (int i = 0; i < pass.slot_count; ++i) users[pass.slots[i]] = shared;
    if (pass.mask >= 0) users[pass.mask] = shared;
    for (int i = pass.first_term; i < pass.end_term; ++i) {
      Slot& slot = slots[terms[i].operand];
      int& user = users[terms[i].operand];
      user = slot.needs_buffer && !slot.is_kept && (user == -1 || user == number) ? number : shared;
      slot.last_use = i;
    }
  }
  SmallVector<int, 64> scratch_of(slots.size(), -1);
  unsigned vacant = (1U << kernels::max_scratches) - 1;
  for (int i = 0; i < terms.size(); ++i) {
    const int number = terms[i].operand;
    Slot& slot = slots[number];
    int& scratch = scratch_of[number];
    if (users[number] == shared) continue;
    if (scratch < 0) {
      if (vacant == 0) {
        users[number] = shared;
        continue;
      }
      scratch = std::countr_zero(vacant);
      vacant &= vacant - 1;
      slot.needs_buffer = false;
    }
    terms[i] = {terms[i].action, kernels::Term::scratch, scratch};
    if (slot.last_use == i) vacant |= 1U << scratch;
  }
}

void Schedule::assign_buffers() {
  // Visits each use of a slot in order. The slots of one loop are in use at the same time.
  const auto for_each_use = [&](const auto& use, const auto& done) {
    int time = 0;
    for (const Pass& pass : passes) {
      for (int i = pass.first_term; i < pass.end_term; ++i, ++time) {
        if (terms[i].place == kernels::Term::scratch) continue;
        use(slots[terms[i].operand], time);
        done(slots[terms[i].operand], time);
      }
      SmallVector<int> used(pass.slots, pass.slots + pass.slot_count);
      if (pass.mask >= 0) used.push_back(pass.mask);
      for (const int slot : used) use(slots[slot], time);
      for (const int slot : used) done(slots[slot], time);
      ++time;
    }
  };
  for_each_use([](Slot& slot, int time) { slot.last_use = time; }, [](Slot&, int) {});

  SmallVector<int, 16> vacant;
  for_each_use(
      [&](Slot& slot, int) {
        if (!slot.needs_buffer || slot.buffer >= 0) return;
        if (slot.is_kept || vacant.empty()) {
          slot.buffer = buffer_count++;
        } else {
          slot.buffer = vacant.back();
          vacant.pop_back();
        }
      },
      [&](Slot& slot, int time) {
        if (slot.buffer < 0 || slot.is_kept || slot.last_use != time) return;
        vacant.push_back(slot.buffer);
        slot.last_use = -1;
      });
}

void enlarge_tiles(Tiles& tiles, const Schedule& schedule) {
  constexpr int64_t max_factor = 8;
  // So many tiles of the first size stay in the first-level cache from one pass to the next.
  constexpr int64_t cached_tiles = 4;
  constexpr int64_t min_parallel_tiles = 8;
  const LoopNest& nest = tiles.nest;
  Tiling& tiling = tiles.tiling;
  const bool has_pieces = schedule.piece > 0;
  const bool is_one_pass = schedule.passes.size() == 1 && schedule.buffer_count == 0;
  // Pieces, and a lone formula that asks for its own memory, keep it busy however long a tile is.
  const bool keeps_pace = has_pieces || (is_one_pass && schedule.prefetches.empty());
  if (tiles.is_streamed && !keeps_pace) return;
  int64_t factor =
      is_one_pass || has_pieces ? max_factor : cached_tiles / larger(schedule.buffer_count, 1);
  if (total_work(nest.size(), tiles.work) >= min_parallel_work)
    factor = smaller(factor, count_tiles(nest, tiling) / min_parallel_tiles);
  if (factor < 2) return;
  if (tiling.columns == nest.axes[0].size && !has_pieces) {
    tiling.rows = smaller(factor * tiling.rows, nest.axes[tiling.row_axis].size);
  } else if (tiling.rows == 1) {
    tiling.columns = smaller(factor * tiling.columns, nest.axes[0].size);
  }
}

}  // namespace stridewise::fuse
