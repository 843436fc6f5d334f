#include "system/cpu_quota.hpp"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <fstream>
#include <sstream>
#include <vector>

namespace stridewise::system {
namespace {

using std::int64_t;
using std::string;

/// A place where the groups below `top` are folders.
struct Mount {
  bool is_unified;  ///< Version 2, which has one tree for all controllers.
  string top;
  string folder;
};

bool lists_cpu(const string& names) { return ("," + names + ",").find(",cpu,") != string::npos; }

std::vector<Mount> find_mounts(const string& root) {
  // Some sandboxes show the usual folders without listing them as mounts.
  std::vector<Mount> mounts{{true, "", "/sys/fs/cgroup"}, {false, "", "/sys/fs/cgroup/cpu"}};
  std::ifstream file(root + "/proc/self/mountinfo");
  for (string line; std::getline(file, line);) {
    if (line.find(" - cgroup") == string::npos) continue;
    std::istringstream words(line);
    string word, top, folder, type, options;  // NOLINT(readability-isolate-declaration)
    words >> word >> word >> word >> top >> folder;
    while (words && word != "-") words >> word;
    words >> type >> word >> options;
    if (type == "cgroup2" || lists_cpu(options)) {
      mounts.push_back({type == "cgroup2", top == "/" ? "" : top, folder});
    }
  }
  return mounts;
}

/// INT_MAX if the group has no quota, which its files spell "max" or -1.
int64_t quota_of_group(const string& folder, bool is_unified) {
  int64_t time = 0;
  int64_t period = 0;
  if (is_unified) {
    std::ifstream(folder + "/cpu.max") >> time >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> time;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return time > 0 && period > 0 ? (time - 1) / period + 1 : INT_MAX;
}

}  // namespace

std::optional<int> cpu_quota(const string& root) {
  const std::vector<Mount> mounts = find_mounts(root);
  int64_t quota = INT_MAX;
  std::ifstream file(root + "/proc/self/cgroup");
  string number, controllers, group;  // NOLINT(readability-isolate-declaration)
  while (std::getline(file, number, ':') && std::getline(file, controllers, ':') &&
         std::getline(file, group)) {
    if (!controllers.empty() && !lists_cpu(controllers)) continue;
    for (const Mount& mount : mounts) {
      if (mount.is_unified != controllers.empty()) continue;
      const bool is_below = (group + "/").starts_with(mount.top + "/");
      string path = is_below ? group.substr(mount.top.size()) + "/" : "/";
      for (size_t end; (end = path.rfind('/')) != string::npos;) {
        path.resize(end);
        const string folder = string(root).append(mount.folder).append(path);
        quota = std::min(quota, quota_of_group(folder, mount.is_unified));
      }
    }
  }
  return quota < INT_MAX ? std::optional(static_cast<int>(quota)) : std::nullopt;
}

}  // namespace stridewise::system
