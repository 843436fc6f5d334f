#include "expression/memo.hpp"

#include <algorithm>

#include "core/float_flags.hpp"
#include "core/lending.hpp"
#include "core/tensor.hpp"
#include "expression/sweep_chain.hpp"

namespace stridewise::detail {

void Memo::note(const Expression& made) {
  Node::of(nodes_.emplace_back(made)).memo = this;
  next_ = nodes_.size();
}

void Memo::forget_from(int first) noexcept {
  chain_.reset();
  while (nodes_.size() > first) {
    Node::of(nodes_.back()).memo = nullptr;
    nodes_.pop_back();
  }
  next_ = first;
}

bool Memo::is_held_only_by_result() const {
  int others = 0;
  for (const Expression& each : nodes_) {
    others += Node::of(each).references - 1 - Node::of(each).operands.size();
  }
  return others == 1;
}

bool Memo::prepare() {
  Node& root = Node::of(nodes_.back());
  const auto is_one_element = [](const Expression& each) {
    return Node::of(each).kind == Node::computed && each.size() == 1;
  };
  // Such an array would become a constant of the chain.
  if (!root.is_pending() || std::ranges::any_of(nodes_, is_one_element)) return false;
  Sweep sweep(root, {});
  if (sweep.shape.empty() || sweep.closing || !sweep.prerequisites.empty()) return false;

  const QuietFloatFlags quiet;
  take_float_flags();
  SweepChain built(sweep);
  constant_flags_ = float_flags();
  constant_mode_ = FloatMode();
  // Two arrays that are one input of this chain could be apart next time.
  if (built.inputs.size() != std::ssize(built.chain.inputs)) return false;
  inputs_ = built.inputs;
  const Tensor target = allocate(root.array.layout(), root.array.dtype());
  built.chain.outputs.push_back({sweep.entry_of(root).step, target});
  chain_ = std::make_unique<fuse::PreparedChain>(std::move(built.chain));
  return true;
}

bool Memo::can_finish(const Expression& result) {
  return next_ > 0 && next_ == nodes_.size() && &Node::of(nodes_.back()) == &Node::of(result) &&
         is_held_only_by_result() &&
         ((chain_ && constant_mode_.rounds_as(FloatMode())) || prepare());
}

Tensor Memo::finish(bool& is_done) {
  const Tensor& form = Node::of(nodes_.back()).array;
  Tensor elements(Tensor::Unchecked{}, Storage::allocate(form.size() * form.itemsize()),
                  form.layout(), form.dtype());
  SmallVector<char*, 8> starts{elements.bytes()};
  for (const Node* input : inputs_) starts.push_back(input->array.bytes());
  int flags = take_float_flags() | constant_flags_;
  flags |= chain_->run({starts.begin(), starts.end()}, all_float_flags);
  if (flags) raise_float_flags(flags);
  for (const Expression& each : nodes_) {
    Node& node = Node::of(each);
    if (node.kind == Node::computed) node.drop_memory();
  }
  is_done = true;
  return elements;
}

MemoSlot::~MemoSlot() { delete memo_; }

FusedCall::FusedCall(MemoSlot& slot) : slot_(slot) {
  memo_ = __atomic_exchange_n(&slot.memo_, nullptr, __ATOMIC_ACQUIRE);
  // A function that is called once would only pay for a memo.
  if (!memo_ && __atomic_exchange_n(&slot.was_called_, true, __ATOMIC_RELAXED)) memo_ = new Memo;
  if (memo_) memo_->rewind();
  ++Lending::fused_calls;
}

FusedCall::~FusedCall() {
  Lending::end_call();
  if (!memo_) return;
  if (!is_kept_) memo_->forget();
  delete __atomic_exchange_n(&slot_.memo_, memo_, __ATOMIC_ACQ_REL);
}

Expression FusedCall::argument(const Tensor& array) const { return input_node(memo_, array); }

Tensor FusedCall::finish(const Expression& result) {
  if (!memo_ || !memo_->can_finish(result)) return result.get();
  return memo_->finish(is_kept_);
}

}  // namespace stridewise::detail
