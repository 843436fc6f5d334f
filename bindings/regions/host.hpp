// Python, as the host of the machine.
#pragma once

#include "machine/machine.hpp"
#include "regions/library.hpp"
#include "regions/operations.hpp"

namespace stridewise::python::regions {

/// The functions of the package that the host calls.
struct Callbacks {
  PyObject* substitute;
  PyObject* float_modes;
  PyObject* error_state;  ///< The context variable behind `numpy.errstate`.
  PyObject* warnings;     ///< The globals of that module.
};

extern Callbacks callbacks;

class PythonHost : public machine::Host {
 public:
  /// With `copies`, the machine works on copies of Python's arrays.
  explicit PythonHost(PyObject* library, bool copies = false)
      : library_(Reference::borrow(library)), copies_(copies) {}

  Value take(PyObject* object) const { return unbox(object, copies_); }
  Value take_result(const Instruction& instruction, PyObject* result) const;
  PyObject* library() const { return library_.get(); }

  /// Starts a call as vectorcall spells it. False if Python has to make it.
  bool start(machine::Machine& machine, PyObject* callable, PyObject* const* arguments,
             Py_ssize_t count, PyObject* keywords);

  Value load(machine::Handle scope, const machine::Name& name, machine::Handle function) override;
  void store(machine::Handle scope, const machine::Name& name, const Value& value) override;
  Value attribute_of(const Value& object, const machine::Name& name) override;
  machine::Handle cell_of(machine::Handle function, int number) override;
  bool is_quiet(const Instruction& instruction, Arguments operands) override;
  Value try_quietly(const Instruction& instruction, Arguments operands) override;
  Value try_draw(const Instruction& instruction, Arguments operands) override;
  Value substitute(const Instruction& instruction, Arguments operands) override;
  Value half_scalar(const Tensor& element) override;
  Value item_of(const Value& sequence, std::int64_t position) override;
  Value make_list(const Value& items) override;
  void append(const machine::Object& list, const Value& item) override;
  std::string_view text_of(const machine::Object& object) override;
  std::optional<DType> dtype_of(const machine::Object& object, Family family) override;
  Value resolve(machine::Object& callable) override;
  bool bind(const machine::Object& function, Arguments arguments,
            std::span<const machine::Name* const> keywords, Value* parameters) override;
  Value changed(const machine::Array& array) override;
  machine::FloatModes float_modes() override;
  void report(int flags, const machine::Origin& origin) override;
  void pause() override;
  void add_time(const Instruction& instruction, std::int64_t ns) override;

 private:
  Reference library_;
  bool copies_;
};

/// A machine for one call. Machines are kept for reuse, since their registers take time to make.
class MachineLease {
 public:
  MachineLease();
  MachineLease(const MachineLease&) = delete;
  MachineLease& operator=(const MachineLease&) = delete;
  ~MachineLease();

  machine::Machine& operator*() const { return *machine_; }
  machine::Machine* operator->() const { return machine_.get(); }

 private:
  std::unique_ptr<machine::Machine> machine_;
};

/// The operands of an activation's current instruction.
SmallVector<const Value*, 8> operands_of(machine::Machine& machine,
                                         const machine::Activation& activation);

/// Drops a reference. If ending the object may run code, that waits for `end_dropped_objects`.
void drop_when_safe(PyObject* object) noexcept;
void end_dropped_objects() noexcept;

/// The function that a `Jitted` wraps, or null for any other object.
PyObject* jitted_function(PyObject* object);

}  // namespace stridewise::python::regions
