#pragma once

#include <stdexcept>

namespace stridewise {

/// The base of all that the engine throws. Each class is raised in Python under the same name, with
/// the same message.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A key does not fit the array.
class IndexError : public Error {
 public:
  using Error::Error;
};

/// Shapes disagree, a target is read-only, or an argument has a value that makes no sense.
class ValueError : public Error {
 public:
  using Error::Error;
};

/// An operation does not take this dtype, or the casting rule forbids a cast.
class TypeError : public Error {
 public:
  using Error::Error;
};

/// A scalar does not fit the dtype that it has to take.
class OverflowError : public Error {
 public:
  using Error::Error;
};

/// Memory could not be allocated.
class MemoryError : public Error {
 public:
  using Error::Error;
};

/// A matrix is singular, not square, or otherwise unfit for the routine.
class LinAlgError : public ValueError {
 public:
  using ValueError::ValueError;
};

/// An axis number is out of range.
class AxisError : public ValueError {
 public:
  /// The error for `axis` of an array with `ndim` axes.
  AxisError(long long axis, int ndim);

  /// The axis that was asked for.
  long long axis() const noexcept { return axis_; }
  /// The number of axes that the array has.
  int ndim() const noexcept { return ndim_; }

 private:
  long long axis_;
  int ndim_;
};

}  // namespace stridewise
