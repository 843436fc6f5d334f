// Runs a call on the machine. Where Python has to do an instruction, each activation down to it
// gets a real frame: that of a stand-in, a function with the original's name, file and variables,
// which asks for the instruction to be done from the line that it came from.
#pragma once

#include "regions/host.hpp"

namespace stridewise::python::regions {

/// The result of a started call. If Python began it, `cells` has those of its captured variables.
Reference finish_call(PythonHost& host, machine::Machine& machine, PyObject* cells = nullptr);

/// The type of a stand-in's link to the machine.
Reference make_frame_type();

/// `callable`, sped up with the programs of a library if it is a function or a method.
Reference follow(PyObject* callable, PyObject* library);

}  // namespace stridewise::python::regions
