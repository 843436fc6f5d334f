// What long work owes the interpreter: its GIL, its signal handlers, and a clean exit.
#pragma once

namespace stridewise::python {

/// From now on, long work releases the GIL and can be ended by Ctrl-C.
void install_host_hooks();

/// While it lives, it has a say in this thread's long work.
class Supervisor {
 public:
  Supervisor() noexcept;
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  /// Comes just before other threads get the GIL.
  virtual void before_release() = 0;
  /// Whether signal handlers have to wait until the work has ended.
  virtual bool holds_signals() const = 0;

 protected:
  ~Supervisor();

 private:
  Supervisor* outer_;
};

/// Never returns. An exiting interpreter before 3.14 ends each daemon thread that asks for the GIL
/// by unwinding its stack, which C++ frames do not survive. Such a thread sleeps here instead.
[[noreturn]] void sleep_until_exit() noexcept;

/// Returns `function()`, a call of CPython's API that may wait for the GIL. It must not throw.
template <class Function>
auto surviving_exit(const Function& function) {
  struct Guard {
    ~Guard() {
      if (is_unwinding) sleep_until_exit();
    }
    bool is_unwinding = true;
  } guard;
  const auto result = function();
  guard.is_unwinding = false;
  return result;
}

}  // namespace stridewise::python
