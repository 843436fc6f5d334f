#include "machine/arrays/pending.hpp"

#include <algorithm>

#include "core/clock.hpp"
#include "core/tensor.hpp"
#include "fuse/prepared.hpp"
#include "loop/overlap.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/indexing.hpp"
#include "stridewise/runtime.hpp"

namespace stridewise::machine {
namespace {

/// Bounds the memory that pending work keeps alive, and the buffers of one chain.
constexpr int max_groups = 8;
constexpr std::size_t max_steps = 96;
/// A smaller result costs less to store than finding out that nothing will read it.
constexpr int64_t min_dropped_elements = 1 << 14;

bool touches(const Group& group, const Tensor& target) {
  return std::ranges::any_of(
             group.chain.inputs,
             [&](const auto& input) { return extents_overlap(input.array, target); }) ||
         std::ranges::any_of(group.chain.outputs, [&](const auto& output) {
           return extents_overlap(output.target, target);
         });
}

/// Whether a group will write some of the elements, other than as just this view.
bool writes_across(const Group& group, const Tensor& view, const Shape& shape) {
  return std::ranges::any_of(group.chain.outputs, [&](const fuse::Output& output) {
    return extents_overlap(output.target, view) &&
           !(fuse::is_same_view(output.target, view) && group.chain.shape == shape);
  });
}

/// Readies a chain's inputs for a store. False if a large one would be overwritten too early.
bool try_separate_inputs(fuse::Chain& chain, const Tensor& target, bool& is_in_place) {
  for (const fuse::Step& step : chain.steps) {
    const bool is_gather = step.kind == fuse::Step::gather || step.kind == fuse::Step::gather_rows;
    const int count =
        step.kind == fuse::Step::gather_rows ? 3 : is_gather || step.kind == fuse::Step::input;
    for (int i = 0; i < count; ++i) {
      auto& [array, shifts] = chain.inputs[step.source + i];
      if (!extents_overlap(array, target)) continue;
      if (is_gather || !shifts.empty()) return false;
      if (fuse::is_same_view(array, target)) {
        is_in_place = true;
      } else if (2 * array.size() <= target.size()) {
        array = copy(array);
      } else if (elements_overlap(array, target)) {
        return false;
      }
    }
  }
  return true;
}

void give_elements(Array& array, Tensor&& elements) {
  array.tensor = std::move(elements);
  array.data = array.tensor.bytes();
  array.group = nullptr;
  if (has_scalars(array.tensor.dtype()))
    array.element = scalar_tag(array.family, array.tensor.dtype());
}

/// A step's whole array in the chain's shape: an input itself, or else a new output.
Tensor whole_step(fuse::Chain& chain, int number) {
  const fuse::Step& step = chain.steps[number];
  if (step.kind == fuse::Step::select) return whole_step(chain, step.operands[1]);
  const bool may_change = std::ranges::any_of(chain.outputs, &fuse::Output::is_in_place);
  if (step.kind == fuse::Step::input && chain.inputs[step.source].shifts.empty() &&
      chain.inputs[step.source].array.shape() == chain.shape && !may_change) {
    return chain.inputs[step.source].array;
  }
  chain.outputs.push_back({number, empty(chain.shape, step.dtype)});
  return chain.outputs.back().target;
}

/// The error that the engine words for a gather with a bad index. The chain runs again, for those.
std::exception_ptr error_of_gather(fuse::Chain chain, const fuse::Step& step) {
  chain.outputs.clear();
  Key key;
  for (const int index : step.read()) key.emplace_back(whole_step(chain, index));
  if (!chain.outputs.empty()) fuse::run(chain, 0);
  try {
    get_item(chain.inputs[step.source].array,
             key.empty() ? Key{chain.inputs[step.source + 2].array} : key);
    fail<IndexError>({"an index changed while it was read"});
  } catch (const IndexError&) {
    return std::current_exception();
  }
}

}  // namespace

int Pending::named(Group& group, int step, const char* name) {
  const Origin origin{name, instruction, ++order_};
  while (group.origins.size() < group.chain.steps.size()) group.origins.push_back(origin);
  return step;
}

Group& Pending::group_for(const Shape& shape) {
  for (int i = 0; i < open_count_; ++i) {
    if (!(groups_[i]->chain.shape == shape)) continue;
    if (groups_[i]->chain.steps.size() < max_steps && !groups_[i]->hoards()) return *groups_[i];
    run(*groups_[i]);
    break;
  }
  if (open_count_ == max_groups) run(*groups_[0]);
  modes();
  if (open_count_ == std::ssize(groups_)) groups_.push_back(std::make_unique<Group>());
  Group& group = *groups_[open_count_++];
  group.chain.shape = shape;
  return group;
}

void Pending::prepare_to_read(Array& array, const Shape& shape) {
  if (array.group) {
    if (!(array.group->chain.shape == shape)) run(*array.group);
    return;
  }
  for (int i = open_count_ - 1; i >= 0 && has_stores(); --i) {
    if (writes_across(*groups_[i], array.tensor, shape)) run(*groups_[i]);
  }
}

void Pending::compute(Array& array) { prepare_to_read(array, {}); }

Value Pending::add_result(Group& group, int step, Layout layout, Family family) {
  return group.results.emplace_back(group.make_pending(step, std::move(layout), family));
}

void Pending::run_touching(const Tensor& target, const Group* spared) {
  for (int i = open_count_ - 1; i >= 0; --i) {
    if (groups_[i].get() != spared && touches(*groups_[i], target)) run(*groups_[i]);
  }
}

bool Pending::is_touching(const Tensor& target) const {
  return std::any_of(groups_.begin(), groups_.begin() + open_count_,
                     [&](const auto& group) { return touches(*group, target); });
}

void Pending::prepare_to_write(const Tensor& target) {
  const Group* own = nullptr;
  for (int i = 0; i < open_count_; ++i) {
    const Group& group = *groups_[i];
    if (group.chain.shape == target.shape() && !writes_across(group, target, target.shape()))
      own = &group;
  }
  run_touching(target, own);
}

void Pending::add_store(Group& group, int step, Array& array, const Tensor& target) {
  fuse::Chain& chain = group.chain;
  bool is_in_place = false;
  group.hold(array);
  owner_.commit();
  if (!try_separate_inputs(chain, target, is_in_place)) {
    const AxisOrder order = memory_order(target.layout());
    const Value value =
        add_result(group, step, dense_layout(chain.shape, target.itemsize(), &order), array.family);
    const Value kept = share(array);
    run(group);
    return assign(target, value.as<Array>().tensor);
  }
  store_count_ -= static_cast<int>(std::erase_if(chain.outputs, [&](const fuse::Output& output) {
    return fuse::is_same_view(output.target, target);
  }));
  chain.outputs.push_back({step, target, is_in_place});
  ++store_count_;
  if (is_strict() || (target.size() * target.itemsize() < min_deferred_bytes && !takes_everything))
    run(group);
}

/// Gives memory to each result that is still wanted. A selection gets the whole arrays that it is
/// taken from, as its tensor and its owner.
void Pending::add_outputs(Group& group) {
  is_running_ = true;
  if (is_timed) add_time(instruction);
  fuse::Chain& chain = group.chain;
  if (element_count(chain.shape) >= min_dropped_elements || takes_everything)
    owner_.drop_unread(group);
  store_count_ -= static_cast<int>(chain.outputs.size());
  std::erase_if(group.results, [](const Value& result) { return result.counted->references == 1; });
  for (const Value& result : group.results) {
    auto& array = result.as<Array>();
    if (const int mask = chain.steps[array.step].mask; mask >= 0) {
      array.owner = make<Array>(whole_step(chain, mask), array.family);
      array.tensor = whole_step(chain, array.step);
    } else {
      array.tensor = allocate(array.tensor.layout(), array.tensor.dtype());
      chain.outputs.push_back({array.step, array.tensor});
    }
  }
}

void Pending::finish(Group& group) {
  const fuse::Chain& chain = group.chain;
  for (const Value& result : group.results) {
    auto& array = result.as<Array>();
    const Value mask = std::move(array.owner);
    give_elements(array,
                  mask ? get_item(array.tensor, {mask.as<Array>().tensor}) : Tensor(array.tensor));
  }
  for (std::size_t i = 0; i < chain.steps.size(); ++i) {
    if (chain.steps[i].has_bad_index) {
      reports_.push_back({0, group.origins[i], error_of_gather(chain, chain.steps[i])});
      ++failing_count_;
    }
    if (chain.steps[i].flags) reports_.push_back({chain.steps[i].flags, group.origins[i]});
  }
  elements += element_count(chain.shape) * std::ssize(chain.steps);
  if (is_timed) share_out_time(group);
  if (is_observed) host->observe(chain, group.origins);
  close(group);
}

void Pending::add_time(const Instruction* spender) {
  const int64_t earlier = std::exchange(timed_until_ns_, now_ns());
  if (spender) host->add_time(*spender, timed_until_ns_ - earlier);
}

void Pending::share_out_time(const Group& group) {
  const int64_t earlier = std::exchange(timed_until_ns_, now_ns());
  for (const Origin& origin : group.origins)
    host->add_time(*origin.instruction, (timed_until_ns_ - earlier) / std::ssize(group.origins));
}

void Pending::close(Group& group) {
  for (const Value& result : group.results) {
    auto& array = result.as<Array>();
    if (std::exchange(array.group, nullptr)) array.is_lost = true;
  }
  is_running_ = false;
  failing_count_ -= std::exchange(group.may_fail, false);
  group.chain.clear();
  group.origins.clear();
  group.results.clear();
  const auto place =
      std::ranges::find_if(groups_, [&](const auto& each) { return each.get() == &group; });
  std::rotate(place, place + 1, groups_.begin() + open_count_--);
  group.held.clear();
  group.held_bytes = 0;
}

void Pending::run(Group& group) {
  add_outputs(group);
  const auto may_warn = [](const fuse::Step& step) {
    return step.kind != fuse::Step::input && step.kind != fuse::Step::select;
  };
  if (!group.chain.outputs.empty() || std::ranges::any_of(group.chain.steps, may_warn)) {
    fuse::run(group.chain, modes().watched);
  }
  finish(group);
}

int Pending::run(fuse::PreparedChain& chain, std::span<char* const> starts) {
  const int watched = modes().watched;
  take_float_flags();
  is_running_ = true;
  const int flags = chain.run(starts, watched);
  is_running_ = false;
  return flags;
}

Tensor Pending::run_and_reduce(Group& group, int step, const Layout& layout,
                               const fuse::Reduction& reduction, const char* name) {
  owner_.commit();
  add_outputs(group);
  Tensor result = fuse::run_and_reduce(group.chain, modes().watched, step, layout, reduction);
  const int flags = take_float_flags();
  group.origins.push_back({name, instruction, ++order_});
  finish(group);
  note_flags(flags, name);
  return result;
}

void Pending::abandon() {
  while (!is_empty()) close(*groups_[0]);
  store_count_ = failing_count_ = 0;
  reports_.clear();
}

const FloatModes& Pending::modes() {
  if (!modes_) modes_ = host->float_modes();
  return *modes_;
}

void Pending::note_flags(int flags, const char* name) {
  if (flags && (flags & modes().watched))
    reports_.push_back({flags & modes().watched, {name, instruction, ++order_}});
}

void Pending::deliver_reports(const Instruction*& current) {
  settle();
  std::vector<Report> reports = std::exchange(reports_, {});
  failing_count_ = 0;
  std::ranges::stable_sort(reports, {}, [](const Report& report) { return report.origin.order; });
  const Instruction* const present = current;
  for (std::size_t i = 0; i < reports.size(); ++i) {
    auto& [flags, origin, error] = reports[i];
    // An operation and its casts warn as one.
    if (!error && i + 1 < reports.size() && reports[i + 1].origin.order == origin.order) {
      reports[i + 1].flags |= flags;
      continue;
    }
    if ((error || is_strict()) && present && origin.instruction->program == present->program)
      current = origin.instruction;
    if (error) std::rethrow_exception(error);
    host->report(flags, origin);
  }
  current = present;
}

}  // namespace stridewise::machine
