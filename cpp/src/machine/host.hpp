// What the machine asks of the language that it runs for. None of it needs a frame of that
// language; for all that does, the machine stops.
#pragma once

#include <span>

#include "fuse/chain.hpp"
#include "machine/program.hpp"

namespace stridewise::machine {

using Arguments = std::span<const Value* const>;

/// What becomes of floating-point errors.
struct FloatModes {
  int watched;     ///< The flags that are not ignored.
  bool may_raise;  ///< Whether reporting one may raise an error or run the program's code.
};

/// Where a step of a chain comes from.
struct Origin {
  const char* name = nullptr;  ///< What its warnings call it; null for an input.
  const Instruction* instruction = nullptr;
  int64_t order = 0;
};

class Host {
 public:
  virtual ~Host() = default;

  /// A variable of a scope, which is a module's globals or a cell. Unbound if it has no value.
  virtual Value load(Handle scope, const Name& name, Handle function) = 0;
  virtual void store(Handle scope, const Name& name, const Value& value) = 0;
  /// An attribute that is simply stored, or a plain method. Else unbound.
  virtual Value attribute_of(const Value& object, const Name& name) = 0;
  virtual Handle cell_of(Handle function, int number) = 0;

  /// Whether the host can do an instruction without running the program's code or warning.
  virtual bool is_quiet(const Instruction& instruction, Arguments operands) = 0;
  /// Does such an instruction. Unbound, with nothing done, if that fails.
  virtual Value try_quietly(const Instruction& instruction, Arguments operands) = 0;
  /// The same, if the instruction draws one random number and there is a faster way to that number.
  virtual Value try_draw(const Instruction& instruction, Arguments operands) = 0;
  /// The result of a call from the engine's function of the same meaning, which the host has
  /// composed. Unbound, with nothing done, if that might be another one.
  virtual Value substitute(const Instruction& instruction, Arguments operands) = 0;
  /// Stridewise's scalar with the element of a 0-d array of 16-bit floats, which has no tag.
  virtual Value half_scalar(const Tensor& element) = 0;
  /// An item of a list, or of an array that the host has given a dtype without scalars of the
  /// machine's. Unbound past its end.
  virtual Value item_of(const Value& sequence, int64_t position) = 0;
  /// The host's own list for a tuple that stands for one, and that holds nothing pending.
  virtual Value make_list(const Value& items) = 0;
  /// Adds an item that is not pending to a list.
  virtual void append(const Object& list, const Value& item) = 0;
  /// The letters of an ASCII string, as options take them; empty for any other object.
  virtual std::string_view text_of(const Object& object) = 0;
  /// What an object means as `dtype=` of a family's function, if that is plain.
  virtual std::optional<DType> dtype_of(const Object& object, Family family) = 0;

  /// The function, or the method, that a call of an object comes to, if the machine can run it.
  /// That function's `program` and `globals` are then set.
  virtual Value resolve(Object& callable) = 0;
  /// Gives each parameter its value. False if the arguments do not fit.
  virtual bool bind(const Object& function, Arguments arguments,
                    std::span<const Name* const> keywords, Value* parameters) = 0;
  /// The same array as the host has it now, if the host has changed its shape, dtype or memory.
  virtual Value changed(const Array& array) = 0;

  virtual FloatModes float_modes() = 0;
  /// Warns of floating-point flags, or throws.
  virtual void report(int flags, const Origin& origin) = 0;
  /// Gives other threads and signal handlers their turn. Throws if the user has asked to stop.
  virtual void pause() = 0;

  /// For a report: told of the time that the machine spends.
  virtual void add_time(const Instruction& instruction, int64_t ns) = 0;
  /// For an explanation: told of each chain that runs.
  virtual void observe(const fuse::Chain& /*chain*/, std::span<const Origin> /*origins*/) {}
};

}  // namespace stridewise::machine
