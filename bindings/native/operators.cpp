#include "native/foreign.hpp"
#include "native/numpy_operands.hpp"
#include "native/scalar_calls.hpp"
#include "native/scalar_operators.hpp"
#include "native/slots.hpp"
#include "native/temporaries.hpp"
#include "native/ufunc.hpp"
#include "stridewise/creation.hpp"

namespace stridewise::python {
namespace {

bool is_native(PyObject* object) {
  if (has_own_class(object) || is_plain_number(object)) return true;
  if (numpy_element_in(object) || is_readable_numpy_array(object)) return true;
  return is_array(object) ? !overrides_ufuncs(object)
                          : PyObject_TypeCheck(object, registry.symbolic_number);
}

Reference hand_over(Operation operation, PyObject* left, PyObject* right, PyObject* out) {
  const Reference operands = Reference::steal(PyTuple_Pack(right ? 2 : 1, left, right));
  return result_in(call(registry.hand_over_operator,
                        Reference::steal(PyUnicode_FromString(name(operation))).get(),
                        operands.get(), out ? out : Py_None));
}

/// The result, if an operand takes the operation over. For a unary one, `right` is null.
Reference offer_operation(Operation operation, PyObject* left, PyObject* right, PyObject* out) {
  if (is_plain(left, {0, true}) && (!right || is_plain(right, {0, true}))) return {};
  return hand_over(operation, left, right, out);
}

/// A scalar leaves to Python what a Python number would: `[0] * n`, and `x == anything`.
PyObject* with_foreign(Operation operation, PyObject* left, PyObject* right, PyObject* out) {
  if (PyObject* result = offer_operation(operation, left, right, out).release()) return result;
  const bool is_reflected = !is_array(left);
  PyObject* const self = is_reflected ? right : left;
  PyObject* const other = is_reflected ? left : right;
  if (operation == Operation::multiply && is_scalar(self) &&
      (PyList_Check(other) || PyTuple_Check(other))) {
    Py_RETURN_NOTIMPLEMENTED;
  }
  // An array, NotImplemented for a type that wants to go first, or None for what is no number.
  const Reference converted = call(registry.convert_operand, other);
  if (is_array(converted.get())) {
    PyObject* const inputs[] = {is_reflected ? converted.get() : self,
                                is_reflected ? self : converted.get()};
    return call_ufunc(operation, inputs, {.outs = {out}}).release();
  }
  // Python would make a new array, and leave this one as it was.
  if (out && is_plain(other, {0, true})) {
    if (PyObject* result = hand_over(operation, left, right, out).release()) return result;
  }
  const bool is_equality = operation == Operation::equal || operation == Operation::not_equal;
  if (converted.get() != Py_None || !is_equality || is_scalar(self)) Py_RETURN_NOTIMPLEMENTED;
  Tensor answer = full(Shape(tensor_of(self).shape()), operation == Operation::not_equal);
  return (answer.ndim() == 0 ? wrap_scalar(answer) : wrap(std::move(answer))).release();
}

/// `caller` is the slot's return address, if the result may take the place of a temporary.
PyObject* combine(Operation operation, PyObject* left, PyObject* right, PyObject* out = nullptr,
                  const void* caller = nullptr) {
  return guarded([&] {
    if (!out && !is_exact_array(left) && !is_exact_array(right)) {
      if (PyObject* result = try_on_scalars(operation, left, right).release()) return result;
    }
    if (!is_native(left) || !is_native(right)) return with_foreign(operation, left, right, out);
    PyObject* const inputs[] = {left, right};
    const unsigned temporaries = caller ? find_temporaries(inputs, caller) : 0;
    return call_ufunc(operation, inputs, {.outs = {out}, .temporaries = temporaries}).release();
  });
}

template <Operation Which>
PyObject* unary(PyObject* self) {
  return guarded([&] {
    Reference taken = has_own_class(self) ? try_on_scalars(Which, self)
                                          : offer_operation(Which, self, nullptr, nullptr);
    return (taken.get() ? std::move(taken) : call_ufunc(Which, {&self, 1})).release();
  });
}

template <Operation Which>
PyObject* operate(PyObject* left, PyObject* right, PyObject* out = nullptr,
                  const void* caller = nullptr) {
  return guarded([&] {
    PyObject* const scalar = out ? nullptr : try_plain_operator<Which>(left, right);
    return scalar ? scalar : combine(Which, left, right, out, caller);
  });
}

template <Operation Which>
PyObject* binary(PyObject* left, PyObject* right) {
  return operate<Which>(left, right, nullptr, __builtin_return_address(0));
}

/// On a scalar, `+=` makes a new one.
template <Operation Which>
PyObject* in_place(PyObject* self, PyObject* other) {
  return operate<Which>(self, other, is_scalar(self) ? nullptr : self);
}

PyObject* raise_to_power(PyObject* base, PyObject* exponent, PyObject* modulus) {
  if (modulus != Py_None) Py_RETURN_NOTIMPLEMENTED;
  return combine(Operation::power, base, exponent, nullptr, __builtin_return_address(0));
}

PyObject* raise_in_place(PyObject* self, PyObject* exponent, PyObject* modulus) {
  if (modulus != Py_None) Py_RETURN_NOTIMPLEMENTED;
  return in_place<Operation::power>(self, exponent);
}

PyObject* compare(PyObject* self, PyObject* other, int relation) {
  using enum Operation;
  switch (relation) {
    case Py_LT: return operate<less>(self, other);
    case Py_LE: return operate<less_equal>(self, other);
    case Py_EQ: return operate<equal>(self, other);
    case Py_NE: return operate<not_equal>(self, other);
    case Py_GT: return operate<greater>(self, other);
    default: return operate<greater_equal>(self, other);
  }
}

template <Operation Which>
void add_pair(Slots& slots, int plain_slot, int in_place_slot) {
  slots.push_back(slot(plain_slot, binary<Which>));
  slots.push_back(slot(in_place_slot, in_place<Which>));
}

}  // namespace

void add_operator_slots(Slots& slots) {
  using enum Operation;
  add_pair<add>(slots, Py_nb_add, Py_nb_inplace_add);
  add_pair<subtract>(slots, Py_nb_subtract, Py_nb_inplace_subtract);
  add_pair<multiply>(slots, Py_nb_multiply, Py_nb_inplace_multiply);
  add_pair<divide>(slots, Py_nb_true_divide, Py_nb_inplace_true_divide);
  add_pair<floor_divide>(slots, Py_nb_floor_divide, Py_nb_inplace_floor_divide);
  add_pair<remainder>(slots, Py_nb_remainder, Py_nb_inplace_remainder);
  add_pair<left_shift>(slots, Py_nb_lshift, Py_nb_inplace_lshift);
  add_pair<right_shift>(slots, Py_nb_rshift, Py_nb_inplace_rshift);
  add_pair<bitwise_and>(slots, Py_nb_and, Py_nb_inplace_and);
  add_pair<bitwise_or>(slots, Py_nb_or, Py_nb_inplace_or);
  add_pair<bitwise_xor>(slots, Py_nb_xor, Py_nb_inplace_xor);
  slots.push_back(slot(Py_nb_power, raise_to_power));
  slots.push_back(slot(Py_nb_inplace_power, raise_in_place));
  slots.push_back(slot(Py_nb_divmod, binary<divmod>));
  slots.push_back(slot(Py_nb_negative, unary<negative>));
  slots.push_back(slot(Py_nb_positive, unary<positive>));
  slots.push_back(slot(Py_nb_absolute, unary<absolute>));
  slots.push_back(slot(Py_nb_invert, unary<invert>));
  slots.push_back(slot(Py_tp_richcompare, compare));
}

}  // namespace stridewise::python
