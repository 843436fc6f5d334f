// The process, its first thread, and its forks.
#pragma once

#include <cstdint>

namespace stridewise::system {

std::int64_t process_id() noexcept;

bool is_main_thread() noexcept;

using ForkHandler = void (*)();

/// Has the forking thread call these at each fork, where the system has forks. Any may be null.
void call_around_forks(ForkHandler before, ForkHandler in_parent, ForkHandler in_child) noexcept;

}  // namespace stridewise::system
