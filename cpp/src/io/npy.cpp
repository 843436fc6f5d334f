#include "stridewise/npy.hpp"

#include "core/tensor.hpp"
#include "io/file.hpp"
#include "io/npy_header.hpp"
#include "stridewise/elementwise.hpp"
#include "stridewise/indexing.hpp"
#include "stridewise/views.hpp"

namespace stridewise {
namespace {

int64_t data_bytes(const NpyHeader& header) {
  return element_count(header.shape) * itemsize(header.dtype);
}

void check_holds(const NpyHeader& header, int64_t available) {
  if (available < data_bytes(header)) {
    fail<ValueError>({"it is truncated: shape ", header.shape, " of ", header.dtype, " needs ",
                      data_bytes(header), " bytes, but only ", available, " follow the header"});
  }
}

Tensor read_array(const InputFile& file) {
  char start[npy_preamble_bytes + max_npy_text_bytes];
  const auto size = static_cast<size_t>(file.read(start, sizeof(start), 0));
  const NpyHeader header = parse_npy_header({start, size}, max_npy_text_bytes);
  check_holds(header, file.size() - header.data_offset);
  Tensor result = empty(header.shape, header.dtype, header.order);
  // Checked again, since the file may have shrunk.
  check_holds(header, file.read(result.bytes(), data_bytes(header), header.data_offset));

  const Tensor bytes = view(ravel(result, header.order), DType::uint8);
  if (header.is_swapped) {
    const Tensor numbers = reshape(bytes, {-1, itemsize(real_dtype(header.dtype))});
    assign(numbers, numbers(ellipsis, Slice{.step = -1}));
  }
  // A C++ bool must be 0 or 1, whatever the file holds.
  if (header.dtype == DType::bool_) apply(Operation::minimum, {bytes, 1}, {.out = &bytes});
  return result;
}

}  // namespace

Tensor load(const std::string& path) {
  try {
    return read_array(InputFile(path));
  } catch (const ValueError& error) {
    fail<ValueError>({"cannot load '", path, "': ", error.what()});
  }
}

void save(const std::string& path, const Tensor& a) {
  const Order order = resolve_any_order(Order::any, a.layout(), a.itemsize());
  const Tensor flat = ravel(a, order);
  const std::string_view data(flat.bytes(), flat.size() * flat.itemsize());
  replace_file(path, {format_npy_header(a.shape(), a.dtype(), order), data});
}

}  // namespace stridewise
