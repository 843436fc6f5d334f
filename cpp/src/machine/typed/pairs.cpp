// The micro-ops of two operators, of which the second takes the result of the first. Going from one
// micro-op to the next takes longer than most operators do.
#include <algorithm>

#include "machine/typed/specializer.hpp"
#include "machine/values/arithmetic.hpp"

namespace stridewise::machine {
namespace {

using enum Operation;

constexpr Operation integer_operations[] = {add,        subtract,    multiply,   bitwise_and,
                                            bitwise_or, bitwise_xor, left_shift, right_shift};
constexpr Operation real_operations[] = {add, subtract, multiply, divide};

constexpr bool commutes(Operation operation) {
  return operation == add || operation == multiply || is_bitwise(operation);
}

template <Operation First, Operation Second, bool Branches>
const MicroOp* on_integers(const MicroOp& op, Registers r, Machine& machine, double latest) {
  const int64_t x = r[op.in[0]].integer;
  const int64_t y = r[op.in[1]].integer;
  const int64_t z = r[op.in[2]].integer;
  int64_t middle = 0;
  int64_t result = 0;
  if (!try_integers<First>(x, y, middle) || !try_integers<Second>(middle, z, result) ||
      !op.ranges[1].holds(x, y, middle) || !op.ranges[0].holds(middle, z, result)) [[unlikely]] {
    return in_general(op, r, machine, latest);
  }
  return go_on_by<Branches>(result, op, r, machine, latest);
}

/// `Latest` is the number of the input that need not be read, or 2.
template <Operation First, Operation Second, bool IsSwapped, int Latest>
const MicroOp* on_doubles(const MicroOp& op, Registers r, Machine& machine, double latest) {
  const double x = Latest == 0 ? latest : r[op.in[0]].real;
  const double y = Latest == 1 ? latest : r[op.in[1]].real;
  const double z = r[op.in[2]].real;
  double middle = 0;
  double result = 0;
  if (!try_reals<First>(x, y, middle) ||
      !try_reals<Second>(IsSwapped ? z : middle, IsSwapped ? middle : z, result)) [[unlikely]] {
    return in_general(op, r, machine, latest);
  }
  return go_on_with(op, r, machine, result);
}

/// `choose<a, b>()` for two of the operations in a list; null for others.
template <const auto& List, class Choose>
Handler with_operations(Operation a, Operation b, const Choose& choose) {
  constexpr std::size_t count = std::size(List);
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    Handler handler = nullptr;
    ((handler = a == List[I / count] && b == List[I % count]
                    ? choose.template operator()<List[I / count], List[I % count]>()
                    : handler),
     ...);
    return handler;
  }(std::make_index_sequence<count * count>{});
}

Handler handler_for_integers(Operation first, Operation second, bool branches) {
  return with_operations<integer_operations>(first, second, [&]<Operation A, Operation B>() {
    return branches ? on_integers<A, B, is_bitwise(B)> : on_integers<A, B, false>;
  });
}

Handler handler_for_doubles(Operation first, Operation second, bool is_swapped, int latest) {
  return with_operations<real_operations>(first, second, [&]<Operation A, Operation B>() {
    constexpr bool swaps = !commutes(B);
    constexpr Handler handlers[2][3] = {
        {on_doubles<A, B, false, 0>, on_doubles<A, B, false, 1>, on_doubles<A, B, false, 2>},
        {on_doubles<A, B, swaps, 0>, on_doubles<A, B, swaps, 1>, on_doubles<A, B, swaps, 2>}};
    return handlers[is_swapped][latest];
  });
}

}  // namespace

bool try_add_pair(Specializer& s) {
  const Instruction& first = s.instruction;
  const Instruction& second = (&first)[1];
  if (second.opcode != Opcode::binary || std::ranges::count(second.used_up, first.result) != 1 ||
      !s.can_cover(second)) {
    return false;
  }
  const bool is_swapped = second.operands[1] == first.result;
  const int other = second.operands[!is_swapped];
  const NumberRule inner = rule_for(s.operand(0), s.operand(1));
  const NumberRule outer = rule_for(Value(inner.result), s.value(other));
  if (inner.width != outer.width) return false;

  const Instruction* reader = s.reader_of(second, Opcode::branch);
  const bool branches = reader && is_bitwise(second.operation);
  if (!branches) reader = s.reader_of(second, Opcode::move);
  const Instruction& last = reader ? *reader : second;
  const auto is_real = [&](int place) { return is_among(s.value(place).tag, real_tags); };
  Handler handler = nullptr;
  if (inner.width == NumberRule::integers && (!is_swapped || commutes(second.operation))) {
    handler = handler_for_integers(first.operation, second.operation, branches);
  } else if (inner.width == NumberRule::doubles && std::ranges::all_of(first.operands, is_real) &&
             is_real(other)) {
    const auto latest = std::ranges::find(first.operands, s.situation.latest);
    handler = handler_for_doubles(first.operation, second.operation, is_swapped,
                                  static_cast<int>(latest - first.operands.begin()));
  }
  if (!handler) return false;
  s.require_tag(other);
  if (!branches && !s.require_uncounted(last.result)) return false;

  MicroOp& op = s.add(handler, first, last);
  op.in[2] = Registers::offset_of(other);
  op.ranges[0] = range_of(outer.result);
  op.ranges[1] = range_of(inner.result);
  if (branches) return s.branch_on_truth(op);
  return s.go_on(op, Fact::of_tag(outer.result), inner.width == NumberRule::doubles);
}

}  // namespace stridewise::machine
