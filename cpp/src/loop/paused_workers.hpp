// For a host that runs coroutines from its `HostHooks::poll`.
#pragma once

#include <mutex>

namespace stridewise {

/// While it lives, the workers of the loop that is being polled wait, and do not touch the calling
/// thread's stack. So the host may lend that stack to other code, as Python's greenlets do.
class PausedWorkers {
 public:
  PausedWorkers();

 private:
  std::unique_lock<std::mutex> gate_;
};

}  // namespace stridewise
