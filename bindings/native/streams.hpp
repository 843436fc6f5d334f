// The state of a random generator: a uint64 array of its key and the number of its next stream.
#pragma once

#include <cstring>

#include "native/array.hpp"
#include "stridewise/random.hpp"

namespace stridewise::python {

/// Takes the next stream. The GIL is held throughout, so no two threads get the same one.
inline random::Stream next_stream(PyObject* streams) {
  random::Stream stream{};
  const Tensor* state = is_array(streams) ? &tensor_of(streams) : nullptr;
  if (!state || state->size() * state->itemsize() != sizeof(stream) || !state->is_contiguous() ||
      !state->is_writable()) {
    fail<TypeError>({"the state of a generator must be a writable array of two uint64"});
  }
  std::memcpy(&stream, state->bytes(), sizeof(stream));
  const random::Stream following{stream.key, stream.number + 1};
  std::memcpy(state->bytes(), &following, sizeof(following));
  return stream;
}

}  // namespace stridewise::python
