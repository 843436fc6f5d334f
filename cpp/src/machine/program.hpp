// A function, as instructions for the machine. They have no types: each looks at its registers.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "machine/values/objects.hpp"
#include "stridewise/operation.hpp"

namespace stridewise::machine {

class Code;

/// The name of a variable, an attribute or a keyword. There is one for each spelling.
struct Name {
  std::string spelling;
  int number = 0;
  Handle text = nullptr;            ///< The host's string.
  const Builtin* member = nullptr;  ///< What it is as an attribute of an array.
};

Name& intern(std::string_view spelling);

// What a program is made of, with each instruction's operands.
#define STRIDEWISE_OPCODES(X)                                                                    \
  X(move)          /* value */                                                                   \
  X(check)         /* a variable that may be unbound */                                          \
  X(discard)       /* temporaries */                                                             \
  X(load_outer)    /* reads the global `name`, or the cell numbered `number` */                  \
  X(store_outer)   /* value */                                                                   \
  X(attribute)     /* object */                                                                  \
  X(set_attribute) /* object, value */                                                           \
  X(unary)         /* value */                                                                   \
  X(binary)        /* left, right */                                                             \
  X(matmul)        /* left, right */                                                             \
  X(negate)        /* value: `not` */                                                            \
  X(identical)     /* left, right: `is` */                                                       \
  X(contains)      /* item, container */                                                         \
  X(make_slice)    /* start, stop, step */                                                       \
  X(make_tuple)    /* items */                                                                   \
  X(make_list)     /* items */                                                                   \
  X(append)        /* item, the list of a comprehension, which it does not use up */             \
  X(unpack)        /* value, into `number` registers from the result on */                       \
  X(get_item)      /* object, items of the key */                                                \
  X(set_item)      /* value, object, items of the key */                                         \
  X(call)          /* function, arguments, of which the last have `keywords` */                  \
  X(jump)                                                                                        \
  X(branch)      /* value: jumps if its truth is `number` */                                     \
  X(begin_range) /* function, arguments: if that is `range`, starts a loop and jumps */          \
  X(iterate)     /* value: starts a loop, whose state takes three registers */                   \
  X(enter_loop)  /* the state, if any: jumps, unless the host takes the loop up to `number` */   \
  X(next)        /* the state: gives an item and jumps. `number` is its `enter_loop` */          \
  X(repeat)      /* jumps back in a `while` loop. `number` is its `enter_loop` */                \
  X(give_back)   /* value: `return` */                                                           \
  X(need_frame)  /* the host makes the cells of captured variables */                            \
  X(expression)  /* the host evaluates it */                                                     \
  X(statement)   /* the host runs it, and may come back for its blocks, the first at `number` */ \
  X(leave)       /* ends such a block; the statement's successor is the target */

// clang-format off
#define STRIDEWISE_MACHINE_ARITHMETIC(X) \
  X(add) X(subtract) X(multiply) X(divide) X(floor_divide) X(remainder) X(power) \
  X(left_shift) X(right_shift) X(bitwise_and) X(bitwise_or) X(bitwise_xor)
#define STRIDEWISE_COMPARISONS(X) \
  X(equal) X(not_equal) X(less) X(less_equal) X(greater) X(greater_equal)
// clang-format on

enum class Opcode : std::uint8_t {
#define STRIDEWISE_ENUMERATOR(name) name,
  STRIDEWISE_OPCODES(STRIDEWISE_ENUMERATOR)
#undef STRIDEWISE_ENUMERATOR
};

/// Spares work that has lost time before: after each such attempt, ever more are skipped.
class Backoff {
 public:
  bool is_skipping() const { return left_ > 0; }
  bool skips() { return std::exchange(left_, left_ > 0 ? left_ - 1 : 0) > 0; }
  void note_loss() { left_ = next_ = next_ < max_skips ? 8 * next_ + 8 : next_; }
  void note_gain() { left_ = next_ = 0; }

 private:
  static constexpr int max_skips = 1 << 20;
  int left_ = 0;
  int next_ = 0;
};

struct Instruction {
  enum Flag : std::uint8_t {
    keeps = 1,     ///< Its operands are read again. Otherwise it uses up those that are temporary.
    in_place = 2,  ///< `+=` and the like.
    has_tuple_key = 4,  ///< The key's items stood in a tuple.
    is_iterated = 8,    ///< A call whose result only a `for` loop sees.
    in_update = 16,     ///< A read in an assignment to the elements of some array.
    is_free = 32,       ///< The host takes the variable for one of an enclosing function.
    is_argument = 64,   ///< A list that nothing sees but a call, as its first argument.
  };

  Opcode opcode = {};
  Operation operation = {};
  std::uint8_t flags = 0;
  bool has_temporaries = false;  ///< That it uses up.
  bool uses_up_object = false;   ///< The array or function that it works on is one of them.
  bool uses_up_second = false;
  int result = -1;
  int number = -1;
  int weight = 0;  ///< Of a jump back: the number of instructions in its loop.
  const Instruction* target = nullptr;
  const Name* name = nullptr;
  SmallVector<int, 4> operands;
  SmallVector<int, 4> used_up;  ///< The operands that are temporaries, unless it `keeps` them.
  std::vector<const Name*> keywords;
  Program* program = nullptr;
  mutable Backoff backoff;            ///< Of a loop, or of deferring an operation on arrays.
  mutable std::uint64_t visits = 0;   ///< Counted only while the host checks results.
  mutable Handle reporter = nullptr;  ///< Who has been told why the host does it.

  bool has(Flag flag) const { return flags & flag; }
};

/// Its registers are the variables, of which the parameters come first, then the constants, and
/// then the temporaries.
struct Program {
  /// Completes the instructions, once all are there.
  void prepare();

  int position_of(const Instruction& instruction) const {
    return static_cast<int>(&instruction - instructions.data());
  }
  bool is_temporary(int place) const { return place >= first_temporary; }
  bool is_constant(int place) const { return place >= variable_count && !is_temporary(place); }
  /// Whether anything may read a variable's present value, from an instruction on.
  bool may_read(int variable, const Instruction& from) const;

  std::vector<Instruction> instructions;
  std::vector<Value> constants;
  std::vector<bool> is_seen_by_host;  ///< For each variable: whether code of the host names it.
  int parameter_count = 0;
  bool takes_only_positions = false;  ///< A call with that many arguments needs no other binding.
  int variable_count = 0;
  int first_temporary = 0;
  int register_count = 0;
  int free_count = 0;       ///< Its first cells are those of its closure; the others are its own.
  int straight_length = 0;  ///< About how many instructions a call runs outside its loops.
  /// After so many calls in a row that lost time, calls are left to the host.
  static constexpr int max_losses = 16;
  int losses = 0;
  /// It has done `text += more`, which takes quadratic time in a loop that is left to the host.
  bool appends_text = false;
  Backoff backoff;
  std::shared_ptr<Code> code;    ///< Its typed code, once it has run.
  Handle translation = nullptr;  ///< What the host knows of it.
};

}  // namespace stridewise::machine
