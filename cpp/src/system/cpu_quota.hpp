// The processor time that Linux's control groups grant this process, as in a container.
#pragma once

#include <optional>
#include <string>

namespace stridewise::system {

/// The tightest quota of the process's group and of those above it, in processors, rounded up.
/// `root` is the folder that holds /proc and /sys.
std::optional<int> cpu_quota(const std::string& root = "");

}  // namespace stridewise::system
