// The second half of a schedule: which values share a buffer, and what is asked for ahead.
#include <algorithm>
#include <cstdlib>

#include "fuse/schedule.hpp"
#include "kernels/vectors/prefetch.hpp"

namespace stridewise::fuse {

void Schedule::find_flat_passes() {
  const auto is_flat = [&](int number) {
    const Plane& plane = slots[number].plane;
    return plane.row_stride == tiles.tiling.columns * plane.column_stride;
  };
  for (Pass& pass : passes) {
    // Passes under one mask must skip the same runs, or one would read what another left out.
    pass.is_flat = pass.mask < 0 &&
                   std::all_of(pass.slots, pass.slots + pass.slot_count, is_flat) &&
                   std::all_of(
                       terms.begin() + pass.first_term, terms.begin() + pass.end_term,
                       [&](const kernels::Term& term) { return is_flat(term.operand); });
  }
}

void Schedule::assign_buffers() {
  // Visits each use of a slot in order. The slots of one loop are in use at the same time.
  const auto for_each_use = [&](const auto& use, const auto& done) {
    int time = 0;
    for (const Pass& pass : passes) {
      for (int i = pass.first_term; i < pass.end_term; ++i, ++time) {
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

void Schedule::choose_prefetches() {
  const int streams = tiles.operand_of_input(static_cast<int>(chain.inputs.size()));
  for (int number = 0; number < streams; ++number) {
    const Slot& slot = slots[number];
    const bool is_repeated = slot.plane.row_stride == 0 && tiles.nest.axes[1].size > 1;
    if (slot.plane.column_stride != slot.itemsize || is_repeated || slot.last_use < 0) continue;
    // The shifted views of a stencil share their lines.
    const auto shares_lines = [&](int other) {
      const auto distance = reinterpret_cast<std::intptr_t>(slots[other].plane.data) -
                            reinterpret_cast<std::intptr_t>(slot.plane.data);
      return std::abs(distance) < kernels::cache_line_bytes;
    };
    if (std::ranges::none_of(prefetched, shares_lines)) prefetched.push_back(number);
  }
}

}  // namespace stridewise::fuse
