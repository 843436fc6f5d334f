// Files that are read and written whole. Every failure is an OSError with the user's path.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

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

/// A new file that, once finished, takes the place and the permissions of the one at `path`, or of
/// the one that a link there names. A device, a pipe or an empty file is written directly.
class OutputFile {
 public:
  explicit OutputFile(std::string path) : path_(std::move(path)) {}
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void open();
  int descriptor() const { return descriptor_; }
  void write(std::string_view bytes) const;
  void finish();
  /// Unless it is finished, removes the draft, or empties a file that was empty.
  void abandon() noexcept;

 private:
  void open_in_place();
  void check(int result) const;

  std::string path_;
  std::string target_;
  std::string draft_;
  int descriptor_ = -1;
  bool was_empty_ = false;
  bool replaces_ = false;
};

/// Writes the pieces to an `OutputFile`.
void replace_file(const std::string& path, std::initializer_list<std::string_view> pieces);

}  // namespace stridewise
