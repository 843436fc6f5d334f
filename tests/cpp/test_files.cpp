// What tests/python/cpp/test_cpp_parity.py cannot see of .npy files: paths and failed writes.
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>

#ifndef _WIN32
#include <sys/resource.h>
#endif

#include "check.hpp"

namespace {

namespace fs = std::filesystem;

struct TemporaryFolder {
  TemporaryFolder() { CHECK(fs::create_directory(path)); }
  ~TemporaryFolder() { fs::remove_all(path); }

  std::string path =
      (fs::temp_directory_path() / "stridewise-").string() + std::to_string(std::random_device()());
};

}  // namespace

TEST(saving_replaces_a_file_of_any_name) {
  const TemporaryFolder folder;
  const std::string path = folder.path + "/\xce\xb1.npy";
  // These bytes would not survive a file that is opened as text.
  const Tensor bytes = array({10, 13, 10, 26, 1}, DType::uint8);
  save(path, arange(3));
  save(path, bytes);
  CHECK_SAME(load(path), bytes);
  CHECK(fs::exists(fs::path(folder.path) / u8"\u03b1.npy"));
  CHECK(std::distance(fs::directory_iterator(folder.path), {}) == 1);
}

// Windows has neither a limit on a file's size nor such permissions.
#ifndef _WIN32
TEST(a_failed_save_leaves_the_earlier_file_and_nothing_else) {
  const TemporaryFolder folder;
  const std::string path = folder.path + "/a.npy";
  const std::string empty_path = folder.path + "/empty.npy";
  save(path, arange(3));
  fs::copy_file(path, empty_path);
  fs::resize_file(empty_path, 0);
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{4096, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  int code = 0;
  setrlimit(RLIMIT_FSIZE, &small);
  try {
    save(path, arange(1000));
  } catch (const OSError& error) {
    code = error.code();
  }
  CHECK_THROWS(OSError, "too large", save(empty_path, arange(1000)));
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  CHECK(code == EFBIG);
  CHECK_SAME(load(path), arange(3));
  CHECK(fs::is_empty(empty_path));
  CHECK(std::distance(fs::directory_iterator(folder.path), {}) == 2);
}

TEST(saving_keeps_a_link_and_the_permissions) {
  const TemporaryFolder folder;
  const std::string link = folder.path + "/link";
  const std::string path = folder.path + "/a.npy";
  fs::create_symlink("a.npy", link);
  save(link, arange(3));
  fs::permissions(path, fs::perms(0640));
  save(link, arange(4));
  CHECK(fs::is_symlink(link) && fs::status(path).permissions() == fs::perms(0640));
  CHECK_SAME(load(path), arange(4));
}
#endif

TEST(a_bad_path_is_named) {
  const TemporaryFolder folder;
  const std::string missing = folder.path + "/missing/a.npy";
  CHECK_THROWS(OSError, "No such file or directory: '" + missing, load(missing));
  CHECK_THROWS(OSError, "No such file or directory: '" + missing, save(missing, arange(1)));
  CHECK_THROWS(OSError, "Is a directory", load(folder.path));
  CHECK_THROWS(OSError, "Is a directory", save(folder.path, arange(1)));
  CHECK_THROWS(OSError, "Invalid", save(folder.path + std::string("/a\0b", 4), arange(1)));
}

TEST(saving_fills_an_empty_file_that_is_open) {
  const TemporaryFolder folder;
  const std::string path = folder.path + "/a.npy";
  std::ofstream held(path);
  save(path, arange(3));
  CHECK(held.seekp(0, std::ios::end).tellp() == 128 + 3 * 8);
  held.close();
  CHECK_SAME(load(path), arange(3));
}
