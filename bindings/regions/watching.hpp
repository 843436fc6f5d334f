// What `--report` and `--check` learn from the machine. `_jit/launcher/watching.py` is the other
// side.
#pragma once

#include "regions/host.hpp"

namespace stridewise::python::regions {

/// Each is null unless it is wanted.
struct Watchers {
  PyObject* reporter = nullptr;
  PyObject* checker = nullptr;
  int running_machines = 0;
};

extern Watchers watchers;

/// Tells the reporter why the machine has stopped, once for each instruction.
void report_stop(machine::Machine& machine);

void add_engine_time(const Instruction& instruction, std::int64_t ns);

/// A list of translations, positions and nanoseconds, since the last call.
Reference take_engine_times();

/// As `Machine::run`, but Python computes some visits of each instruction too, on copies.
void run_checked(machine::Machine& machine);

/// Whether an instruction is arithmetic, indexing or a builtin function, by its present operands.
bool computes(const Instruction& instruction, Arguments operands);

}  // namespace stridewise::python::regions
