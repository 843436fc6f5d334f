// The micro-ops of branches and loops.
#include <algorithm>

#include "machine/builtins/builtin.hpp"
#include "machine/iteration.hpp"
#include "machine/typed/specializer.hpp"
#include "machine/values/arithmetic.hpp"
#include "machine/values/elements.hpp"

namespace stridewise::machine {
namespace {

const MicroOp* branch(const MicroOp& op, Registers r, Machine& machine, double latest) {
  if (r[op.in[0]].integer) return go_to(op.exits[1], r, machine, latest);
  return go_to(op.exits[0], r, machine, latest);
}

/// Starts a loop over a `range` of `Count` integers, in the three registers from its result on,
/// which are known not to be counted. It also enters that loop.
template <int Count>
const MicroOp* begin_range(const MicroOp& op, Registers r, Machine& machine, double latest) {
  const Object* function = r[op.in[0]].get<Object>();
  const int64_t start = Count == 1 ? 0 : r[op.in[1]].integer;
  const int64_t stop = r[op.in[Count == 1 ? 1 : 2]].integer;
  const int64_t step = Count == 3 ? r[op.in[3]].integer : 1;
  if (!function || function->builtin != range_builtin || !is_exact(start) || !is_exact(stop) ||
      !is_exact(step) || step == 0 || op.instruction->target->backoff.is_skipping()) [[unlikely]] {
    return in_general(op, r, machine, latest);
  }
  r[op.in[0]].tag = Tag::unbound;
  for (Value* state = &r[op.out]; const int64_t bound : {start, stop, step}) {
    state->integer = bound;
    state++->tag = Tag::integer;
  }
  return go_to(&op + 1, r, machine, latest);
}

bool try_enter_loop(const MicroOp& op, Registers, Machine&) {
  return !op.instruction->backoff.is_skipping();
}

[[gnu::always_inline]] inline bool try_take_fuel(const MicroOp& op, Machine& machine) {
  return (machine.fuel -= op.number) >= 0;
}

[[gnu::always_inline]] inline const MicroOp* jump_back(const MicroOp& op, Registers r,
                                                       Machine& machine, double latest) {
  if (machine.fuel < machine.fuel_to_unwind) [[unlikely]] {
    return op.exits[1];
  }
  return go_to(op.exits[1], r, machine, latest);
}

const MicroOp* repeat(const MicroOp& op, Registers r, Machine& machine, double latest) {
  if (!try_take_fuel(op, machine)) return in_general(op, r, machine, latest);
  return jump_back(op, r, machine, latest);
}

const MicroOp* next_in_range(const MicroOp& op, Registers r, Machine& machine, double latest) {
  if (!try_take_fuel(op, machine)) [[unlikely]] {
    return in_general(op, r, machine, latest);
  }
  Value* const state = &r[op.in[0]];
  const int64_t position = state[0].integer;
  const int64_t step = state[2].integer;
  if (!range_has_more(position, state[1].integer, step)) [[unlikely]] {
    return go_to(op.exits[0], r, machine, latest);
  }
  state[0].integer = position + step;
  put_integer(op, r, position);
  return jump_back(op, r, machine, latest);
}

/// The next element of a vector that is walked through, or null.
[[gnu::always_inline]] inline const char* next_element(const Iterator& iterator) {
  const Array* array =
      iterator.kind == Iterator::sequence ? iterator.sources[0].get<Array>() : nullptr;
  const bool has_one = array && array->element != Tag::unbound && array->tensor.ndim() == 1 &&
                       iterator.position < array->tensor.shape()[0];
  return has_one ? array->data + iterator.position * array->tensor.strides()[0] : nullptr;
}

[[gnu::always_inline]] inline void take_element(Value& to, Iterator& iterator,
                                                const char* element) {
  ++iterator.position;
  load_element(to, iterator.sources[0].as<Array>().element, element);
}

[[gnu::always_inline]] inline bool try_next_element(const MicroOp& op, Registers r, Machine&) {
  auto& iterator = r[op.in[0]].as<Iterator>();
  if (iterator.kind == Iterator::range && iterator.has_more()) {
    r[op.out].set_integer(Tag::integer, iterator.position);
    return iterator.position += iterator.step, true;
  }
  const char* const element = next_element(iterator);
  return element && (take_element(r[op.out], iterator, element), true);
}

constexpr int max_joined = 4;

/// Whether an iterator is an `enumerate` or a `zip` with an item for each target of its loop.
bool fills_targets(const Iterator& joined, const Instruction& unpack) {
  return joined.kind > Iterator::sequence && joined.sources.size() <= max_joined &&
         unpack.number == (joined.kind == Iterator::enumerate) + joined.sources.size();
}

/// A turn of `for i, x in enumerate(a)` or of `for x, y in zip(a, b)`, with no tuple. It takes an
/// item from each source only after `find` has found one in all.
template <class Find, class Take>
[[gnu::always_inline]] inline bool try_unpack_next(const MicroOp& op, Registers r, Find find,
                                                   Take take) {
  auto& joined = r[op.in[0]].as<Iterator>();
  const Instruction& unpack = *op.instruction->target;
  if (!fills_targets(joined, unpack)) return false;
  const int first = joined.kind == Iterator::enumerate;
  decltype(find(joined)) found[max_joined];
  for (int i = 0; i < joined.sources.size(); ++i) {
    found[i] = find(joined.sources[i].as<Iterator>());
    if (!found[i]) return false;
  }
  Value* const items = &r[Registers::offset_of(unpack.result)];
  if (first) items[0].set_integer(Tag::integer, joined.position);
  ++joined.position;
  for (int i = 0; i < joined.sources.size(); ++i)
    take(items[first + i], joined.sources[i].as<Iterator>(), found[i]);
  return true;
}

bool try_next_elements(const MicroOp& op, Registers r, Machine&) {
  return try_unpack_next(
      op, r, [](const Iterator& source) { return next_element(source); },
      [](Value& to, Iterator& source, const char* element) { take_element(to, source, element); });
}

// The same for lists, tuples and the rows of arrays.

void take_item(Value& to, Iterator& iterator, Value& item, Machine& machine) {
  iterator.position += iterator.step;
  if (item.tag == Tag::array) machine.count_array_operation();
  to = std::move(item);
}

[[gnu::noinline]] bool try_next_item(const MicroOp& op, Registers r, Machine& machine) {
  auto& iterator = r[op.in[0]].as<Iterator>();
  Value item = peek(machine.pending, iterator);
  return item && (take_item(r[op.out], iterator, item, machine), true);
}

[[gnu::noinline]] bool try_next_items(const MicroOp& op, Registers r, Machine& machine) {
  return try_unpack_next(
      op, r, [&](const Iterator& source) { return peek(machine.pending, source); },
      [&](Value& to, Iterator& source, Value& item) { take_item(to, source, item, machine); });
}

template <bool (*Try)(const MicroOp&, Registers, Machine&)>
const MicroOp* next_by(const MicroOp& op, Registers r, Machine& machine, double latest) {
  if (!try_take_fuel(op, machine) || !Try(op, r, machine))
    return in_general(op, r, machine, latest);
  return jump_back(op, r, machine, latest);
}

bool walks_vector(const Value& iterator) {
  const auto& own = iterator.as<Iterator>();
  const Array* array = own.kind == Iterator::sequence ? own.sources[0].get<Array>() : nullptr;
  return array && array->tensor.ndim() == 1;
}

bool try_add_begin_range(Specializer& s) {
  const Instruction& instruction = s.instruction;
  const auto& operands = instruction.operands;
  const Object* function = s.operand(0).get<Object>();
  const auto is_index = [&](int place) { return is_among(s.require_tag(place), index_tags); };
  if (!function || function->builtin != range_builtin || operands.size() < 2 ||
      operands.size() > 4 || !instruction.program->is_temporary(operands[0]) ||
      !std::all_of(operands.begin() + 1, operands.end(), is_index)) {
    return false;
  }
  for (int i = 0; i < 3; ++i) {
    if (!s.require_uncounted(instruction.result + i)) return false;
  }
  constexpr Handler handlers[] = {begin_range<1>, begin_range<2>, begin_range<3>};
  s.add(handlers[operands.size() - 2]).can_rejoin = false;
  for (const int place : operands) {
    if (instruction.program->is_temporary(place)) s.situation.facts.set(place, {Fact::uncounted});
  }
  for (int i = 0; i < 3; ++i)
    s.situation.facts.set(instruction.result + i, Fact::of_tag(Tag::integer));
  s.situation.latest = -1;
  return s.go_on_at(*instruction.target->target);
}

bool try_add_next(Specializer& s) {
  const Instruction& instruction = s.instruction;
  const Instruction& body = *instruction.target;
  const Tag state = s.require_tag(instruction.operands[0]);
  if (state == Tag::integer) {
    if (!s.require_uncounted(instruction.result)) return false;
    MicroOp& op = s.add(next_in_range);
    op.fact = Fact::of_tag(Tag::integer);
    s.link(op.exits[0], (&instruction)[1]);
    s.situation.facts.set(instruction.result, op.fact);
    return s.link(op.exits[1], body), true;
  }
  if (state != Tag::iterator) return false;
  const auto& iterator = s.operand(0).as<Iterator>();
  const bool unpacks = iterator.kind > Iterator::sequence && body.opcode == Opcode::unpack &&
                       body.operands[0] == instruction.result && body.has_temporaries;
  if (!unpacks) {
    const bool has_numbers = iterator.kind == Iterator::range || walks_vector(s.operand(0));
    return s.branch(s.add(has_numbers ? next_by<try_next_element> : next_by<try_next_item>));
  }
  const bool has_numbers = std::ranges::all_of(iterator.sources, walks_vector);
  MicroOp& op = s.add(has_numbers ? next_by<try_next_elements> : next_by<try_next_items>);
  op.can_rejoin = false;
  for (int i = 0; i < body.number; ++i)
    s.situation.facts.set(body.result + i, {has_numbers ? Fact::uncounted : Fact::unknown});
  return s.link(op.exits[1], (&body)[1]), true;
}

}  // namespace

bool try_add_control(Specializer& s) {
  const Instruction& instruction = s.instruction;
  switch (instruction.opcode) {
    case Opcode::jump: return s.go_on_at(*instruction.target);
    case Opcode::branch:
      return is_among(s.require_tag(instruction.operands[0]), whole_tags) &&
             s.branch_on_truth(s.add(branch));
    case Opcode::begin_range: return try_add_begin_range(s);
    case Opcode::enter_loop:
      s.add(attempt<try_enter_loop>).can_rejoin = false;
      return s.go_on_at(*instruction.target);
    case Opcode::next: return try_add_next(s);
    case Opcode::repeat: {
      MicroOp& op = s.add(repeat);
      op.can_rejoin = false;
      return s.link(op.exits[1], *instruction.target), true;
    }
    default: return false;
  }
}

}  // namespace stridewise::machine
