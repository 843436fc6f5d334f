// Any bytes are refused with a printable message, or give a header that an array can have and that
// survives being written and read again.
#include <algorithm>

#include "io/npy_header.hpp"
#include "require.hpp"
#include "stridewise/error.hpp"

namespace {

using namespace stridewise;

void check_sound(const NpyHeader& header, std::string_view bytes) {
  REQUIRE(npy_preamble_bytes <= header.data_offset && header.data_offset <= std::ssize(bytes));
  REQUIRE(npy_header_size(bytes.substr(0, npy_preamble_bytes), max_npy_text_bytes) ==
          header.data_offset);
  REQUIRE(header.shape.size() <= max_ndim);
  __int128_t reach = itemsize(header.dtype);
  for (const std::int64_t length : header.shape) {
    reach *= std::max<std::int64_t>(length, 1);
    REQUIRE(length >= 0 && reach <= INT64_MAX);
  }

  const std::string written = format_npy_header(header.shape, header.dtype, header.order);
  const NpyHeader again = parse_npy_header(written, max_npy_text_bytes);
  REQUIRE(again.shape == header.shape && again.dtype == header.dtype);
  REQUIRE(again.order == header.order && !again.is_swapped);
  REQUIRE(again.data_offset == std::ssize(written) && again.data_offset % 64 == 0);
}

void check_file(std::string_view bytes) {
  NpyHeader header{};
  try {
    header = parse_npy_header(bytes, max_npy_text_bytes);
  } catch (const ValueError& error) {
    const std::string_view text = error.what();
    REQUIRE(std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; }));
    return;
  }
  check_sound(header, bytes);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  check_file(bytes);
  // A mutation seldom keeps the size field right, so the bytes are also tried as the text alone.
  const char preamble[] = {'\x93',
                           'N',
                           'U',
                           'M',
                           'P',
                           'Y',
                           1,
                           0,
                           static_cast<char>(size % 256),
                           static_cast<char>(size / 256)};
  check_file(std::string(preamble, sizeof(preamble)).append(bytes));
  return 0;
}
