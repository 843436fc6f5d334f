#include "regions/draws.hpp"

#include <numpy/random/bitgen.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <string_view>

#include "machine/values/arithmetic.hpp"

namespace stridewise::python::regions {
namespace {

/// What a method draws, if it is given numbers or nothing.
enum class Law : std::uint8_t { unit_interval, interval, masked_integer, scaled_integer, other };

constexpr std::pair<const char*, Law> methods[] = {{"random", Law::unit_interval},
                                                   {"random_sample", Law::unit_interval},
                                                   {"rand", Law::unit_interval},
                                                   {"uniform", Law::interval},
                                                   {"randint", Law::masked_integer},
                                                   {"integers", Law::scaled_integer},
                                                   {"randn", Law::other},
                                                   {"normal", Law::other},
                                                   {"standard_normal", Law::other},
                                                   {"exponential", Law::other}};
constexpr std::string_view generator_types[] = {"numpy.random.mtrand.RandomState",
                                                "numpy.random._generator.Generator"};
/// Comparing our numbers with a method's takes about as long as so many of its calls.
constexpr int calls_before_comparing = 256;

struct Draw {
  PyObject* function;
  Law law;
  int calls = 0;
  bool agrees = false;
};

/// The types are known by name, since importing them takes longer than a program's start may.
Draw* find_draw(PyTypeObject* type, PyObject* function) {
  static auto& known = *new std::vector<std::pair<PyTypeObject*, std::vector<Draw>>>;
  auto own = std::ranges::find(known, type, [](const auto& each) { return each.first; });
  if (own == known.end()) {
    if (std::ranges::count(generator_types, type->tp_name) == 0) return nullptr;
    own = known.insert(own, {type, {}});
    Py_INCREF(type);
    for (const auto& [name, law] : methods)
      own->second.push_back({PyDict_GetItemString(type->tp_dict, name), law});
  }
  const auto draw = std::ranges::find(own->second, function, &Draw::function);
  return draw == own->second.end() ? nullptr : &*draw;
}

Draw* find_draw(const Value& callable) {
  const auto* method = callable.get<machine::Method>();
  PyObject* const generator = method && !method->builtin ? object_of(method->self) : nullptr;
  return generator ? find_draw(Py_TYPE(generator), object_of(method->function)) : nullptr;
}

bool is_pythons_draw(const Value& callable) {
  PyObject* const function = object_of(callable);
  PyObject* const self =
      function && PyCFunction_Check(function) ? PyCFunction_GET_SELF(function) : nullptr;
  PyTypeObject* const base = self ? Py_TYPE(self)->tp_base : nullptr;
  return base && base->tp_name == std::string_view("_random.Random") &&
         reinterpret_cast<PyCFunctionObject*>(function)->m_ml->ml_name ==
             std::string_view("random");
}

bool is_real(const Value& value) {
  return value.is_index() || machine::is_among(value.tag, machine::real_tags);
}

bool is_number_or_shape(const Value& value) {
  const auto* tuple = value.get<machine::Tuple>();
  return tuple ? std::ranges::all_of(tuple->items, &Value::is_index) : is_real(value);
}

/// A draw lets other threads run, which would not see the variables that the machine holds.
bool is_only_thread() {
  return !PyThreadState_Next(PyInterpreterState_ThreadHead(PyInterpreterState_Get()));
}

Reference bit_generator_of(PyObject* generator) {
  static PyObject* const name = PyUnicode_InternFromString("_bit_generator");
  return Reference::steal(PyObject_GetAttr(generator, name));
}

/// Null unless it is one of NumPy's own, whose attributes run no code.
bitgen_t* bits_of(PyObject* generator) {
  static PyObject* const name = PyUnicode_InternFromString("capsule");
  const Reference source = bit_generator_of(generator);
  if (!std::string_view(Py_TYPE(source.get())->tp_name).starts_with("numpy.random."))
    return nullptr;
  const Reference capsule = Reference::steal(PyObject_GetAttr(source.get(), name));
  return static_cast<bitgen_t*>(PyCapsule_GetPointer(capsule.get(), "BitGenerator"));
}

/// One of `count` integers from 0 on: by rejection under a mask, or by Lemire's multiplication.
std::uint32_t draw_integer(bitgen_t& bits, std::uint32_t count, Law law) {
  if (count == 1) return 0;
  for (;;) {
    const std::uint32_t word = bits.next_uint32(bits.state);
    if (law == Law::masked_integer) {
      const std::uint32_t masked = word & (UINT32_MAX >> std::countl_zero(count - 1));
      if (masked < count) return masked;
    } else if (const std::uint64_t product = std::uint64_t{word} * count;
               static_cast<std::uint32_t>(product) >= -count % count) {
      return static_cast<std::uint32_t>(product >> 32);
    }
  }
}

Value draw_by(Law law, bitgen_t& bits, Arguments bounds) {
  if (law == Law::masked_integer || law == Law::scaled_integer) {
    const auto is_small = [](const Value* bound) {
      return bound->is_index() && bound->integer >= -INT32_MAX && bound->integer <= INT32_MAX;
    };
    if (bounds.empty() || bounds.size() > 2 || !std::ranges::all_of(bounds, is_small)) return {};
    const std::int64_t low = bounds.size() == 2 ? bounds[0]->integer : 0;
    const std::int64_t count = bounds.back()->integer - low;
    if (count < 1) return {};
    return Value(law == Law::masked_integer ? Tag::integer
                                            : machine::scalar_tag(Family::numpy, DType::int64),
                 low + draw_integer(bits, static_cast<std::uint32_t>(count), law));
  }
  if (bounds.empty()) return Value::of_real(Tag::real, bits.next_double(bits.state));
  if (law != Law::interval || bounds.size() != 2 || !is_real(*bounds[0]) || !is_real(*bounds[1]))
    return {};
  const double low = machine::as_double(*bounds[0]);
  const double width = machine::as_double(*bounds[1]) - low;
  if (!std::isfinite(width) || width <= 0) return {};
  return Value::of_real(Tag::real, low + width * bits.next_double(bits.state));
}

/// Whether this NumPy's method gives our numbers, on two new generators in the same state.
bool is_agreed(const Draw& draw, PyObject* generator) {
  const Reference source = bit_generator_of(generator);
  const auto make_twin = [&] {
    const Reference seeded = Reference::steal(
        PyObject_CallFunction(reinterpret_cast<PyObject*>(Py_TYPE(source.get())), "i", 0));
    return call(reinterpret_cast<PyObject*>(Py_TYPE(generator)), seeded.get());
  };
  const Reference ours = make_twin();
  const Reference theirs = make_twin();
  for (std::int64_t high = -2; high < INT32_MAX; high += high / 2 + 3) {
    const Value ends[] = {Value(Tag::integer, std::int64_t{-3}), Value(Tag::integer, high)};
    const Value* const bounds[] = {ends, ends + 1};
    const bool has_bounds = draw.law != Law::unit_interval;
    const Reference wanted =
        has_bounds ? call(draw.function, theirs.get(), box(ends[0]).get(), box(ends[1]).get())
                   : call(draw.function, theirs.get());
    const Value got = draw_by(draw.law, *bits_of(ours.get()), {bounds, has_bounds ? 2U : 0U});
    if (!machine::is_identical(got, unbox(wanted.get()))) return false;
  }
  return true;
}

}  // namespace

bool is_plain_draw(const Instruction& instruction, Arguments operands) {
  return instruction.opcode == Opcode::call &&
         (find_draw(*operands[0]) || is_pythons_draw(*operands[0])) &&
         std::ranges::all_of(operands.subspan(1),
                             [](const Value* each) { return is_number_or_shape(*each); }) &&
         is_only_thread();
}

Value draw_number(const Instruction& instruction, Arguments operands) {
  Draw* const draw = instruction.opcode == Opcode::call ? find_draw(*operands[0]) : nullptr;
  if (!draw || draw->law == Law::other || !instruction.keywords.empty()) return {};
  if (draw->calls < calls_before_comparing) return ++draw->calls, Value();
  PyObject* const generator = object_of(operands[0]->as<machine::Method>().self);
  bitgen_t* const bits = bits_of(generator);
  if (bits && draw->calls == calls_before_comparing) {
    ++draw->calls;
    draw->agrees = is_agreed(*draw, generator);
  }
  return bits && draw->agrees ? draw_by(draw->law, *bits, operands.subspan(1)) : Value();
}

}  // namespace stridewise::python::regions
