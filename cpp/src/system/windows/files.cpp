#ifdef _WIN32

#include "system/files.hpp"

#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

#include <cerrno>
#include <new>

#include "system/windows/api.hpp"

namespace stridewise::system {
namespace {

/// Empty, which names no file, unless the path is UTF-8.
std::wstring to_wide(const char* path) {
  const int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, nullptr, 0);
  std::wstring wide(length > 0 ? length - 1 : 0, L'\0');
  if (length > 0) MultiByteToWideChar(CP_UTF8, 0, path, -1, wide.data(), length);
  return wide;
}

/// The path that `fill(buffer, length)` gives, as UTF-8. It first says how long that is.
template <class Fill>
std::optional<std::string> path_from(const Fill& fill) {
  std::wstring wide(fill(nullptr, 0), L'\0');
  const auto length = static_cast<int>(fill(wide.data(), static_cast<DWORD>(wide.size())));
  if (length == 0 || length > std::ssize(wide)) return std::nullopt;
  std::string path(3 * wide.size(), '\0');
  path.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), length, path.data(),
                                  static_cast<int>(path.size()), nullptr, nullptr));
  return path;
}

int fail_with_last_error() {
  switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND: errno = ENOENT; break;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_USER_MAPPED_FILE: errno = EACCES; break;
    case ERROR_DISK_FULL: errno = ENOSPC; break;
    case ERROR_INVALID_NAME: errno = EINVAL; break;
    default: errno = EIO;
  }
  return -1;
}

/// A handle that can only be asked about its file, or folder, and that is in nobody's way.
struct Inquiry {
  explicit Inquiry(const std::wstring& path)
      : handle(CreateFileW(path.c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                           nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr)) {}
  Inquiry(const Inquiry&) = delete;
  Inquiry& operator=(const Inquiry&) = delete;
  ~Inquiry() {
    if (handle != INVALID_HANDLE_VALUE) CloseHandle(handle);
  }

  HANDLE handle;
};

int read_handle_status(HANDLE handle, FileStatus& status) {
  status = {FileKind::other, 0, 0};
  if (handle == INVALID_HANDLE_VALUE) return fail_with_last_error();
  if (GetFileType(handle) != FILE_TYPE_DISK) return 0;
  BY_HANDLE_FILE_INFORMATION facts;
  if (!GetFileInformationByHandle(handle, &facts)) return fail_with_last_error();
  const bool is_folder = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
  status.kind = is_folder ? FileKind::folder : FileKind::regular;
  status.size = std::int64_t{facts.nFileSizeHigh} << 32 | facts.nFileSizeLow;
  return 0;
}

int open_file(const char* path, int flags) {
  const int descriptor =
      _wopen(to_wide(path).c_str(), flags | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
  if (descriptor >= 0 || errno != EACCES) return descriptor;
  // Windows says no more of a folder than of a protected file.
  FileStatus status{};
  errno = read_status(path, status) == 0 && status.kind == FileKind::folder ? EISDIR : EACCES;
  return -1;
}

}  // namespace

int read_status(const char* path, FileStatus& status) {
  const std::wstring wide = to_wide(path);
  return read_handle_status(Inquiry(wide).handle, status);
}

int read_status(int descriptor, FileStatus& status) {
  return read_handle_status(reinterpret_cast<HANDLE>(_get_osfhandle(descriptor)), status);
}

int check_writable(const char* path) { return _waccess(to_wide(path).c_str(), W_OK); }

std::string folder_of(const std::string& path) {
  return path.substr(0, path.find_last_of("/\\") + 1);
}

// A link to a file that does not exist is replaced, and not followed.
std::optional<std::string> without_links(const std::string& path) {
  const std::wstring wide = to_wide(path.c_str());
  if (const Inquiry file(wide); file.handle != INVALID_HANDLE_VALUE) {
    const auto final_name = [&](wchar_t* buffer, DWORD length) {
      return GetFinalPathNameByHandleW(file.handle, buffer, length, 0);
    };
    if (auto target = path_from(final_name)) return target;
  }
  const auto full_name = [&](wchar_t* buffer, DWORD length) {
    return GetFullPathNameW(wide.c_str(), length, buffer, nullptr);
  };
  return path_from(full_name).value_or(path);
}

int open_for_reading(const char* path) { return open_file(path, _O_RDONLY); }

int open_for_writing(const char* path) { return open_file(path, _O_WRONLY); }

// A new file has the access rules that its folder hands down.
int create_file(const char* path, const FileStatus*) {
  return open_file(path, _O_WRONLY | _O_CREAT | _O_EXCL);
}

std::int64_t read_at(int descriptor, char* bytes, std::int64_t count, std::int64_t offset) {
  if (_lseeki64(descriptor, offset, SEEK_SET) < 0) return -1;
  return _read(descriptor, bytes, static_cast<unsigned>(count));
}

std::int64_t write_some(int descriptor, std::string_view bytes) {
  return _write(descriptor, bytes.data(), static_cast<unsigned>(bytes.size()));
}

int flush_to_disk(int descriptor) { return _commit(descriptor); }

int make_empty(int descriptor) { return _chsize(descriptor, 0); }

int close_file(int descriptor) { return _close(descriptor); }

int move_file(const char* from, const char* to) {
  const std::wstring names[] = {to_wide(from), to_wide(to)};
  const bool is_moved = MoveFileExW(names[0].c_str(), names[1].c_str(), MOVEFILE_REPLACE_EXISTING);
  return is_moved ? 0 : fail_with_last_error();
}

int remove_file(const char* path) noexcept {
  try {
    return _wunlink(to_wide(path).c_str());
  } catch (const std::bad_alloc&) {
    errno = ENOMEM;
    return -1;
  }
}

}  // namespace stridewise::system

#endif
