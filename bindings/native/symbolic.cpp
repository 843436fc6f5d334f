#include "native/symbolic.hpp"

namespace stridewise::python {
namespace {

/// Unsigned arithmetic wraps. The rules check the sizes that matter with `try_multiply`.
std::uint64_t bits(int64_t number) { return static_cast<std::uint64_t>(number); }
int64_t sum(int64_t a, int64_t b) { return static_cast<int64_t>(bits(a) + bits(b)); }
int64_t difference(int64_t a, int64_t b) { return static_cast<int64_t>(bits(a) - bits(b)); }
int64_t product(int64_t a, int64_t b) { return static_cast<int64_t>(bits(a) * bits(b)); }

template <class... Objects>
Reference call_lengths(const char* function, Objects*... arguments) {
  return call(Reference::steal(PyObject_GetAttrString(registry.lengths, function)).get(),
              arguments...);
}

}  // namespace

Symbolic Symbolic::from(PyObject* object) {
  Symbolic result;
  if (PyObject_TypeCheck(object, registry.symbolic_number)) {
    result.expression_ = Py_NewRef(object);
    return result;
  }
  result.value_ = PyNumber_AsSsize_t(object, PyExc_ValueError);
  if (result.value_ == -1 && PyErr_Occurred()) throw ErrorAlreadySet{};
  return result;
}

Symbolic Symbolic::unknown() {
  return from(Reference::steal(PyObject_CallMethod(registry.lengths, "fresh", nullptr)).get());
}

Symbolic::~Symbolic() { Py_XDECREF(expression_); }

Reference Symbolic::object() const {
  return expression_ ? Reference::borrow(expression_)
                     : Reference::steal(PyLong_FromLongLong(value_));
}

Reference Symbolic::ask(const char* function, const Symbolic& other) const {
  return call_lengths(function, object().get(), other.object().get());
}

Symbolic Symbolic::combine(const Symbolic& other, int64_t (*of_integers)(int64_t, int64_t),
                           const char* function) const {
  return are_integers(other) ? of_integers(value_, other.value_) : from(ask(function, other).get());
}

Symbolic operator+(const Symbolic& a, const Symbolic& b) { return a.combine(b, sum, "add"); }

Symbolic operator-(const Symbolic& a, const Symbolic& b) {
  return a.combine(b, difference, "subtract");
}

Symbolic operator*(const Symbolic& a, const Symbolic& b) {
  return a.combine(b, product, "multiply");
}

Symbolic Symbolic::select(const Symbolic& if_negative, const Symbolic& otherwise) const {
  if (!expression_) return value_ < 0 ? if_negative : otherwise;
  return from(call_lengths("select_negative", expression_, if_negative.object().get(),
                           otherwise.object().get())
                  .get());
}

bool Symbolic::is_equal(const Symbolic& other) const {
  return are_integers(other) ? value_ == other.value_ : ask("is_equal", other).get() == Py_True;
}

bool Symbolic::is_unequal(const Symbolic& other) const {
  return are_integers(other) ? value_ != other.value_ : ask("is_unequal", other).get() == Py_True;
}

bool Symbolic::is_less(const Symbolic& other) const {
  return are_integers(other) ? value_ < other.value_ : ask("is_less", other).get() == Py_True;
}

bool Symbolic::is_at_most(const Symbolic& other) const {
  return are_integers(other) ? value_ <= other.value_ : ask("is_at_most", other).get() == Py_True;
}

bool Symbolic::multiply_by(const Symbolic& factor) {
  if (are_integers(factor)) return stridewise::try_multiply(value_, factor.value_);
  *this = *this * factor;
  return true;
}

std::uint64_t Symbolic::typical_magnitude() const {
  if (!expression_) return stridewise::magnitude(value_);
  return PyLong_AsUnsignedLongLongMask(call_lengths("magnitude", expression_).get());
}

std::string Symbolic::text() const {
  const Reference spelled = Reference::steal(PyObject_Str(object().get()));
  const char* text = PyUnicode_AsUTF8(spelled.get());
  if (!text) throw ErrorAlreadySet{};
  return text;
}

}  // namespace stridewise::python
