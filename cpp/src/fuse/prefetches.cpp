// Plans the prefetches of a chain whose arrays come from main memory. A core has room for only a
// dozen requests, and waits when it makes more. So each pass makes its share, and computes while
// they are served.
#include <algorithm>
#include <cstdlib>

#include "fuse/schedule.hpp"
#include "kernels/vectors/prefetch.hpp"
#include "loop/stream.hpp"

namespace stridewise::fuse {

using kernels::Term;

/// The dense operands that bring memory of their own to each tile.
SmallVector<int, 16> Schedule::find_streams() const {
  SmallVector<int, 16> streams;
  for (int number = 0; number < tiles.stream_count(); ++number) {
    const Slot& slot = slots[number];
    const bool is_repeated = slot.plane.row_stride == 0 && tiles.nest.axes[1].size > 1;
    if (slot.plane.column_stride != slot.itemsize || is_repeated || slot.last_use < 0) continue;
    // The shifted views of a stencil share their lines.
    const auto shares_lines = [&](int other) {
      const auto distance = reinterpret_cast<std::intptr_t>(slots[other].plane.data) -
                            reinterpret_cast<std::intptr_t>(slot.plane.data);
      return std::abs(distance) < kernels::cache_line_bytes;
    };
    if (std::ranges::none_of(streams, shares_lines)) streams.push_back(number);
  }
  return streams;
}

bool Schedule::has_formula() const { return std::ranges::any_of(passes, &Pass::formula_loop); }

/// A pass's share of the requests: roughly its time, as a multiple of a formula's cheapest term.
/// Formulas spread theirs best, so where there are any, they make all.
int Schedule::share_of(const Pass& pass) const {
  if (pass.is_per_row || (pass.kind != Pass::formula && has_formula())) return 0;
  constexpr int loop_cost = 4;
  constexpr int division_cost = 12;
  if (pass.kind == Pass::loop) return loop_cost * chain.steps[pass.step].loop->cost;
  int cost = loop_cost;
  for (int i = pass.first_term; i < pass.end_term; ++i) {
    const Term::Action action = terms[i].action;
    cost += action == Term::divide || action == Term::divide_into || action == Term::sqrt
                ? division_cost
                : 1;
  }
  return cost;
}

/// Gives a formula its terms anew, with the requests evenly between them.
void Schedule::weave(Pass& formula, std::span<const int> streams) {
  const int first = std::exchange(formula.first_term, terms.size());
  const int count = formula.end_term - first;
  for (int i = 0, next = 0; i < count; ++i) {
    for (; next < std::ssize(streams) && next * count <= i * std::ssize(streams); ++next)
      terms.push_back({Term::fetch, Term::run, streams[next]});
    terms.push_back(terms[first + i]);
  }
  formula.end_term = terms.size();
}

void Schedule::choose_prefetches() {
  const SmallVector<int, 16> streams = find_streams();
  int total = 0;
  for (const Pass& pass : passes) total += share_of(pass);
  for (int number = 0, so_far = 0, given = 0; number < passes.size() && total > 0; ++number) {
    Pass& pass = passes[number];
    so_far += share_of(pass);
    // With no more requests than terms, each finds a place before one. Only a formula has any.
    const int length = pass.end_term - pass.first_term;
    const int room = std::min(length, kernels::max_terms - length);
    SmallVector<int, 16> woven;
    for (; given < (streams.size() * so_far + total / 2) / total; ++given) {
      const int slot = streams[given];
      if (woven.size() < room && slots[slot].itemsize == itemsize(chain.steps[pass.step].dtype)) {
        woven.push_back(slot);
      } else {
        prefetches.push_back({number, slot});
      }
    }
    if (!woven.empty()) weave(pass, {woven.begin(), woven.end()});
  }
}

void Schedule::choose_piece() {
  // Shorter pieces would not outweigh the calls.
  const int64_t piece_bytes =
      has_formula() ? 3 * kernels::formula_kernels().block_bytes : streamed_piece_bytes;
  const bool stores_late = saved >= 0 || first_closing < passes.size();
  const bool needs_whole_tiles =
      stores_late || chain.has_row_reductions || is_stepwise_ || tiles.tiling.rows > 1;
  const bool is_one_formula = passes.size() == 1 && prefetches.empty();
  if (!needs_whole_tiles && !is_one_formula) piece = piece_bytes / tiles.widest;
}

}  // namespace stridewise::fuse
