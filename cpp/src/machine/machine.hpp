// The register machine that runs a function, and the functions that it calls, for a host. What it
// cannot do, or cannot prove the host's answer for, it leaves to the host one instruction at a
// time: it stops, and goes on when it is given the result.
#pragma once

#include "machine/arrays/pending.hpp"
#include "machine/outer_variables.hpp"
#include "machine/typed/leaves.hpp"

namespace stridewise::machine {

struct MicroOp;

/// One call of a function.
struct Activation {
  Program* program = nullptr;
  const Instruction* current = nullptr;
  int base = 0;            ///< Its first register.
  bool has_frame = false;  ///< The host has a frame for it, and so wants to see it return.
  Handle globals = nullptr;
  Value function;
  SmallVector<Handle, 4> cells;
  int64_t epoch = 0;  ///< When its arrays were last compared with the host's.
  int64_t balance_at_start = 0;
  /// The micro-op that called it, and the epoch in which what that knew of its registers holds.
  const MicroOp* caller = nullptr;
  int64_t callers_epoch = 0;
};

struct Settings {
  bool keeps_accounts = true;  ///< Loops and functions that lose time are left to the host.
  bool takes_everything =
      false;                 ///< No work is too small for a chain, or left to the host for speed.
  bool is_observed = false;  ///< The host is told of each chain.
  bool is_timed = false;     ///< And of the time of each instruction.
};

class Machine final : Pending::Owner {
 public:
  Machine() : pending(*this), outers(pending) {}

  void configure(const Settings& settings) {
    keeps_accounts_ = settings.keeps_accounts;
    pending.takes_everything = settings.takes_everything;
    pending.is_timed = settings.is_timed;
    pending.is_observed = settings.is_observed;
  }

  /// Starts the outermost call of a function that the host has resolved. False if the arguments do
  /// not fit, or the function has been losing time.
  bool start(Host& host, const Value& callable, Arguments arguments,
             std::span<const Name* const> keywords);

  /// Starts it at an instruction, for the host to give it its variables and its own cells.
  bool start_unbound(Host& host, const Value& function, int position);

  /// Runs until the host has to do the current instruction of the innermost activation. That may
  /// be the return of the outermost one, or of one that has a frame. If this throws, the host
  /// raises the error at that instruction.
  void run();

  /// Computes all that is pending and writes all outer variables, so that the host can look.
  void settle();
  /// Comes before work that is so long that the host's other threads run meanwhile.
  void before_long_work();
  /// Tells it that the host has run code, which may have changed anything.
  void note_host_work();
  /// Tells it that the host has had to make a frame, or an array of its own.
  void note_host_frame();
  void note_host_array();
  /// Compares the innermost activation's arrays with the host's, if that has run code since.
  void refresh_registers();
  /// Completes the current instruction with the host's result. An unbound one ends a `for` loop.
  void resume(Value result);
  /// Goes on at an instruction of the innermost activation.
  void jump_to(int position) { top().current = &top().program->instructions[position]; }
  /// Ends the innermost activation.
  void pop();
  /// Forgets all pending work after a failure, and unbinds the variables that waited for it.
  void abandon();
  /// Lets go of everything, so that it can start again.
  void clear();

  int depth() const { return depth_; }
  Activation& activation(int level) { return activations_[level]; }
  Activation& top() { return activations_[depth_ - 1]; }
  Value* registers_of(const Activation& activation) { return registers_.get() + activation.base; }

  static constexpr int max_registers = 4096;

  Pending pending;
  bool has_computed = false;  ///< Whether it has done an array operation, or a long loop.
  int64_t epoch = 0;          ///< Counts the times that the host has run code.

  /// Does the current instruction in the general way. False if the host has to.
  bool step();
  /// The same, with the pause and the timing that may be due.
  bool step_alone() {
    if (Held::wants_pause) pause();
    return pending.is_timed ? timed_step() : step();
  }

  // For the micro-ops of typed code.

  /// Not while work is pending under a strict mode, or memory is about to change.
  bool can_run_typed_code() const {
    return !Held::wants_pause &&
           (pending.is_empty() || !(pending.is_strict() || pending.has_stores()));
  }
  /// Gives up what is deferred, and steps until typed code can run. Null if the host is needed.
  const MicroOp* enter_typed_code();
  bool try_call(const Instruction& instruction, Arguments operands);
  bool try_return();
  void append(const Object& list, const Value& item);
  void count_array_operation() {
    balance_ += gain_per_array_operation;
    fuel -= fuel_per_array_operation;
    fuel_given_ -= fuel_per_array_operation;
  }

  OuterVariables outers;
  Leaves leaves;
  char* located = nullptr;  ///< An element that has been read, and is about to be written.
  int64_t fuel = 0;         ///< The instructions until it next looks at the clock and the balance.
  int64_t fuel_to_unwind = 0;  ///< Under this, a loop returns to `run` before it goes on.

 private:
  /// Deeper calls are the host's, which knows its own limit on recursion.
  static constexpr int max_depth = 48;
  /// In rough nanoseconds that are saved, and in instructions that take as long.
  static constexpr int64_t gain_per_array_operation = 200;
  static constexpr int64_t gain_per_slow_call = 2000;
  static constexpr int64_t gain_per_draw = 300;
  static constexpr int64_t fuel_per_array_operation = 30;

  void drop_unread(const Group& group) override;
  void commit() override;
  void settle_arrays() override;

  Value compute(const Instruction& instruction, Arguments operands);
  Value compute_operator(const Instruction& instruction, Arguments operands);
  Value compute_with_list(const Instruction& instruction, Arguments operands);
  Value read_attribute(const Instruction& instruction, const Value& object);
  Value read_item(const Instruction& instruction, Arguments operands);
  Value call_builtin(const Instruction& instruction, Arguments operands);
  void begin(Host& host);
  void activate(const Value& function, int base);
  bool try_enter(const Value& callable, Arguments arguments, std::span<const Name* const> keywords);
  bool try_loop(const Instruction& instruction);
  bool try_quietly(const Instruction& instruction, Value&& result);
  bool try_outer(const Instruction& instruction);
  Value ask_quietly(const Instruction& instruction, Arguments operands);
  Value ask_for_substitute(const Instruction& instruction, Arguments operands);
  void complete(const Instruction& instruction, Value&& result);
  void release_operands(const Instruction& instruction, const Activation& activation) {
    for (const int place : instruction.used_up) registers_of(activation)[place].reset();
  }
  void deliver_reports();
  bool timed_step();
  void refresh(Value& value);
  bool try_refuel(const Instruction& jump);
  bool is_pause_due();
  void pause_if_due();
  void pause();
  /// Whether it is time to look at the clock, which recursion without loops must do too.
  bool count_call() { return ++calls_ % 1024 == 0; }
  int64_t balance();
  void open_accounts();
  void count_quiet_operation(const Value& result);
  void count_report();
  void judge(const Activation& activation);

  Host* host_ = nullptr;
  std::unique_ptr<Value[]> registers_ = std::make_unique<Value[]>(max_registers);
  Activation activations_[max_depth];
  int depth_ = 0;
  bool is_committed_ = false;
  bool keeps_accounts_ = true;

  int64_t fuel_given_ = 0;
  int64_t balance_ =
      0;  ///< The nanoseconds that it reckons to have saved the host, less those lost.
  int64_t best_balance_ = 0;
  int64_t last_pause_ns_ = 0;
  unsigned calls_ = 0;
  unsigned quiet_operations_ = 0;
};

}  // namespace stridewise::machine
