#include "io/file.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

#include "core/dimension.hpp"
#include "core/message.hpp"
#include "loop/parallel.hpp"
#include "stridewise/npy.hpp"
#include "system/files.hpp"
#include "system/process.hpp"

namespace stridewise {
namespace {

using system::FileKind;

/// Reads and writes of this size leave room for an interrupt.
constexpr int64_t max_piece_bytes = 16 << 20;

const char* checked_name(const std::string& path) {
  if (path.find('\0') != std::string::npos) throw OSError(EINVAL, path);
  return path.c_str();
}

}  // namespace

OSError::OSError(int code, const std::string& path)
    : Error(message(
          {"[Errno ", code, "] ", std::generic_category().message(code), ": '", path, "'"})),
      code_(code),
      path_(path) {}

InputFile::InputFile(std::string path)
    : path_(std::move(path)), descriptor_(system::open_for_reading(checked_name(path_))) {
  if (descriptor_ < 0) throw OSError(errno, path_);
  system::FileStatus status{};
  int code = system::read_status(descriptor_, status) == 0 ? 0 : errno;
  if (code == 0 && status.kind != FileKind::regular) {
    code = status.kind == FileKind::folder ? EISDIR : ESPIPE;
  }
  if (code != 0) {
    system::close_file(descriptor_);
    throw OSError(code, path_);
  }
  size_ = status.size;
}

InputFile::~InputFile() { system::close_file(descriptor_); }

int64_t InputFile::read(char* bytes, int64_t count, int64_t offset) const {
  const LongWork scope(count);
  int64_t done = 0;
  while (done < count) {
    const int64_t piece = system::read_at(descriptor_, bytes + done,
                                          smaller(count - done, max_piece_bytes), offset + done);
    if (piece == 0) break;
    if (piece < 0 && errno != EINTR) throw OSError(errno, path_);
    done += larger(piece, 0);
    poll_interrupt();
  }
  return done;
}

OutputFile::~OutputFile() { abandon(); }

void OutputFile::open() {
  system::FileStatus earlier{};
  const bool exists = system::read_status(checked_name(path_), earlier) == 0;
  // Whoever made an empty file, as with mkstemp, may hold it open.
  was_empty_ = exists && earlier.kind == FileKind::regular && earlier.size == 0;
  if (was_empty_ || (exists && earlier.kind != FileKind::regular)) return open_in_place();
  // A rename would get past the earlier file's write protection.
  if (exists) check(system::check_writable(path_.c_str()));
  replaces_ = exists;
  // It is absolute, since another thread may change the working folder meanwhile.
  std::optional<std::string> target = system::without_links(path_);
  if (!target) throw OSError(ELOOP, path_);
  target_ = std::move(*target);
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    std::string name =
        message({system::folder_of(target_), ".stridewise-", system::process_id(), "-", attempt});
    descriptor_ = system::create_file(name.c_str(), exists ? &earlier : nullptr);
    if (descriptor_ >= 0) {
      draft_ = std::move(name);
    } else if (errno != EEXIST) {
      check(descriptor_);
    }
  }
}

void OutputFile::open_in_place() {
  const LongWork scope(INT64_MAX);  // A pipe waits for its reader.
  while ((descriptor_ = system::open_for_writing(path_.c_str())) < 0) {
    if (errno != EINTR) check(descriptor_);
    poll_interrupt_now();
  }
}

void OutputFile::write(std::string_view bytes) const {
  const LongWork scope(std::ssize(bytes));
  while (!bytes.empty()) {
    const int64_t count = system::write_some(descriptor_, bytes.substr(0, max_piece_bytes));
    if (count < 0 && errno != EINTR) throw OSError(errno, path_);
    bytes.remove_prefix(larger(count, 0));
    if (!bytes.empty()) poll_interrupt_now();
  }
}

void OutputFile::finish() {
  const LongWork scope(INT64_MAX);
  if (replaces_) {
    // Otherwise a power cut could leave the earlier file's name on one without data.
    check(system::flush_to_disk(descriptor_));
    poll_interrupt_now();
  }
  check(system::close_file(std::exchange(descriptor_, -1)));
  if (!draft_.empty()) check(system::move_file(draft_.c_str(), target_.c_str()));
  draft_.clear();
}

void OutputFile::abandon() noexcept {
  if (descriptor_ >= 0) {
    if (was_empty_) system::make_empty(descriptor_);
    system::close_file(std::exchange(descriptor_, -1));
  }
  if (!draft_.empty()) system::remove_file(draft_.c_str());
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
