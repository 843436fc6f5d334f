#include "regions/frames.hpp"

#include "core/dimension.hpp"
#include "regions/watching.hpp"

namespace stridewise::python::regions {
namespace {

using machine::Activation;
using machine::Machine;

PyTypeObject* frame_type = nullptr;

class MachineSupervisor final : Supervisor {
 public:
  explicit MachineSupervisor(Machine& machine) : machine_(machine) { ++watchers.running_machines; }
  ~MachineSupervisor() { --watchers.running_machines; }

 private:
  void before_release() override { machine_.before_long_work(); }
  bool holds_signals() const override { return machine_.pending.is_running(); }

  Machine& machine_;
};

/// Before Python 3.12, a call of C counts against the limit on recursion. The plain code makes
/// none.
struct UncountedCall {
#if PY_VERSION_HEX < 0x030C0000
  UncountedCall() { Py_LeaveRecursiveCall(); }
  ~UncountedCall() {
#if PY_VERSION_HEX < 0x030B0000
    ++thread->recursion_depth;
#else
    --thread->recursion_remaining;
#endif
  }
  PyThreadState* thread = PyThreadState_Get();
#endif
};

/// What the frames of one call share.
class Run {
 public:
  Run(PythonHost& host, Machine& machine, PyObject* cells)
      : host(host), machine(machine), cells(cells) {}

  /// Runs the machine until it stops, with all settled. An error waits until its frames are there.
  template <class Work>
  void proceed(const Work& first) {
    const MachineSupervisor supervisor(machine);
    try {
      if (machine.pending.is_timed) machine.pending.add_time(nullptr);
      first();
      watchers.checker ? run_checked(machine) : machine.run();
      machine.settle();
      if (watchers.reporter) report_stop(machine);
    } catch (...) {
      keep_error();
    }
  }

  /// Calls the stand-in of an activation, and ends that activation.
  Reference call_stand_in(int level);

  bool has_error() const { return error_[0].get(); }
  void raise_kept_error() {
    if (!has_error()) return;
    PyErr_Restore(error_[0].release(), error_[1].release(), error_[2].release());
    throw ErrorAlreadySet{};
  }

  PythonHost& host;
  Machine& machine;
  PyObject* cells;

 private:
  void keep_error() {
    if (!set_python_error()) throw;
    PyObject* parts[3];
    PyErr_Fetch(parts, parts + 1, parts + 2);
    for (int i = 0; i < 3; ++i) error_[i] = parts[i] ? Reference::steal(parts[i]) : Reference();
    try {
      if (machine.pending.is_running()) machine.abandon();
      machine.settle();
    } catch (...) {  // The first error is the one to raise.
      if (!set_python_error()) throw;
      PyErr_Clear();
      machine.abandon();
    }
  }

  Reference error_[3];
};

/// One activation's frame, while its stand-in runs.
class Link {
 public:
  Link(Run& run, int level) : run_(run), level_(level) {}

  /// `places` has the register of each cell, or the complement of its number among the captured.
  int attach(PyObject* cells, PyObject* places) {
    Activation& own = activation();
    own.has_frame = true;
    closure_ = Reference::borrow(cells);
    for (Py_ssize_t i = 0; cells != Py_None && i < PyTuple_GET_SIZE(cells); ++i) {
      PyObject* const cell = PyTuple_GET_ITEM(cells, i);
      const int place = static_cast<int>(PyLong_AsLong(PyTuple_GET_ITEM(places, i)));
      PyCell_Set(cell, nullptr);
      if (place >= 0) {
        variables_.push_back({place, cell, {}});
      } else {
        own.cells.resize(static_cast<int>(larger(own.cells.size(), ~place + 1)));
        own.cells[~place] = cell;
      }
    }
    return stopped();
  }

  /// Does the current instruction, or goes down to the frame that has to.
  int go() {
    Machine& machine = run_.machine;
    const bool is_innermost = machine.depth() == level_ + 1;
    if (is_innermost) run_.raise_kept_error();
    const Instruction& instruction = *activation().current;
    if (instruction.opcode == Opcode::need_frame) return give(Py_None);
    const auto operands = operands_of(machine, activation());
    Reference result;
    try {
      [[maybe_unused]] const UncountedCall uncounted;
      result = is_innermost ? perform(instruction, {operands.begin(), operands.end()})
                            : run_.call_stand_in(level_ + 1);
    } catch (...) {
      machine.note_host_work();
      throw;
    }
    return give(std::move(result));
  }

  int give(PyObject* result) { return give(Reference::borrow(result)); }

  /// Goes on after Python has run statements, which may have bound any variable.
  int go_on_at(int position) {
    run_.proceed([&] {
      run_.machine.note_host_work();
      for (auto& [place, cell, written] : variables_) {
        registers()[place] = written = PyCell_GET(cell) ? unbox(PyCell_GET(cell)) : Value();
      }
      run_.machine.jump_to(position);
      run_.machine.refresh_registers();
    });
    return stopped();
  }

  void check() { run_.raise_kept_error(); }

  /// An operand of the current instruction. The first of a loop is what is left of it.
  Reference operand(Py_ssize_t number) {
    check();
    const Instruction& instruction = *activation().current;
    if (number < 0 || number >= instruction.operands.size()) fail<IndexError>({"no such operand"});
    Value* const value = registers() + instruction.operands[static_cast<int>(number)];
    if (instruction.opcode != Opcode::enter_loop || number > 0 || value->tag != Tag::integer)
      return box(*value);
    Value rest = machine::make<machine::Iterator>();
    auto& range = rest.as<machine::Iterator>();
    range.position = value[0].integer;
    range.stop = value[1].integer;
    range.step = value[2].integer;
    return box(rest);
  }

  PyObject* library() const { return run_.host.library(); }

 private:
  struct Variable {
    int place;
    PyObject* cell;
    Value written;  ///< What the cell has.
  };

  Activation& activation() const { return run_.machine.activation(level_); }
  Value* registers() const { return run_.machine.registers_of(activation()); }

  int give(Reference result) {
    run_.proceed([&] {
      run_.machine.note_host_work();
      let_go_of_text();
      Value value =
          result.get() ? run_.host.take_result(*activation().current, result.get()) : Value();
      result = {};
      run_.machine.resume(std::move(value));
    });
    return stopped();
  }

  /// A string grows in place only if nothing but its register refers to it.
  void let_go_of_text() {
    if (!activation().program->appends_text) return;
    for (auto& [place, cell, written] : variables_) {
      if (!PyCell_GET(cell) || !PyUnicode_CheckExact(PyCell_GET(cell))) continue;
      PyCell_Set(cell, nullptr);
      written.reset();
    }
  }

  /// Gives the frame its variables, and says where its activation is.
  int stopped() {
    const Instruction& instruction = *activation().current;
    // Statements have the variables to themselves, so that `del` and `resize` find no other
    // reference.
    const bool lets_go = !run_.has_error() && (instruction.opcode == Opcode::statement ||
                                               instruction.opcode == Opcode::enter_loop ||
                                               instruction.opcode == Opcode::leave);
    for (auto& [place, cell, written] : variables_) {
      Value& value = registers()[place];
      if (!machine::is_identical(value, written)) {
        if (const auto* array = value.get<machine::Array>(); array && !array->host.handle)
          run_.machine.note_host_array();
        PyCell_Set(cell, value ? box(value).get() : nullptr);
        written = value;
      }
      if (lets_go) value = written = Value();
    }
    end_dropped_objects();
    return activation().program->position_of(instruction);
  }

  Run& run_;
  int level_;
  Reference closure_;
  SmallVector<Variable, 16> variables_;
};

struct Frame {
  PyObject ob_base;
  Link* link;  ///< Null once its stand-in has returned.
};

Reference Run::call_stand_in(int level) {
  // Its caller's code has ended by the time that it returns or raises.
  struct Ending {
    ~Ending() {
      reinterpret_cast<Frame*>(frame.get())->link = nullptr;
      while (machine.depth() > level) machine.pop();
    }
    Machine& machine;
    int level;
    Reference frame;
  };
  machine.note_host_frame();
  Link link(*this, level);
  const Ending ending{machine, level, Reference::steal(PyType_GenericAlloc(frame_type, 0))};
  reinterpret_cast<Frame*>(ending.frame.get())->link = &link;
  const Activation& activation = machine.activation(level);
  static PyObject* const method = PyUnicode_InternFromString("stand_in");
  const Reference stand_in = Reference::steal(PyObject_CallMethodObjArgs(
      translation_of(*activation.program), method, object_of(activation.function),
      level == 0 ? cells : nullptr, nullptr));
  return call(stand_in.get(), Py_None, ending.frame.get());
}

template <class Body>
PyObject* with_link(PyObject* self, const Body& body) {
  return guarded([&] {
    Link* link = reinterpret_cast<Frame*>(self)->link;
    if (!link) fail<ValueError>({"this call has ended"});
    return body(*link);
  });
}

PyObject* frame_attach(PyObject* self, PyObject* arguments) {
  PyObject* function = nullptr;
  PyObject* places = nullptr;
  if (!PyArg_ParseTuple(arguments, "O!O!", &PyFunction_Type, &function, &PyTuple_Type, &places))
    return nullptr;
  PyObject* const cells = PyFunction_GET_CLOSURE(function);
  return with_link(self, [&](Link& link) {
    return PyLong_FromLong(link.attach(cells ? cells : Py_None, places));
  });
}

PyObject* frame_go(PyObject* self, PyObject*) {
  return with_link(self, [](Link& link) { return PyLong_FromLong(link.go()); });
}

PyObject* frame_give(PyObject* self, PyObject* result) {
  return with_link(self, [&](Link& link) { return PyLong_FromLong(link.give(result)); });
}

PyObject* frame_go_on_at(PyObject* self, PyObject* position) {
  return with_link(self, [&](Link& link) {
    return PyLong_FromLong(link.go_on_at(static_cast<int>(PyLong_AsLong(position))));
  });
}

PyObject* frame_check(PyObject* self, PyObject*) {
  return with_link(self, [](Link& link) { return link.check(), Py_NewRef(Py_None); });
}

PyObject* frame_operand(PyObject* self, PyObject* number) {
  return with_link(self,
                   [&](Link& link) { return link.operand(PyLong_AsSsize_t(number)).release(); });
}

PyObject* frame_follow(PyObject* self, PyObject* callable) {
  return with_link(self, [&](Link& link) { return follow(callable, link.library()).release(); });
}

}  // namespace

Reference finish_call(PythonHost& host, Machine& machine, PyObject* cells) {
  Run run(host, machine, cells);
  run.proceed([] {});
  const Instruction& last = *machine.top().current;
  if (run.has_error() || machine.depth() > 1 || last.opcode != Opcode::give_back)
    return run.call_stand_in(0);
  return box(machine.registers_of(machine.top())[last.operands[0]]);
}

Reference make_frame_type() {
  static PyMethodDef methods[] = {{"attach", frame_attach, METH_VARARGS, nullptr},
                                  {"go", frame_go, METH_NOARGS, nullptr},
                                  {"give", frame_give, METH_O, nullptr},
                                  {"go_on_at", frame_go_on_at, METH_O, nullptr},
                                  {"check", frame_check, METH_NOARGS, nullptr},
                                  {"operand", frame_operand, METH_O, nullptr},
                                  {"follow", frame_follow, METH_O, nullptr},
                                  {}};
  PyType_Slot slots[] = {{Py_tp_methods, methods}, {}};
  PyType_Spec spec{"stridewise._engine.regions.Frame", sizeof(Frame), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  Reference type = Reference::steal(PyType_FromSpec(&spec));
  frame_type = reinterpret_cast<PyTypeObject*>(Py_NewRef(type.get()));
  return type;
}

}  // namespace stridewise::python::regions
