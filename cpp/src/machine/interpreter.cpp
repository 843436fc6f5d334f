// The loop that runs instructions. It has the few cases that loops over numbers are made of, and
// leaves the rest to `step`. Each case jumps to the next itself, which lets the processor predict
// it.
#include "core/dimension.hpp"
#include "machine/builtins/builtin.hpp"
#include "machine/machine.hpp"
#include "machine/values/arithmetic.hpp"
#include "machine/values/elements.hpp"

namespace stridewise::machine {
namespace {

/// The element that integers name in an array that has one axis for each, or null.
template <class... Indices>
[[gnu::always_inline]] inline char* locate(const Value& object, const Indices&... indices) {
  const Array* array = object.get<Array>();
  if (!array || array->element == Tag::unbound || array->tensor.ndim() != sizeof...(Indices))
    return nullptr;
  const int64_t* length = array->tensor.shape().data();
  const int64_t* stride = array->tensor.strides().data();
  int64_t offset = 0;
  const auto move_along = [&](const Value& index) __attribute__((always_inline)) {
    const int64_t position = wrap_negative(index.integer, *length);
    if (!is_among(index.tag, index_tags) ||
        static_cast<std::uint64_t>(position) >= static_cast<std::uint64_t>(*length++)) {
      return false;
    }
    offset += position * *stride++;
    return true;
  };
  return (move_along(indices) && ...) ? array->data + offset : nullptr;
}

[[gnu::always_inline]] inline bool try_store(const Array& array, const Value& value,
                                             char* element) {
  const DType dtype = array.tensor.dtype();
  if (!array.tensor.is_writable()) return false;
  if (dtype == DType::float64 && is_among(value.tag, real_tags)) {
    return std::memcpy(element, &value.real, sizeof(double)), true;
  }
  const bool fits = value.tag == array.element ||
                    (is_among(value.tag, index_tags) && is_among(array.element, index_tags) &&
                     number_rules.holds(array.element, value.integer));
  if (fits) return store_element(value, dtype, element), true;
  return try_convert(value, dtype, element);
}

/// Gives an operator the form for its present operands. `general` is the first of its three.
[[gnu::always_inline]] inline void note_types(const Instruction& instruction, Opcode general,
                                              const Value& a, const Value& b, bool compares) {
  SeenTypes& seen = instruction.seen;
  if (seen.match(a, b)) return;
  const NumberRule& rule = rule_for(a, b);
  const int result = static_cast<int>(rule.result);
  const int64_t lowest = number_rules.lowest[result];
  seen = {a.tag, b.tag, compares ? rule.truth : rule.result, lowest,
          static_cast<std::uint64_t>(number_rules.highest[result]) -
              static_cast<std::uint64_t>(lowest)};
  const bool has_integers = rule.width == NumberRule::integers && general != Opcode::divide;
  const bool has_doubles =
      rule.width == NumberRule::doubles && is_among(a.tag, real_tags) && is_among(b.tag, real_tags);
  instruction.form =
      static_cast<Opcode>(static_cast<int>(general) + has_integers + 2 * has_doubles);
}

template <Operation Which>
[[gnu::always_inline]] inline bool try_seen_integers(const SeenTypes& seen, const Value& a,
                                                     const Value& b, Value& out) {
  int64_t result = 0;
  if (!seen.match(a, b) || !try_integers<Which>(a.integer, b.integer, result)) [[unlikely]] {
    return false;
  }
  if (seen.span != UINT64_MAX &&
      !(seen.holds(result) && seen.holds(a.integer) && seen.holds(b.integer))) [[unlikely]] {
    return false;
  }
  return out.set_integer(seen.result, result), true;
}

template <Operation Which>
[[gnu::always_inline]] inline bool try_seen_doubles(const SeenTypes& seen, const Value& a,
                                                    const Value& b, Value& out) {
  double result = 0;
  if (!seen.match(a, b) || !try_reals<Which>(a.real, b.real, result)) [[unlikely]] {
    return false;
  }
  return out.set_real(seen.result, result), true;
}

/// Starts a loop over a `range` of integers, in the three registers from `state` on.
bool try_begin_range(const Instruction& instruction, Value* registers) {
  const Object* function = registers[instruction.operands[0]].get<Object>();
  const int count = instruction.operands.size() - 1;
  if (!function || function->builtin != range_builtin || count < 1 || count > 3) return false;
  int64_t bounds[] = {0, 0, 1};
  for (int i = 0; i < count; ++i) {
    const Value& bound = registers[instruction.operands[i + 1]];
    if (!is_among(bound.tag, index_tags) || !is_exact(bound.integer)) return false;
    bounds[count == 1 ? 1 : i] = bound.integer;
  }
  if (bounds[2] == 0) return false;
  if (instruction.program->is_temporary(instruction.operands[0]))
    registers[instruction.operands[0]].reset();
  for (int i = 0; i < 3; ++i)
    registers[instruction.result + i].set_integer(Tag::integer, bounds[i]);
  return true;
}

/// A turn of `for i, x in enumerate(a)` or of `for x, y in zip(a, b)` over vectors, with no tuple.
bool try_unpack_next(Iterator& joined, const Instruction& next, Value* registers) {
  const Instruction& unpack = *next.target;
  const int first = joined.kind == Iterator::enumerate;
  const char* elements[4];
  if (unpack.opcode != Opcode::unpack || unpack.operands[0] != next.result ||
      !unpack.has_temporaries || unpack.number != first + joined.sources.size() ||
      joined.sources.size() > std::ssize(elements)) {
    return false;
  }
  for (int i = 0; i < joined.sources.size(); ++i) {
    const auto& source = joined.sources[i].as<Iterator>();
    if (source.kind != Iterator::sequence) return false;
    elements[i] = locate(source.sources[0], Value(Tag::integer, source.position));
    if (!elements[i]) return false;
  }
  if (first) registers[unpack.result].set_integer(Tag::integer, joined.position);
  ++joined.position;
  for (int i = 0; i < joined.sources.size(); ++i) {
    auto& source = joined.sources[i].as<Iterator>();
    ++source.position;
    load_element(registers[unpack.result + first + i], source.sources[0].as<Array>().element,
                 elements[i]);
  }
  return true;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are labels
void Machine::run() {
#define STRIDEWISE_LABEL(name) &&do_##name,
#define STRIDEWISE_LABELS(name) &&do_##name, &&do_##name##_integers, &&do_##name##_doubles,
  static constexpr void* labels[] = {STRIDEWISE_FORMS(STRIDEWISE_LABEL, STRIDEWISE_LABELS)};
  const Instruction* now = nullptr;
  char* base = nullptr;
  const auto at = [&](int offset) __attribute__((always_inline)) -> Value& {
    return *reinterpret_cast<Value*>(base + offset);
  };
#define STRIDEWISE_GO_TO(instruction) goto* labels[static_cast<int>((now = (instruction))->form)]

start:
  // While work is pending under a strict mode, or memory is about to change, nothing is plain.
  while (Held::wants_pause ||
         (!pending.is_empty() && (pending.is_strict() || pending.has_stores()))) {
    if (!step_alone()) return;
  }
  base = reinterpret_cast<char*>(registers_of(top()));
  STRIDEWISE_GO_TO(top().current);

do_set_attribute:
do_binary:
do_matmul:
do_identical:
do_contains:
do_make_tuple:
do_make_list:
do_unpack:
do_call:
do_iterate:
do_give_back:
do_need_frame:
do_expression:
do_statement:
do_leave:
general:
  top().current = now;
  if (!step_alone()) return;
  goto start;

on_vectors:
  {
    pending.instruction = now;
    Value result = try_short_arithmetic(pending, *now, at(now->a), at(now->b));
    if (!result) goto general;
    has_computed = true;
    if (pending.has_reports() || !pending.is_empty()) {
      top().current = now;
      complete(*now, std::move(result));
      goto start;
    }
    if (now->uses_up_object) at(now->a).reset();
    if (now->uses_up_second) at(now->b).reset();
    at(now->out) = std::move(result);
    count_array_operation();
  }
  STRIDEWISE_GO_TO(now + 1);

do_set_item:
  {
    // The store that ends `a[key] += b` has nothing left to do.
    const Array* value = at(now->a).get<Array>();
    if (!now->has(Instruction::in_place) || !value || !value->is_plain_view || value->host.handle)
      goto general;
    release_operands(*now, top());
  }
  STRIDEWISE_GO_TO(now + 1);

do_move:
  if (at(now->out).tag == Tag::object) goto general;
  if (now->has_temporaries) {
    at(now->out) = std::move(at(now->a));
  } else {
    at(now->out) = at(now->a);
  }
  STRIDEWISE_GO_TO(now + 1);

do_discard:
  if (at(now->a).tag == Tag::object) goto general;
  if (now->has_temporaries) at(now->a).reset();
  STRIDEWISE_GO_TO(now + 1);

do_check:
  if (!at(now->a)) goto general;
  STRIDEWISE_GO_TO(now + 1);

do_load_outer:
  {
    const Activation& activation = top();
    const Value* known = outers_.find(
        now->number < 0 ? activation.globals : activation.cells[now->number], *now->name);
    if (!known) goto general;
    at(now->out) = *known;
    STRIDEWISE_GO_TO(now + 1);
  }

do_store_outer:
  {
    const Activation& activation = top();
    Value* const known = outers_.find_written(
        now->number < 0 ? activation.globals : activation.cells[now->number], *now->name);
    if (!known || known->tag == Tag::object) goto general;
    *known = at(now->a);
    if (now->has_temporaries) at(now->a).reset();
    STRIDEWISE_GO_TO(now + 1);
  }

do_attribute:
  if (const Array* array = at(now->a).get<Array>(); array && now->reads_length) {
    const int64_t axis = wrap_negative(at(now[1].b).integer, array->tensor.ndim());
    if (array->group || axis < 0 || axis >= array->tensor.ndim()) goto general;
    const int64_t length = array->tensor.shape()[axis];
    if (now->has_temporaries) at(now->a).reset();
    at(now[1].out).set_integer(Tag::integer, length);
    STRIDEWISE_GO_TO(now + 2);
  } else {
    const Object* object = at(now->a).get<Object>();
    const Value* known = object ? outers_.find(object->scope(), *now->name) : nullptr;
    if (!known) goto general;
    if (now->has_temporaries) at(now->a).reset();
    at(now->out) = *known;
    STRIDEWISE_GO_TO(now + 1);
  }

do_unary:
  if (now->operation != Operation::negative || !is_among(at(now->a).tag, real_tags)) goto general;
  at(now->out).set_real(at(now->a).tag, -at(now->a).real);
  STRIDEWISE_GO_TO(now + 1);

do_negate:
  if (!is_among(at(now->a).tag, whole_tags)) goto general;
  at(now->out).set_integer(Tag::boolean, at(now->a).integer == 0);
  STRIDEWISE_GO_TO(now + 1);

do_make_slice:
  {
    const auto bound = [](const Value& given, int64_t& value) __attribute__((always_inline)) {
      value = given.tag == Tag::none ? Value::open : given.integer;
      return given.tag == Tag::none || (is_among(given.tag, index_tags) && value != Value::open);
    };
    int64_t start = 0;
    int64_t stop = 0;
    if (at(now->c).tag != Tag::none || !bound(at(now->a), start) || !bound(at(now->b), stop))
      goto general;
    at(now->out).set_integer(Tag::slice, start);
    at(now->out).stop = stop;
    at(now->out).step = 0;
    STRIDEWISE_GO_TO(now + 1);
  }

do_get_item:
  {
    Array* const array = at(now->a).get<Array>();
    const int count = now->operands.size() - 1;
    if (!array || array->group || count > 4) goto general;
    const Value* const key[] = {&at(now->b), &at(now->c), &at(now->d), &at(now->e)};
    Value view = try_view_of(*array, {key, key + count});
    if (!view) goto general;
    view.as<Array>().is_plain_view = now->has(Instruction::keeps);
    if (now->uses_up_object) at(now->a).reset();
    at(now->out) = std::move(view);
    count_array_operation();
  }
  STRIDEWISE_GO_TO(now + 1);

do_jump:
  STRIDEWISE_GO_TO(now->target);

do_branch:
  if (!is_among(at(now->a).tag, whole_tags)) goto general;
  if ((at(now->a).integer != 0) == now->number) STRIDEWISE_GO_TO(now->target);
  STRIDEWISE_GO_TO(now + 1);

do_begin_range:
  if (try_begin_range(*now, &at(0))) STRIDEWISE_GO_TO(now->target);
  STRIDEWISE_GO_TO(now + 1);

do_enter_loop:
  if (now->backoff.is_skipping()) goto general;
  STRIDEWISE_GO_TO(now->target);

do_next:
  {
    Value* const state = &at(now->a);
    fuel_ -= now->weight;
    if (fuel_ < 0) goto general;
    if (state[0].tag != Tag::integer) {
      Iterator* const iterator = state->get<Iterator>();
      if (iterator && iterator->kind > Iterator::sequence &&
          try_unpack_next(*iterator, *now, &at(0)))
        STRIDEWISE_GO_TO(now->target + 1);
      if (!iterator || iterator->kind != Iterator::sequence) goto general;
      const char* element = locate(iterator->sources[0], Value(Tag::integer, iterator->position));
      if (!element) goto general;
      ++iterator->position;
      load_element(at(now->out), iterator->sources[0].as<Array>().element, element);
      STRIDEWISE_GO_TO(now->target);
    }
    const int64_t position = state[0].integer;
    if (state[2].integer > 0 ? position >= state[1].integer : position <= state[1].integer)
      STRIDEWISE_GO_TO(now + 1);
    state[0].integer += state[2].integer;
    at(now->out).set_integer(Tag::integer, position);
    STRIDEWISE_GO_TO(now->target);
  }

do_repeat:
  fuel_ -= now->weight;
  if (fuel_ < 0) goto general;
  STRIDEWISE_GO_TO(now->target);

  // clang-format off
#define STRIDEWISE_ARITHMETIC_CASES(name)                                                         \
  do_##name:                                                                                      \
    note_types(*now, Opcode::name, at(now->a), at(now->b), false);                                \
    if (!try_arithmetic<Operation::name>(at(now->a), at(now->b), at(now->out))) goto on_vectors;  \
    STRIDEWISE_GO_TO(now + 1);                                                                    \
  do_##name##_integers:                                                                           \
    if (!try_seen_integers<Operation::name>(now->seen, at(now->a), at(now->b), at(now->out))) {   \
      goto do_##name;                                                                             \
    }                                                                                             \
    STRIDEWISE_GO_TO(now + 1);                                                                    \
  do_##name##_doubles:                                                                            \
    if (!try_seen_doubles<Operation::name>(now->seen, at(now->a), at(now->b), at(now->out))) {    \
      goto do_##name;                                                                             \
    }                                                                                             \
    STRIDEWISE_GO_TO(now + 1);
  STRIDEWISE_ARITHMETIC(STRIDEWISE_ARITHMETIC_CASES)

#define STRIDEWISE_GO_BY(truth)                                                                   \
  if (!now->branches) {                                                                           \
    at(now->out).set_integer(now->seen.result, truth);                                            \
    STRIDEWISE_GO_TO(now + 1);                                                                    \
  }                                                                                               \
  if ((truth) == now[1].number) STRIDEWISE_GO_TO(now[1].target);                                  \
  STRIDEWISE_GO_TO(now + 2)
#define STRIDEWISE_COMPARISON_CASES(name)                                                         \
  do_##name: {                                                                                    \
    bool holds = false;                                                                           \
    note_types(*now, Opcode::name, at(now->a), at(now->b), true);                                 \
    if (!try_comparison<Operation::name>(at(now->a), at(now->b), holds)) goto general;            \
    STRIDEWISE_GO_BY(holds);                                                                      \
  }                                                                                               \
  do_##name##_integers:                                                                           \
    if (!now->seen.match(at(now->a), at(now->b))) goto do_##name;                                 \
    STRIDEWISE_GO_BY(holds_between<Operation::name>(at(now->a).integer, at(now->b).integer));     \
  do_##name##_doubles:                                                                            \
    if (!now->seen.match(at(now->a), at(now->b))) goto do_##name;                                 \
    STRIDEWISE_GO_BY(holds_between<Operation::name>(at(now->a).real, at(now->b).real));
  STRIDEWISE_COMPARISONS(STRIDEWISE_COMPARISON_CASES)
  // clang-format on

// The element is read before the array is let go of, and that before the result may replace it.
#define STRIDEWISE_GET_CASE(label, ...)                                                \
  label:                                                                               \
  {                                                                                    \
    const char* element = locate(at(now->a), __VA_ARGS__);                             \
    if (!element) goto do_get_item;                                                    \
    const Array& array = at(now->a).as<Array>();                                       \
    if (now->uses_up_object || now->out == now->a) {                                   \
      const Value kept = std::move(at(now->a));                                        \
      load_element(at(now->out), array.element, element);                              \
    } else if (array.tensor.dtype() == DType::float64 && !at(now->out).is_counted()) { \
      at(now->out).tag = array.element;                                                \
      std::memcpy(&at(now->out).real, element, sizeof(double));                        \
    } else {                                                                           \
      load_element(at(now->out), array.element, element);                              \
    }                                                                                  \
    STRIDEWISE_GO_TO(now + 1);                                                         \
  }
  STRIDEWISE_GET_CASE(do_get_1, at(now->b))
  STRIDEWISE_GET_CASE(do_get_2, at(now->b), at(now->c))
  STRIDEWISE_GET_CASE(do_get_3, at(now->b), at(now->c), at(now->d))

#define STRIDEWISE_SET_CASE(label, ...)                                                        \
  label:                                                                                       \
  {                                                                                            \
    char* element = pending.is_empty() ? locate(at(now->b), __VA_ARGS__) : nullptr;            \
    if (!element || !try_store(at(now->b).as<Array>(), at(now->a), element)) goto do_set_item; \
    if (now->uses_up_object) at(now->b).reset();                                               \
    STRIDEWISE_GO_TO(now + 1);                                                                 \
  }
  STRIDEWISE_SET_CASE(do_set_1, at(now->c))
  STRIDEWISE_SET_CASE(do_set_2, at(now->c), at(now->d))
  STRIDEWISE_SET_CASE(do_set_3, at(now->c), at(now->d), at(now->e))

do_call_1:
  {
    const Object* function = at(now->a).get<Object>();
    if (!function || !function->builtin) goto general;
    pending.instruction = now;
    const Array* array = at(now->b).get<Array>();
    const Value* second = now->form == Opcode::call_2 ? &at(now->c) : nullptr;
    Value result = array && !array->group && function->builtin == len_builtin && !second
                       ? Value(Tag::integer, array->tensor.shape()[0])
                       : try_call_on_numbers(pending, *function, at(now->b), second);
    if (!result) goto general;
    if (now->uses_up_object) at(now->a).reset();
    if (now->uses_up_second) at(now->b).reset();
    at(now->out) = std::move(result);
  }
  STRIDEWISE_GO_TO(now + 1);

do_call_2:
  {
    const Object* function = at(now->a).get<Object>();
    const bool is_max = function && function->builtin == max_builtin;
    if (!is_max && !(function && function->builtin == min_builtin)) goto do_call_1;
    bool takes_second = false;
    if (!try_comparison<Operation::less>(at(is_max ? now->b : now->c), at(is_max ? now->c : now->b),
                                         takes_second))
      goto general;
    const Value& chosen = at(takes_second ? now->c : now->b);
    if (now->uses_up_object) at(now->a).reset();
    at(now->out).set_integer(chosen.tag, chosen.integer);
    STRIDEWISE_GO_TO(now + 1);
  }
}
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace stridewise::machine
