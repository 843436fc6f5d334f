#pragma once

#include <stdexcept>

// With Apple's C++ library, code that hides its symbols could not catch a hidden class of ours.
#ifdef _WIN32
#define STRIDEWISE_THROWN
#else
#define STRIDEWISE_THROWN [[gnu::visibility("default")]]
#endif

namespace stridewise {

/// The base of all that the engine throws. Each class is raised in Python under the same name, with
/// the same message.
class STRIDEWISE_THROWN Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A key does not fit the array.
class STRIDEWISE_THROWN IndexError : public Error {
 public:
  using Error::Error;
};

/// Shapes disagree, a target is read-only, or an argument has a value that makes no sense.
class STRIDEWISE_THROWN ValueError : public Error {
 public:
  using Error::Error;
};

/// An operation does not take this dtype, or the casting rule forbids a cast.
class STRIDEWISE_THROWN TypeError : public Error {
 public:
  using Error::Error;
};

/// A scalar does not fit the dtype that it has to take.
class STRIDEWISE_THROWN OverflowError : public Error {
 public:
  using Error::Error;
};

/// Memory could not be allocated.
class STRIDEWISE_THROWN MemoryError : public Error {
 public:
  using Error::Error;
};

/// A matrix is singular, not square, or otherwise unfit for the routine.
class STRIDEWISE_THROWN LinAlgError : public ValueError {
 public:
  using ValueError::ValueError;
};

/// An axis number is out of range.
class STRIDEWISE_THROWN AxisError : public ValueError {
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
