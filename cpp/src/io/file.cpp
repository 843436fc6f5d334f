#include "io/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <system_error>
#include <tuple>
#include <utility>

#include "core/dimension.hpp"
#include "core/message.hpp"
#include "loop/parallel.hpp"
#include "stridewise/npy.hpp"

namespace stridewise {
namespace {

/// Reads and writes of this size leave room for an interrupt.
constexpr int64_t max_piece_bytes = 16 << 20;
constexpr int max_links = 40;

const char* checked_name(const std::string& path) {
  if (path.find('\0') != std::string::npos) throw OSError(EINVAL, path);
  return path.c_str();
}

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

/// Unlike realpath, this also follows a link to a file that does not exist yet.
std::string without_links(const std::string& path) {
  // Another thread may change the working folder meanwhile.
  char folder[PATH_MAX];
  const bool is_relative = !path.empty() && path[0] != '/' && getcwd(folder, sizeof(folder));
  std::string target = is_relative ? message({folder, "/", path}) : path;
  for (int i = 0; i < max_links; ++i) {
    char link[PATH_MAX];
    const ssize_t size = readlink(target.c_str(), link, sizeof(link));
    if (size <= 0) return target;
    target = (link[0] == '/' ? std::string() : folder_of(target)).append(link, size);
  }
  throw OSError(ELOOP, path);
}

}  // namespace

OSError::OSError(int code, const std::string& path)
    : Error(message(
          {"[Errno ", code, "] ", std::generic_category().message(code), ": '", path, "'"})),
      code_(code),
      path_(path) {}

// Without O_NONBLOCK, opening a pipe would wait for a writer.
InputFile::InputFile(std::string path)
    : path_(std::move(path)),
      descriptor_(open(checked_name(path_), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) throw OSError(errno, path_);
  struct stat status{};
  int code = fstat(descriptor_, &status) == 0 ? 0 : errno;
  if (code == 0 && !S_ISREG(status.st_mode)) code = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
  if (code != 0) {
    close(descriptor_);
    throw OSError(code, path_);
  }
  size_ = status.st_size;
}

InputFile::~InputFile() { close(descriptor_); }

int64_t InputFile::read(char* bytes, int64_t count, int64_t offset) const {
  const LongWork scope(count);
  int64_t done = 0;
  while (done < count) {
    const ssize_t piece =
        pread(descriptor_, bytes + done, smaller(count - done, max_piece_bytes), offset + done);
    if (piece == 0) break;
    if (piece < 0 && errno != EINTR) throw OSError(errno, path_);
    done += larger(piece, 0);
    poll_interrupt();
  }
  return done;
}

OutputFile::~OutputFile() { abandon(); }

void OutputFile::open() {
  struct stat earlier{};
  const bool exists = stat(checked_name(path_), &earlier) == 0;
  // Whoever made an empty file, as with mkstemp, may hold it open.
  was_empty_ = exists && S_ISREG(earlier.st_mode) && earlier.st_size == 0;
  if (was_empty_ || (exists && !S_ISREG(earlier.st_mode))) return open_in_place();
  // A rename would get past the earlier file's write protection.
  if (exists) check(faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS));
  replaces_ = exists;
  target_ = without_links(path_);
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    std::string name = message({folder_of(target_), ".stridewise-", getpid(), "-", attempt});
    // Nobody may open the draft of a private file before it has that file's permissions.
    descriptor_ =
        ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
    if (descriptor_ >= 0) {
      draft_ = std::move(name);
    } else if (errno != EEXIST) {
      check(descriptor_);
    }
  }
  // Some file systems have no permissions, which is no reason to lose the data.
  if (exists) fchmod(descriptor_, earlier.st_mode & 07777);
}

void OutputFile::open_in_place() {
  const LongWork scope(INT64_MAX);  // A pipe waits for its reader.
  while ((descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC)) < 0) {
    if (errno != EINTR) check(descriptor_);
    poll_interrupt_now();
  }
}

void OutputFile::write(std::string_view bytes) const {
  const LongWork scope(std::ssize(bytes));
  while (!bytes.empty()) {
    const ssize_t count =
        ::write(descriptor_, bytes.data(), smaller(std::ssize(bytes), max_piece_bytes));
    if (count < 0 && errno != EINTR) throw OSError(errno, path_);
    bytes.remove_prefix(larger(count, 0));
    if (!bytes.empty()) poll_interrupt_now();
  }
}

void OutputFile::finish() {
  const LongWork scope(INT64_MAX);
  if (replaces_) {
    // Otherwise a power cut could leave the earlier file's name on one without data.
    check(fsync(descriptor_));
    poll_interrupt_now();
  }
  check(close(std::exchange(descriptor_, -1)));
  if (!draft_.empty()) check(std::rename(draft_.c_str(), target_.c_str()));
  draft_.clear();
}

void OutputFile::abandon() noexcept {
  if (descriptor_ >= 0) {
    if (was_empty_) std::ignore = ftruncate(descriptor_, 0);
    close(std::exchange(descriptor_, -1));
  }
  if (!draft_.empty()) unlink(draft_.c_str());
  draft_.clear();
}

void OutputFile::check(int result) const {
  if (result < 0) throw OSError(errno, path_);
}

void replace_file(const std::string& path, std::initializer_list<std::string_view> pieces) {
  OutputFile file(path);
  file.open();
  for (const std::string_view piece : pieces) file.write(piece);
  file.finish();
}

}  // namespace stridewise
