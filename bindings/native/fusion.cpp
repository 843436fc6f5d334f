#include "native/fusion.hpp"

#include <memory>

#include "fuse/chain.hpp"
#include "loop/overlap.hpp"
#include "native/convert.hpp"
#include "native/errors.hpp"
#include "native/ufunc.hpp"

namespace stridewise::python {
namespace {

using fuse::Chain;
using Objects = std::span<PyObject* const>;

constexpr const char* capsule_name = "stridewise.chain";

/// The items of a tuple that has at least `count`.
Objects members_of(PyObject* tuple, Py_ssize_t count = 0) {
  if (!PyTuple_Check(tuple) || PyTuple_GET_SIZE(tuple) < count) {
    fail<TypeError>({"expected a tuple of at least ", count, " items"});
  }
  return {PySequence_Fast_ITEMS(tuple), static_cast<std::size_t>(PyTuple_GET_SIZE(tuple))};
}

int to_int(PyObject* object) {
  int value = 0;
  if (!PyArg_Parse(object, "i", &value)) throw ErrorAlreadySet{};
  return value;
}

/// Python numbers the steps that it gives; the chain adds casts and constants between them.
class ChainReader {
 public:
  void add(PyObject* step) { numbers_.push_back(read(step)); }

  std::unique_ptr<Chain> chain = std::make_unique<Chain>();

 private:
  int earlier(PyObject* number) const {
    const int given = to_int(number);
    if (given < 0 || given >= numbers_.size()) fail<ValueError>({"there is no step ", given});
    return numbers_[given];
  }

  int read(PyObject* step) {
    const Objects items = members_of(step, 2);
    if (!PyUnicode_Check(items[0])) return read_operation(items);
    const auto is = [&](const char* kind, std::size_t count) {
      return PyUnicode_CompareWithASCIIString(items[0], kind) == 0 && items.size() > count;
    };
    if (is("input", 1)) return chain->add_input(to_dtype(items[1]));
    const int first = earlier(items[1]);
    if (is("cast", 2)) return chain->add_cast(first, to_dtype(items[2]));
    SmallVector<int> others;
    for (PyObject* item : items.subspan(2)) others.push_back(earlier(item));
    if (is("gather", 2)) return chain->add_gather(first, {others.begin(), others.end()});
    if (is("gather_rows", 2)) return chain->add_row_gather(first, others[0]);
    if (is("select", 2)) return chain->add_selection(first, others[0]);
    if (is("assign", 2)) return chain->add_assignment(first, others[0]);
    if (is("assign_where", 3)) return chain->add_masked_assignment(first, others[0], others[1]);
    fail<ValueError>({"unknown kind of step"});
  }

  int read_operation(Objects items) {
    SmallVector<Chain::Argument> arguments;
    for (PyObject* item : items.subspan(1)) {
      if (!PyTuple_Check(item)) {
        arguments.emplace_back(earlier(item));
      } else if (PyObject* number = members_of(item, 1)[0]; is_plain_number(number)) {
        arguments.emplace_back(to_scalar(number));
      } else {
        fail<TypeError>({"expected a number, not ", Py_TYPE(number)->tp_name});
      }
    }
    return chain->add_operation(operation_of(items[0]), {arguments.begin(), arguments.end()});
  }

  SmallVector<int> numbers_;
};

fuse::Reduction read_reduction(PyObject* given) {
  const Objects items = members_of(given, 4);
  fuse::Reduction reduction{{}, {}, {}, items[3] == Py_True};
  if (items[0] != Py_None) reduction.operation = operation_of(items[0]);
  if (items[1] != Py_None) {
    Axes& axes = reduction.axes.emplace();
    for (PyObject* axis : members_of(items[1])) axes.push_back(to_int(axis));
  }
  if (items[2] != Py_None) reduction.dtype = to_dtype(items[2]);
  return reduction;
}

PyObject* run_chain(PyObject* capsule, PyObject* const* values, Py_ssize_t count) {
  return guarded([&] {
    const Chain& chain = *static_cast<Chain*>(PyCapsule_GetPointer(capsule, capsule_name));
    if (count == 0) fail<TypeError>({"a chain takes its target or None, and then its inputs"});
    // Handles of their own, since another thread may reshape an array while this one computes.
    SmallVector<Tensor, 8> arrays;
    const bool has_target = values[0] != Py_None;
    for (PyObject* value : Objects(values + !has_target, values + count)) {
      arrays.push_back(is_array(value) ? tensor_of(value) : tensor_of(to_array(value).get()));
    }
    SmallVector<const Tensor*, 8> inputs;
    for (int i = has_target; i < arrays.size(); ++i) inputs.push_back(&arrays[i]);
    fuse::StepFlags flags;
    Tensor result =
        fuse::run(chain, {inputs.begin(), inputs.end()}, has_target ? &arrays[0] : nullptr, flags);
    for (int i = 0; i < flags.size(); ++i) {
      if (!flags[i]) continue;
      report_float_errors(flags[i], i + 1 < flags.size() ? chain.steps[i].name() : "reduce");
    }
    return has_target ? Py_NewRef(values[0]) : wrap(std::move(result)).release();
  });
}

template <class Function>
PyMethodDef method(const char* name, Function* function, int flags) noexcept {
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function)), flags,
          nullptr};
}

PyObject* make_chain(PyObject*, PyObject* arguments) {
  return guarded([&] {
    static PyMethodDef run = method("chain", run_chain, METH_FASTCALL);
    const Objects given = members_of(arguments, 2);
    ChainReader reader;
    for (PyObject* step : members_of(given[0])) reader.add(step);
    if (given[1] != Py_None) reader.chain->reduction = read_reduction(given[1]);
    const Reference capsule =
        Reference::steal(PyCapsule_New(reader.chain.get(), capsule_name, [](PyObject* self) {
          delete static_cast<Chain*>(PyCapsule_GetPointer(self, capsule_name));
        }));
    std::ignore = reader.chain.release();
    return PyCFunction_New(&run, capsule.get());
  });
}

PyObject* stands_alone(PyObject*, PyObject* const* values, Py_ssize_t count) {
  return guarded([&] {
    if (count == 0 || !is_array(values[0])) fail<TypeError>({"expected an array"});
    const Tensor& target = tensor_of(values[0]);
    bool is_alone = target.is_writable() && !may_overlap_itself(target);
    for (PyObject* other : Objects(values + 1, values + count)) {
      is_alone = is_alone && !(is_array(other) && elements_overlap(target, tensor_of(other)));
    }
    return PyBool_FromLong(is_alone);
  });
}

}  // namespace

void add_fusion(PyObject* module) {
  static PyMethodDef methods[] = {method("make_chain", make_chain, METH_VARARGS),
                                  method("take_apart", take_apart, METH_FASTCALL),
                                  method("run_planned", run_planned, METH_FASTCALL),
                                  method("stands_alone", stands_alone, METH_FASTCALL),
                                  {}};
  if (PyModule_AddFunctions(module, methods) < 0) throw ErrorAlreadySet{};
}

}  // namespace stridewise::python
