#include "io/npy_header.hpp"

#include "core/shape_rules.hpp"

namespace stridewise {
namespace {

using std::string_view;

constexpr string_view magic = "\x93NUMPY";
constexpr char native_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

/// Such as "f8": without the byte order.
std::string type_code(DType dtype) {
  const char letter = dtype == DType::bfloat16 ? 'V' : "buifc"[static_cast<int>(kind(dtype))];
  return letter + to_text(itemsize(dtype));
}

/// Other programs than NumPy may also spell float64 as "d", or by its name.
bool is_spelled(DType dtype, string_view code) {
  constexpr string_view letters = "?bBhHiIqQeEfdFD";
  static_assert(letters.size() == dtype_count);
  return code == type_code(dtype) || code == name(dtype) ||
         code == letters.substr(static_cast<int>(dtype), 1);
}

/// Reads the Python literals that a header may hold.
class Scanner {
 public:
  explicit Scanner(string_view text) : text_(text) {}

  [[noreturn]] void fail_expecting(const char* what) const {
    fail<ValueError>({"its header is damaged (expected ", what, " at character ", next_, ")"});
  }

  bool accept(string_view token) {
    skip_spaces();
    if (!text_.substr(next_).starts_with(token)) return false;
    next_ += token.size();
    return true;
  }

  void expect(const char* token) {
    if (!accept(token)) fail_expecting(token);
  }

  void expect_end() {
    skip_spaces();
    if (next_ < text_.size()) fail_expecting("the end");
  }

  string_view read_string() {
    accept("u");  // Python 2 marked Unicode so.
    if (!accept("'") && !accept("\"")) fail_expecting("a string");
    const char quote = text_[next_ - 1];
    const size_t start = next_;
    // Only printable characters, since a message may show them.
    while (peek() != quote && peek() >= ' ' && peek() <= '~') ++next_;
    if (peek() != quote) fail_expecting("a closing quote");
    return text_.substr(start, next_++ - start);
  }

  bool read_bool() {
    if (accept("True")) return true;
    if (!accept("False")) fail_expecting("True or False");
    return false;
  }

  Shape read_shape() {
    Shape shape;
    expect("(");
    while (!accept(")")) {
      shape.push_back(read_length());
      check_ndim(shape.size());
      if (accept(",")) continue;
      expect(shape.size() == 1 ? "," : ")");
      break;
    }
    return shape;
  }

 private:
  char peek() const { return next_ < text_.size() ? text_[next_] : '\0'; }

  void skip_spaces() {
    while (peek() == ' ' || peek() == '\t' || peek() == '\n' || peek() == '\r') ++next_;
  }

  int64_t read_length() {
    const int sign = accept("-") ? -1 : 1;
    const size_t start = next_;
    int64_t length = 0;
    for (; peek() >= '0' && peek() <= '9'; ++next_) {
      if (!try_multiply(length, 10) || __builtin_add_overflow(length, peek() - '0', &length)) {
        fail_expecting("a length below 2**63");
      }
    }
    if (next_ == start) fail_expecting("a length");
    accept("L");  // Python 2 wrote long integers so.
    return sign * length;
  }

  string_view text_;
  size_t next_ = 0;
};

void read_dtype(Scanner& scanner, NpyHeader& header) {
  if (scanner.accept("[")) fail<ValueError>({"its structured dtype is not supported"});
  const string_view descr = scanner.read_string();
  const bool has_order = descr.find_first_of("<>|=") == 0;
  const string_view code = descr.substr(has_order ? 1 : 0);
  if (code.starts_with('O')) {
    fail<ValueError>({"it holds an object array, and Stridewise never unpickles"});
  }
  for (int i = 0; i < dtype_count; ++i) {
    header.dtype = static_cast<DType>(i);
    if (!is_spelled(header.dtype, code)) continue;
    header.is_swapped = descr[0] == (native_order == '<' ? '>' : '<') &&
                        itemsize(header.dtype) > 1 && header.dtype != DType::bfloat16;
    return;
  }
  fail<ValueError>({"its dtype ", std::string(descr), " is not supported"});
}

NpyHeader read_dictionary(Scanner scanner) {
  NpyHeader header{};
  bool has_dtype = false;
  bool has_order = false;
  bool has_shape = false;
  scanner.expect("{");
  while (!scanner.accept("}")) {
    const string_view key = scanner.read_string();
    scanner.expect(":");
    if (key == "descr") {
      read_dtype(scanner, header);
      has_dtype = true;
    } else if (key == "fortran_order") {
      header.order = scanner.read_bool() ? Order::fortran : Order::c;
      has_order = true;
    } else if (key == "shape") {
      header.shape = scanner.read_shape();
      has_shape = true;
    } else {
      fail<ValueError>({"its header has the unknown key '", std::string(key), "'"});
    }
    if (scanner.accept(",")) continue;
    scanner.expect("}");
    break;
  }
  scanner.expect_end();
  if (!has_dtype || !has_order || !has_shape) {
    fail<ValueError>({"its header lacks one of descr, fortran_order and shape"});
  }
  check_shape(header.shape, itemsize(header.dtype));
  return header;
}

/// Removes the first `count` bytes, and returns them.
string_view take_bytes(string_view& bytes, size_t count) {
  if (bytes.size() < count) fail<ValueError>({"it is truncated within its header"});
  const string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

int64_t take_number(string_view& bytes, size_t width) {
  int64_t number = 0;
  const string_view digits = take_bytes(bytes, width);
  for (size_t i = width; i-- > 0;) number = 256 * number + static_cast<unsigned char>(digits[i]);
  return number;
}

/// Removes all that comes before the text, and returns the text's size.
int64_t take_preamble(string_view& rest, int64_t max_text_bytes) {
  if (rest.starts_with("PK")) fail<ValueError>({"it is a .npz archive, not a .npy file"});
  if (!magic.starts_with(rest.substr(0, magic.size()))) {
    fail<ValueError>({"it is no .npy file, and Stridewise never unpickles"});
  }
  take_bytes(rest, magic.size());
  const int64_t major = take_number(rest, 1);
  const int64_t minor = take_number(rest, 1);
  if (major < 1 || major > 3 || minor != 0) {
    fail<ValueError>({"its format version ", major, ".", minor, " is unknown"});
  }
  const int64_t size = take_number(rest, major == 1 ? 2 : 4);
  if (size > max_text_bytes) {
    fail<ValueError>({"its header claims ", size, " bytes, over the limit of ", max_text_bytes});
  }
  return size;
}

}  // namespace

int64_t npy_header_size(string_view bytes, int64_t max_text_bytes) {
  string_view rest = bytes;
  const int64_t size = take_preamble(rest, max_text_bytes);
  return std::ssize(bytes) - std::ssize(rest) + size;
}

NpyHeader parse_npy_header(string_view bytes, int64_t max_text_bytes) {
  string_view rest = bytes;
  const int64_t size = take_preamble(rest, max_text_bytes);
  NpyHeader header = read_dictionary(Scanner(take_bytes(rest, size)));
  header.data_offset = std::ssize(bytes) - std::ssize(rest);
  return header;
}

std::string format_npy_header(const Shape& shape, DType dtype, Order order) {
  const std::string descr = (itemsize(dtype) == 1 ? '|' : native_order) + type_code(dtype);
  std::string text = message({"{'descr': '", descr,
                              "', 'fortran_order': ", order == Order::fortran ? "True" : "False",
                              ", 'shape': ", shape, ", }"});
  // Programs that append to a file rewrite the outermost length in place, and count on this room.
  constexpr size_t room_for_length = 21;
  if (!shape.empty()) {
    const int64_t outermost = order == Order::fortran ? shape.back() : shape[0];
    text.append(room_for_length - to_text(outermost).size(), ' ');
  }
  constexpr size_t data_alignment = 64;
  const size_t unpadded = magic.size() + 4 + text.size() + 1;
  text.append(data_alignment - unpadded % data_alignment, ' ').push_back('\n');
  const char version_and_size[] = {1, 0, static_cast<char>(text.size() % 256),
                                   static_cast<char>(text.size() / 256)};
  return std::string(magic).append(version_and_size, 4).append(text);
}

}  // namespace stridewise
