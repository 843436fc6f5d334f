// NumPy's .npy files. bfloat16 is stored as two opaque bytes, as the Python package does.
#pragma once

#include <string>

#include "stridewise/error.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise {

/// The system refused to read or write a file.
class STRIDEWISE_THROWN OSError : public Error {
 public:
  /// The error for the file `path`, from the value of `errno`.
  OSError(int code, const std::string& path);

  /// The value of `errno`.
  int code() const noexcept { return code_; }
  /// The file's name, as it was given.
  const char* path() const noexcept { return path_.what(); }

 private:
  int code_;
  std::runtime_error path_;  // A string that is copied without throwing, as an exception must be.
};

/// The array in a .npy file of any version and byte order. Throws OSError, or, before any large
/// allocation, a ValueError that names the file and what is wrong with it.
Tensor load(const std::string& path);

/// Writes a .npy file at exactly `path`. An earlier file stays whole until the new one is complete,
/// also if the process or the machine stops; an empty one is filled in place. Throws OSError.
void save(const std::string& path, const Tensor& a);

}  // namespace stridewise
