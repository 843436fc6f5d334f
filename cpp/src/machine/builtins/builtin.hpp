// The functions of the host and of its array libraries that the machine does itself.
#pragma once

#include <array>
#include <string_view>

#include "machine/arrays/operations.hpp"
#include "machine/arrays/sequences.hpp"

namespace stridewise::machine {

class Call;

inline constexpr int max_arguments = 8;

struct Builtin {
  enum Kind : std::uint8_t {
    python = 1,    ///< A function of the language. Its name has its module, as "math.sqrt".
    function = 2,  ///< A function of the array libraries.
    method = 4,    ///< A method of arrays,
    property = 8,  ///< or an attribute of theirs.
    of_scalars = 16,
    any_method = method | of_scalars,  ///< A method of arrays and of scalars.
    both = function | method,
    attribute = function | property,
  };

  const char* name;
  Kind kind;
  /// How many arguments it needs, and then the parameters that it knows: "" for one without a
  /// keyword, and a closing "*" for any number of those. A call with any other is declined.
  int required;
  std::array<const char*, max_arguments> parameters;
  /// Declines as the functions of arrays/operations.hpp do.
  Value (*run)(Call& call);
  Operation operation = {};
  std::optional<DType> dtype = {};      ///< Of a scalar type.
  bool takes_numbers = kind == python;  ///< For numbers it makes no array, and has no effect.
  double (*real)(double) = nullptr;     ///< The C library's function of the same meaning.
};

/// One call's arguments, by the numbers of their parameters. An accessor that meets what it does
/// not take marks the call as declined, and returns something harmless.
class Call {
 public:
  Call(Pending& pending, const Builtin& builtin) : pending(pending), builtin(builtin) {}

  /// False if the arguments do not fit the parameters, or have no family in common.
  bool bind(const Value* self, Arguments arguments, std::span<const Name* const> keywords);

  /// Whether it has not been declined.
  explicit operator bool() const { return !is_declined_; }
  void require(bool condition) { is_declined_ = is_declined_ || !condition; }

  /// Whether an argument is given, and not None.
  bool has(int i) const { return i < count && given[i] && given[i]->tag != Tag::none; }
  const Value& operator[](int i) const { return unwrapped(*given[i]); }

  /// Has a tuple or a list stand for its array, if the machine can make that.
  void convert_sequence(int i);
  /// An array whose shape is known. Its elements may be pending.
  Array& array(int i);
  const Tensor& tensor(int i) { return pending.read(array(i)); }
  int64_t integer(int i, int64_t otherwise = 0);
  double real(int i);
  bool truth(int i, bool otherwise = false);
  std::optional<int64_t> axis(int i);
  /// An integer, or a tuple or list of them.
  Shape integers(int i);
  std::optional<Axes> axes(int i);
  std::optional<DType> dtype(int i);
  /// Empty if it is not given.
  std::string_view text(int i);
  Order order(int i, Order otherwise);
  /// The items of a tuple or list.
  SmallVector<Value, 4> items(const Value& sequence);

  Value result(Tensor&& tensor) const { return result_of(pending, std::move(tensor), family); }

  Pending& pending;
  const Builtin& builtin;
  Family family = Family::numpy;  ///< Of its result.
  std::optional<Family> function_family;
  bool is_method = false;
  int count = 0;
  int positional_count = 0;
  const Value* given[max_arguments] = {};

 private:
  bool is_declined_ = false;
  Value converted_[2];
};

std::span<const Builtin> python_builtins();
std::span<const Builtin> elementwise_builtins();
std::span<const Builtin> creation_builtins();
std::span<const Builtin> view_builtins();
std::span<const Builtin> reduction_builtins();
std::span<const Builtin> arranging_builtins();
std::span<const Builtin> searching_builtins();
std::span<const Builtin> statistics_builtins();
std::span<const Builtin> matrix_builtins();
std::span<const Builtin> rounding_builtins();

/// All of them.
const std::vector<const Builtin*>& builtins();

/// The method or attribute of arrays with this name, or null.
const Builtin* find_member(std::string_view name);

/// What typed code knows by sight.
extern const Builtin* const range_builtin;
extern const Builtin* const min_builtin;
extern const Builtin* const max_builtin;
extern const Builtin* const len_builtin;
extern const Builtin* const dot_builtin;

/// The operation that a call with so many arguments and no keyword is, if it is an elementwise one.
std::optional<Operation> operation_of_call(const Value& callee, int count);

/// What an operator or such a call asks of arrays; nothing if the machine declines it.
std::optional<Elementwise> elementwise_of(const Instruction& instruction, Arguments operands);

/// A call of one of Python's functions or of a ufunc, if all arguments are numbers; else unbound.
Value try_call_on_numbers(Pending& pending, const Object& function, const Value& first,
                          const Value* second);

/// `ufunc.outer`, bound to a builtin ufunc; else unbound.
Value ufunc_attribute(const Value& ufunc, const Name& name);

}  // namespace stridewise::machine
