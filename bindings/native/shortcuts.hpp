#pragma once

#include "native/python.hpp"

namespace stridewise::python {

/// The type of `_engine.with_shortcut`, a decorator for the array's hottest methods. It serves the
/// plainest calls itself, and hands all others to the Python function, which says what they mean.
Reference make_shortcut_type();

}  // namespace stridewise::python
