// The header of a .npy file, and the safe replacement of files. The package moves the data, since
// it may come from any Python stream.
#include "define.hpp"
#include "io/file.hpp"
#include "io/npy_header.hpp"

namespace stridewise::python {

void bind_npy(py::module_ module) {
  module.attr("max_text_bytes") = max_npy_text_bytes;
  module.attr("preamble_bytes") = npy_preamble_bytes;
  module.def("header_size", npy_header_size);
  module.def("parse_header", [](std::string_view bytes, std::int64_t max_text_bytes) {
    const NpyHeader header = parse_npy_header(bytes, max_text_bytes);
    return py::make_tuple(header.shape, header.dtype, header.order == Order::fortran ? "F" : "C",
                          header.is_swapped);
  });
  module.def("format_header", [](const Shape& shape, DType dtype, Order order) {
    return py::bytes(format_npy_header(shape, dtype, order));
  });
  py::class_<OutputFile>(module, "OutputFile", py::module_local())
      .def(py::init<std::string>())
      .def("open", &OutputFile::open)
      .def("descriptor", &OutputFile::descriptor)
      .def("finish", &OutputFile::finish)
      .def("abandon", &OutputFile::abandon);
}

}  // namespace stridewise::python
