#include "machine/arrays/replay.hpp"

#include <algorithm>

#include "core/tensor.hpp"
#include "fuse/prepared.hpp"
#include "loop/overlap.hpp"
#include "machine/builtins/builtin.hpp"
#include "machine/values/elements.hpp"
#include "stridewise/error.hpp"

namespace stridewise::machine {
namespace {

constexpr std::size_t max_plans = 4;
/// A larger result gains more from waiting, if there are later statements that may share its pass.
constexpr int64_t max_computed_elements = 1 << 13;
/// An operation on fewer elements than the result has is repeated for each of those. Beyond this,
/// in the units of `cost_per_element`, a pass of its own takes less time.
constexpr int64_t max_repeated_cost = 1 << 16;
/// Fewer operations on short vectors are faster one by one, as are those on stepped ones.
constexpr std::size_t min_short_operations = 3;

/// What a plan needs to be true of an array.
struct Pattern {
  explicit Pattern(const Array& array)
      : layout(array.tensor.layout()), dtype(array.tensor.dtype()), family(array.family) {}

  bool fits(const Array& array) const {
    const Layout& other = array.tensor.layout();
    if (array.tensor.dtype() != dtype || array.family != family || other.ndim() != layout.ndim())
      return false;
    int64_t difference = 0;
    for (int i = 0; i < layout.ndim(); ++i)
      difference |= (layout.shape[i] ^ other.shape[i]) | (layout.strides[i] ^ other.strides[i]);
    return difference == 0;
  }

  Layout layout;
  DType dtype;
  Family family;
};

/// As a multiple of an addition in registers.
int64_t cost_per_element(Operation operation, const kernels::Loop& loop) {
  if (loop.cost > 1) return int64_t{32} * loop.cost;
  return operation == Operation::divide || operation == Operation::sqrt ? 16 : 1;
}

std::intptr_t distance(const char* from, const char* to) {
  return reinterpret_cast<std::intptr_t>(to) - reinterpret_cast<std::intptr_t>(from);
}

}  // namespace

class Replay::Plan {
 public:
  /// Null if the expression is better, or only, done in the general way. It may throw an `Error`.
  static std::unique_ptr<Plan> make(std::span<const Node> nodes, const Value* leaves,
                                    const Array* target, bool is_final, bool takes_everything);

  /// If so, it is ready to run on these.
  bool fits(const Value* leaves, const Array* target);
  /// Returns the flags of the steps.
  int run(Pending& pending, char* out);
  Value new_result() const;
  void note_flags(Pending& pending) const;

  /// Whether it can write the target as it goes, since it reads none of it at another place.
  bool writes_target = false;
  bool is_only_for_final = false;  ///< Its result is so large that any other would wait.
  bool is_running = false;         ///< Other threads of the host may run meanwhile.

 private:
  struct ArrayLeaf {
    int leaf;
    Pattern pattern;
    int input = 0;
    bool is_repeat = false;  ///< An earlier leaf is the same view.
    /// The distances from the target at which their extents meet, and the one that it had.
    std::intptr_t lowest = 0, highest = 0;
    std::optional<std::intptr_t> meets_at = {};
  };
  struct NumberLeaf {
    int leaf;
    Value value;
    int step;  ///< Of its constant. Without one, the plan holds for this value alone.
  };
  struct FunctionLeaf {
    int leaf;
    const Builtin* builtin;
    Family family;
  };

  Value add_node(Group& group, const Node& node, const Value* leaves, std::vector<Value>& stack);
  bool is_worthwhile(const fuse::Chain& chain, std::size_t node_count) const;
  void place_inputs(fuse::Chain& chain, const Value* leaves);
  bool try_aim(fuse::Chain& chain, int step, const Value* leaves, const Tensor& target);

  std::vector<ArrayLeaf> arrays_;
  std::vector<NumberLeaf> numbers_;
  std::vector<FunctionLeaf> functions_;
  std::unique_ptr<Pattern> target_;
  std::unique_ptr<Pattern> result_;
  int64_t element_cost_ = 0;  ///< Of all operations, for one element of the result.
  int64_t needed_cost_ = 0;   ///< Of each operation on its own shape.
  int64_t work_ = 0;
  std::vector<Origin> origins_;
  std::vector<char*> starts_;
  std::unique_ptr<fuse::PreparedChain> chain_;
};

Value Replay::Plan::add_node(Group& group, const Node& node, const Value* leaves,
                             std::vector<Value>& stack) {
  const std::size_t first_computed = stack.size() - std::ranges::count(node.leaves, Node::computed);
  SmallVector<const Value*, 4> given;
  for (std::size_t next = first_computed; const int leaf : node.leaves)
    given.push_back(leaf == Node::computed ? &stack[next++] : &leaves[leaf]);
  const std::optional<Elementwise> call =
      elementwise_of(*node.instruction, {given.begin(), given.end()});
  Operands operands;
  if (!call || !operands.resolve(call->operation, call->inputs)) return {};

  const kernels::Loop& loop = *operands.loop;
  const auto first_input = static_cast<int>(call->inputs.data() - given.begin());
  SmallVector<int, kernels::max_inputs> steps;
  Shape shape;
  for (int i = 0; i < given.size(); ++i) {
    const int leaf = node.leaves[i];
    const int input = i - first_input;
    if (Array* array = given[i]->get<Array>()) {
      if (!try_broadcast(shape, array->tensor.shape())) return {};
      steps.push_back(group.step_of(*array, loop.dtypes[input]));
      if (leaf != Node::computed) arrays_.push_back({leaf, Pattern(*array)});
    } else if (const Object* function = given[i]->get<Object>()) {
      if (input >= 0) return {};
      functions_.push_back({leaf, function->builtin, function->family});
    } else {
      if (input < loop.inputs)
        steps.push_back(group.chain.add_constant(loop.dtypes[input], operands.elements[input]));
      // An exponent chooses among ways to raise to it, or may be refused.
      const bool is_fixed = input >= loop.inputs || call->operation == Operation::power ||
                            call->operation == Operation::ldexp;
      numbers_.push_back({leaf, *given[i], is_fixed ? -1 : steps.back()});
    }
  }
  if (shape.empty()) return {};
  check_shape(shape, 16);
  if (call->out && (call->out->tensor.dtype() != operands.result_dtype() ||
                    !(call->out->tensor.shape() == shape) || call->out->family != call->family)) {
    return {};
  }
  if (element_count(shape) >= min_deferred_bytes) return {};
  const int64_t cost = cost_per_element(call->operation, loop);
  element_cost_ += cost;
  needed_cost_ += cost * element_count(shape);
  const int step = group.chain.add_operation(call->operation, loop, {steps.begin(), steps.end()});
  origins_.resize(group.chain.steps.size(), {name(call->operation), node.instruction});
  Value result = group.make_pending(step, result_layout(*call, operands, shape), call->family);
  stack.resize(first_computed);
  return result;
}

bool Replay::Plan::is_worthwhile(const fuse::Chain& chain, std::size_t node_count) const {
  const int64_t count = element_count(chain.shape);
  if (element_cost_ * count - needed_cost_ > max_repeated_cost) return false;
  if (chain.shape.size() > 1 || count > max_short_length || kind(result_->dtype) != Kind::floating)
    return true;
  const auto is_dense = [](const ArrayLeaf& each) {
    return each.pattern.layout.strides[0] == itemsize(each.pattern.dtype);
  };
  return node_count >= min_short_operations && std::ranges::all_of(arrays_, is_dense);
}

void Replay::Plan::place_inputs(fuse::Chain& chain, const Value* leaves) {
  std::vector<bool> is_placed(chain.inputs.size());
  for (ArrayLeaf& each : arrays_) {
    const Tensor& array = leaves[each.leaf].as<Array>().tensor;
    while (!fuse::is_same_view(chain.inputs[each.input].array, array)) ++each.input;
    each.is_repeat = is_placed[each.input];
    is_placed[each.input] = true;
  }
  starts_.resize(1 + chain.inputs.size());
}

/// Makes the target the chain's output, if it can be.
bool Replay::Plan::try_aim(fuse::Chain& chain, int step, const Value* leaves,
                           const Tensor& target) {
  const AddressRange written = address_range(target);
  bool is_in_place = false;
  bool is_apart = true;
  for (ArrayLeaf& each : arrays_) {
    const Tensor& array = leaves[each.leaf].as<Array>().tensor;
    const AddressRange read = address_range(array);
    const std::intptr_t now = distance(target.bytes(), array.bytes());
    each.lowest = now + (written.begin - read.end) + 1;
    each.highest = now + (written.end - read.begin) - 1;
    if (now < each.lowest || now > each.highest) continue;
    each.meets_at = now;
    if (fuse::is_same_view(array, target)) {
      is_in_place = true;
    } else if (elements_overlap(array, target)) {
      is_apart = false;
    }
  }
  if (is_apart) chain.outputs.push_back({step, target, is_in_place});
  return is_apart;
}

std::unique_ptr<Replay::Plan> Replay::Plan::make(std::span<const Node> nodes, const Value* leaves,
                                                 const Array* target, bool is_final,
                                                 bool takes_everything) {
  auto plan = std::make_unique<Plan>();
  Group group;  // It gets its shape last, since it would otherwise cast repeated inputs just once.
  fuse::Chain& chain = group.chain;
  std::vector<Value> stack;
  for (const Node& node : nodes) {
    Value result = plan->add_node(group, node, leaves, stack);
    if (!result) return nullptr;
    stack.push_back(std::move(result));
  }
  auto& root = stack[0].as<Array>();
  chain.shape = root.tensor.shape();
  plan->result_ = std::make_unique<Pattern>(root);
  Pattern& result = *plan->result_;
  const int64_t count = element_count(chain.shape);
  if (count == 0 || !(takes_everything || plan->is_worthwhile(chain, nodes.size()))) return nullptr;
  plan->place_inputs(chain, leaves);

  int step = root.step;
  if (target) {
    const Tensor& written = target->tensor;
    if (!(written.shape() == chain.shape) || !can_write(written) ||
        count * written.itemsize() >= min_deferred_bytes ||
        !has_plain_cast(result.dtype, written.dtype())) {
      return nullptr;
    }
    plan->target_ = std::make_unique<Pattern>(*target);
    step = group.step_of(root, result.dtype = written.dtype());
    plan->origins_.resize(chain.steps.size(), {"cast"});
    plan->writes_target = plan->try_aim(chain, step, leaves, written);
    const AxisOrder order = memory_order(written.layout());
    result.layout = dense_layout(chain.shape, written.itemsize(), &order);
  } else if (count > max_computed_elements) {
    // NumPy reuses large temporaries, which decides the order of axes if the operands differ in it.
    const auto is_in_c_order = [](const ArrayLeaf& each) {
      return is_c_ordered(each.pattern.layout);
    };
    if (!is_final || count * itemsize(result.dtype) >= min_deferred_bytes ||
        !std::ranges::all_of(plan->arrays_, is_in_c_order)) {
      return nullptr;
    }
    plan->is_only_for_final = true;
  }
  if (!plan->writes_target) chain.outputs.push_back({step, allocate(result.layout, result.dtype)});
  plan->work_ = count * std::ssize(chain.steps);
  plan->chain_ = std::make_unique<fuse::PreparedChain>(std::move(chain));
  return plan;
}

bool Replay::Plan::fits(const Value* leaves, const Array* target) {
  if (is_running || (target && !(target_->fits(*target) && target->tensor.is_writable())))
    return false;
  for (const ArrayLeaf& each : arrays_) {
    const Array* array = leaves[each.leaf].get<Array>();
    char*& start = starts_[1 + each.input];
    if (!array || !each.pattern.fits(*array) || (each.is_repeat && start != array->data))
      return false;
    start = array->data;
    if (!target) continue;
    const std::intptr_t now = distance(target->data, start);
    if (each.meets_at ? now != *each.meets_at : now >= each.lowest && now <= each.highest)
      return false;
  }
  for (NumberLeaf& each : numbers_) {
    const Value& number = leaves[each.leaf];
    if (is_identical(number, each.value)) continue;
    if (each.step < 0 || number.tag != each.value.tag) return false;
    alignas(16) char element[16];
    if (!try_convert(number, chain_->steps()[each.step].dtype, element)) return false;
    chain_->set_constant(each.step, element);
    each.value = number;
  }
  return std::ranges::all_of(functions_, [&](const FunctionLeaf& each) {
    const Object* function = leaves[each.leaf].get<Object>();
    return function && function->builtin == each.builtin && function->family == each.family;
  });
}

int Replay::Plan::run(Pending& pending, char* out) {
  struct Running {
    ~Running() { flag = false; }
    bool& flag;
  };
  const Running running{is_running = true};
  starts_[0] = out;
  pending.elements += work_;
  return pending.run(*chain_, starts_);
}

Value Replay::Plan::new_result() const {
  const auto& [layout, dtype, family] = *result_;
  if (layout.ndim() == 1 && layout.shape[0] <= max_short_length)
    return make_vector(layout.shape[0], dtype, family);
  return machine::make<Array>(allocate(layout, dtype), family);
}

/// An operation and the casts before it warn as one. The closing cast is the present instruction's.
void Replay::Plan::note_flags(Pending& pending) const {
  const Instruction* const present = pending.instruction;
  int flags = 0;
  for (std::size_t i = 0; i < origins_.size(); ++i) {
    flags |= chain_->steps()[i].flags;
    const Instruction* const own = origins_[i].instruction;
    if (i + 1 < origins_.size() && origins_[i + 1].instruction == own) continue;
    pending.instruction = own ? own : present;
    pending.note_flags(std::exchange(flags, 0), origins_[i].name);
  }
  pending.instruction = present;
}

Replay::Replay(std::vector<Node> nodes) : nodes_(std::move(nodes)) {}

Replay::~Replay() = default;

Replay::Plan* Replay::find_plan(const Pending& pending, const Value* leaves, const Array* target,
                                bool is_final) {
  if (credit_ < max_credit) ++credit_;
  for (const std::unique_ptr<Plan>& plan : plans_) {
    if (plan->fits(leaves, target))
      return is_final || !plan->is_only_for_final ? plan.get() : nullptr;
  }
  const bool is_full = plans_.size() == max_plans;
  if (credit_ < cost_of_plan || (is_full && plans_.back()->is_running)) return nullptr;
  credit_ -= cost_of_plan;
  std::unique_ptr<Plan> plan;
  try {
    plan = Plan::make(nodes_, leaves, target, is_final, pending.takes_everything);
  } catch (const Error&) {
    return nullptr;
  }
  if (!plan || !plan->fits(leaves, target)) return nullptr;
  if (is_full) plans_.pop_back();
  return plans_.insert(plans_.begin(), std::move(plan))->get();
}

Value Replay::compute(Pending& pending, const Value* leaves, bool is_final) {
  Plan* const plan = find_plan(pending, leaves, nullptr, is_final);
  if (!plan) return {};
  Value result = plan->new_result();
  return plan->run(pending, result.as<Array>().data) ? Value() : std::move(result);
}

bool Replay::store(Pending& pending, const Value* leaves, Array& target) {
  // An error would have to keep some of the elements from being written.
  Plan* const plan = pending.modes().may_raise ? nullptr : find_plan(pending, leaves, &target);
  if (!plan) return false;
  if (plan->writes_target) {
    if (plan->run(pending, target.data)) plan->note_flags(pending);
    return true;
  }
  const Value result = plan->new_result();
  return !plan->run(pending, result.as<Array>().data) &&
         assign(pending, target, target.tensor, result);
}

}  // namespace stridewise::machine
