// Files by path and by descriptor. A negative result is a failure, whose cause is then in `errno`.
// On Windows a path is UTF-8, and a descriptor is the C runtime's. No child process inherits one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace stridewise::system {

enum class FileKind : std::uint8_t { regular, folder, other };

struct FileStatus {
  FileKind kind;
  std::int64_t size;
  unsigned permissions;
};

int read_status(const char* path, FileStatus& status);
int read_status(int descriptor, FileStatus& status);

/// Fails unless this process may write to the file.
int check_writable(const char* path);

/// The part of a path before the file's own name, with its last separator.
std::string folder_of(const std::string& path);

/// The absolute path of the file that links lead to, which need not exist. None if they never end.
std::optional<std::string> without_links(const std::string& path);

/// These give a descriptor. The first does not wait for a pipe's writer.
int open_for_reading(const char* path);
int open_for_writing(const char* path);
/// Fails with EEXIST if the name is taken. The file gets the permissions of `model`, if any.
int create_file(const char* path, const FileStatus* model);

/// These give the number of bytes that they moved, of at most 2**31 - 1.
std::int64_t read_at(int descriptor, char* bytes, std::int64_t count, std::int64_t offset);
std::int64_t write_some(int descriptor, std::string_view bytes);

int flush_to_disk(int descriptor);
int make_empty(int descriptor);
int close_file(int descriptor);

/// Renames a file in one step, also if `to` exists.
int move_file(const char* from, const char* to);
int remove_file(const char* path) noexcept;

}  // namespace stridewise::system
