// Files that are read and written whole. Every failure is an OSError with the user's path.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace stridewise {

/// A regular file, open for reading.
class InputFile {
 public:
  explicit InputFile(std::string path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  std::int64_t size() const { return size_; }

  /// Reads `count` bytes from `offset` on, and returns how many there were.
  std::int64_t read(char* bytes, std::int64_t count, std::int64_t offset) const;

 private:
  std::string path_;
  int descriptor_;
  std::int64_t size_ = 0;
};

/// Writes the pieces to a new file, which then takes the place and the permissions of the one at
/// `path`, or of the one that a link there names. A device, a pipe or an empty file is written
/// directly.
void replace_file(const std::string& path, std::initializer_list<std::string_view> pieces);

}  // namespace stridewise
