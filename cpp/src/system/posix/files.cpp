#ifndef _WIN32

#include "system/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdio>

namespace stridewise::system {
namespace {

constexpr int max_links = 40;

FileStatus to_status(const struct stat& native) {
  const FileKind kind = S_ISREG(native.st_mode)   ? FileKind::regular
                        : S_ISDIR(native.st_mode) ? FileKind::folder
                                                  : FileKind::other;
  return {kind, native.st_size, native.st_mode & 07777U};
}

}  // namespace

int read_status(const char* path, FileStatus& status) {
  struct stat native{};
  const int result = stat(path, &native);
  status = to_status(native);
  return result;
}

int read_status(int descriptor, FileStatus& status) {
  struct stat native{};
  const int result = fstat(descriptor, &native);
  status = to_status(native);
  return result;
}

int check_writable(const char* path) { return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS); }

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

std::optional<std::string> without_links(const std::string& path) {
  char folder[PATH_MAX];
  const bool is_relative = !path.empty() && path[0] != '/' && getcwd(folder, sizeof(folder));
  std::string target = is_relative ? std::string(folder).append("/").append(path) : path;
  for (int i = 0; i < max_links; ++i) {
    char link[PATH_MAX];
    const ssize_t size = readlink(target.c_str(), link, sizeof(link));
    if (size <= 0) return target;
    target = (link[0] == '/' ? std::string() : folder_of(target)).append(link, size);
  }
  return std::nullopt;
}

int open_for_reading(const char* path) { return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); }

int open_for_writing(const char* path) { return open(path, O_WRONLY | O_CLOEXEC); }

int create_file(const char* path, const FileStatus* model) {
  // Nobody may open the draft of a private file before it has that file's permissions.
  const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, model ? 0600 : 0666);
  // Some file systems have no permissions, which is no reason to lose the data.
  if (descriptor >= 0 && model) fchmod(descriptor, model->permissions);
  return descriptor;
}

std::int64_t read_at(int descriptor, char* bytes, std::int64_t count, std::int64_t offset) {
  return pread(descriptor, bytes, count, offset);
}

std::int64_t write_some(int descriptor, std::string_view bytes) {
  return write(descriptor, bytes.data(), bytes.size());
}

int flush_to_disk(int descriptor) { return fsync(descriptor); }

int make_empty(int descriptor) { return ftruncate(descriptor, 0); }

int close_file(int descriptor) { return close(descriptor); }

int move_file(const char* from, const char* to) { return std::rename(from, to); }

int remove_file(const char* path) noexcept { return unlink(path); }

}  // namespace stridewise::system

#endif
