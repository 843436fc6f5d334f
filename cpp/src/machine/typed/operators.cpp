// The micro-ops of operators on numbers and on short vectors.
#include "machine/arrays/operations.hpp"
#include "machine/typed/specializer.hpp"
#include "machine/values/arithmetic.hpp"

namespace stridewise::machine {
namespace {

/// Where an operation on doubles finds an operand.
enum class Source : std::uint8_t { real, integer, latest };

template <Source From>
[[gnu::always_inline]] inline double read(const Value& value, double latest) {
  if constexpr (From == Source::integer) return static_cast<double>(value.integer);
  return From == Source::real ? value.real : latest;
}

template <Operation Which>
constexpr bool compares = is_comparison(Which);

template <Operation Which, bool IsNarrow, bool Branches>
const MicroOp* on_integers(const MicroOp& op, Registers r, Machine& machine, double latest) {
  const int64_t x = r[op.in[0]].integer;
  const int64_t y = r[op.in[1]].integer;
  int64_t result = 0;
  if constexpr (compares<Which>) {
    result = holds_between<Which>(x, y);
  } else if (!try_integers<Which>(x, y, result) || (IsNarrow && !op.ranges[0].holds(x, y, result)))
      [[unlikely]] {
    return in_general(op, r, machine, latest);
  }
  return go_on_by<Branches>(result, op, r, machine, latest);
}

template <Operation Which, Source Left, Source Right, bool Branches>
const MicroOp* on_doubles(const MicroOp& op, Registers r, Machine& machine, double latest) {
  const Value& a = r[op.in[0]];
  const Value& b = r[op.in[1]];
  const double x = read<Left>(a, latest);
  const double y = read<Right>(b, latest);
  if constexpr (compares<Which>) {
    if ((Left != Source::integer || is_exact(a.integer)) &&
        (Right != Source::integer || is_exact(b.integer))) [[likely]] {
      return go_on_by<Branches>(holds_between<Which>(x, y), op, r, machine, latest);
    }
  } else if (double result = 0; try_reals<Which>(x, y, result)) [[likely]] {
    return go_on_with(op, r, machine, result);
  }
  return in_general(op, r, machine, latest);
}

/// For single precision, and the quotient of integers.
template <Operation Which>
bool try_on_reals(const MicroOp& op, Registers r, Machine&) {
  if constexpr (compares<Which>) {
    bool holds = false;
    return try_comparison<Which>(r[op.in[0]], r[op.in[1]], holds) &&
           (put_integer(op, r, holds), true);
  } else {
    return try_arithmetic<Which>(r[op.in[0]], r[op.in[1]], r[op.out]);
  }
}

[[gnu::noinline]] bool try_on_any_numbers(const MicroOp& op, Registers r, Machine&) {
  if (!is_number(r[op.in[0]].tag) || !is_number(r[op.in[1]].tag)) return false;
  Value result = operate(op.instruction->operation, r[op.in[0]], r[op.in[1]]);
  return result && (r[op.out] = std::move(result), true);
}

const MicroOp* on_vectors(const MicroOp& op, Registers r, Machine& machine, double latest) {
  machine.pending.instruction = op.instruction;
  if (Value result =
          try_short_arithmetic(machine.pending, *op.instruction, r[op.in[0]], r[op.in[1]])) {
    return conclude(op, r, machine, result);
  }
  return in_general(op, r, machine, latest);
}

template <Operation Which, bool Branches>
Handler handler_for_doubles(Source left, Source right) {
  using enum Source;
  constexpr Handler handlers[3][3] = {
      {on_doubles<Which, real, real, Branches>, on_doubles<Which, real, integer, Branches>,
       on_doubles<Which, real, latest, Branches>},
      {on_doubles<Which, integer, real, Branches>, on_doubles<Which, integer, integer, Branches>,
       on_doubles<Which, integer, latest, Branches>},
      {on_doubles<Which, latest, real, Branches>, on_doubles<Which, latest, integer, Branches>,
       on_doubles<Which, latest, latest, Branches>}};
  return handlers[static_cast<int>(left)][static_cast<int>(right)];
}

/// How an operator meets two real numbers.
struct Form {
  NumberRule::Width width;  ///< `singles` also where there is no better one.
  bool is_narrow;
  bool branches;
  Source sources[2];
};

template <Operation Which>
Handler handler_for(const Form& form) {
  if (form.width == NumberRule::integers) {
    if (form.is_narrow && !compares<Which>) {
      return form.branches ? on_integers<Which, !compares<Which>, true>
                           : on_integers<Which, !compares<Which>, false>;
    }
    return form.branches ? on_integers<Which, false, true> : on_integers<Which, false, false>;
  }
  if (is_bitwise(Which) || form.width == NumberRule::singles) return attempt<try_on_reals<Which>>;
  if constexpr (is_bitwise(Which)) {
    return nullptr;
  } else {
    const auto [left, right] = form.sources;
    return form.branches ? handler_for_doubles<Which, compares<Which>>(left, right)
                         : handler_for_doubles<Which, false>(left, right);
  }
}

Handler handler_for(Operation operation, const Form& form) {
  switch (operation) {
#define STRIDEWISE_CASE(name) \
  case Operation::name: return handler_for<Operation::name>(form);
    STRIDEWISE_MACHINE_ARITHMETIC(STRIDEWISE_CASE)
    STRIDEWISE_COMPARISONS(STRIDEWISE_CASE)
#undef STRIDEWISE_CASE
    default: return attempt<try_on_any_numbers>;
  }
}

Source source_of(const Specializer& s, int place) {
  if (!is_among(s.value(place).tag, real_tags)) return Source::integer;
  return place == s.situation.latest ? Source::latest : Source::real;
}

bool try_add_on_numbers(Specializer& s) {
  const Instruction& instruction = s.instruction;
  const NumberRule rule = rule_for(s.operand(0), s.operand(1));
  const bool is_comparison = machine::is_comparison(instruction.operation);
  const bool is_quotient =
      rule.width == NumberRule::integers && instruction.operation == Operation::divide;
  const Tag tag = is_comparison ? rule.truth : is_quotient ? rule.quotient : rule.result;
  const MicroOp::Range range = range_of(rule.result);
  Form form{is_quotient ? NumberRule::singles : rule.width,
            range.span != UINT64_MAX,
            false,
            {source_of(s, instruction.operands[0]), source_of(s, instruction.operands[1])}};

  const Instruction* reader = s.reader_of(instruction, Opcode::branch);
  form.branches = reader && (form.width == NumberRule::integers ||
                             (form.width == NumberRule::doubles && is_comparison));
  if (!form.branches) reader = s.reader_of(instruction, Opcode::move);
  const Instruction& last = reader ? *reader : instruction;
  if (!form.branches && !s.require_uncounted(last.result)) return false;
  if (rule.width == NumberRule::none)
    return s.go_on(s.add(attempt<try_on_any_numbers>, instruction, last), {Fact::uncounted});

  MicroOp& op = s.add(handler_for(instruction.operation, form), instruction, last);
  op.ranges[0] = range;
  if (form.branches) return s.branch_on_truth(op);
  return s.go_on(op, Fact::of_tag(tag), form.width == NumberRule::doubles && !is_comparison);
}

const MicroOp* negative_real(const MicroOp& op, Registers r, Machine& machine, double) {
  return go_on_with(op, r, machine, -r[op.in[0]].real);
}

bool try_not(const MicroOp& op, Registers r, Machine&) {
  return put_integer(op, r, r[op.in[0]].integer == 0), true;
}

[[gnu::noinline]] bool try_on_any_number(const MicroOp& op, Registers r, Machine&) {
  Value result = operate(op.instruction->operation, r[op.in[0]]);
  return result && (r[op.out] = std::move(result), true);
}

}  // namespace

MicroOp::Range range_of(Tag tag) {
  const int64_t lowest = number_rules.lowest[static_cast<int>(tag)];
  return {lowest, static_cast<std::uint64_t>(number_rules.highest[static_cast<int>(tag)]) -
                      static_cast<std::uint64_t>(lowest)};
}

bool try_add_operator(Specializer& s) {
  const Tag left = s.require_tag(s.instruction.operands[0]);
  const Tag right = s.require_tag(s.instruction.operands[1]);
  if (is_number(left) && is_number(right)) return try_add_pair(s) || try_add_on_numbers(s);
  if (s.is_deferring() || (left != Tag::array && right != Tag::array)) return false;
  s.situation.latest = -1;
  return s.go_on(s.add(on_vectors), Fact::of_tag(Tag::array));
}

bool try_add_unary(Specializer& s) {
  const Instruction& instruction = s.instruction;
  const Tag tag = s.require_tag(instruction.operands[0]);
  if (!is_number(tag) || !s.require_uncounted(instruction.result)) return false;
  if (instruction.opcode == Opcode::negate)
    return is_among(tag, whole_tags) &&
           s.go_on(s.add(attempt<try_not>), Fact::of_tag(Tag::boolean));
  if (instruction.operation == Operation::negative && is_among(tag, real_tags))
    return s.go_on(s.add(negative_real), Fact::of_tag(tag), true);
  return s.go_on(s.add(attempt<try_on_any_number>), {Fact::uncounted});
}

}  // namespace stridewise::machine
