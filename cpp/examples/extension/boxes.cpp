// A Python extension that takes and returns Stridewise arrays. A box is (left, top, right, bottom).
//
//     >>> import boxes
//     >>> boxes.suppress([[0, 0, 4, 4], [0, 0, 4, 5], [8, 8, 9, 9]], [0.7, 0.9, 0.8])
//     array([1, 2])
#include <stridewise/pybind11.hpp>
#include <stridewise/stridewise.hpp>

namespace py = pybind11;
namespace sw = stridewise;
using sw::ellipsis, sw::newaxis, sw::Slice, sw::Tensor;

/// For each pair of boxes, the area that they share over the area that they cover.
Tensor overlaps(const Tensor& boxes) {
  if (boxes.ndim() != 2 || boxes.shape()[1] != 4) throw sw::ValueError("a box has four numbers");
  const Tensor low = boxes(ellipsis, Slice{0, 2});
  const Tensor high = boxes(ellipsis, Slice{2, 4});
  const Tensor sides =
      sw::minimum(high(Slice{}, newaxis), high) - sw::maximum(low(Slice{}, newaxis), low);
  const Tensor shared = sw::prod(sw::maximum(sides, 0), -1);
  const Tensor area = sw::prod(high - low, -1);
  return shared / (area(Slice{}, newaxis) + area - shared);
}

/// The boxes that no better one that is kept overlaps by more than `limit`, best first. Each choice
/// depends on those before it, which calls for a plain loop.
Tensor suppress(const Tensor& boxes, const Tensor& scores, double limit) {
  const Tensor is_close = overlaps(boxes) > limit;
  if (scores.shape() != sw::Shape{boxes.shape()[0]}) throw sw::ValueError("a box has one score");
  const sw::Accessor<const bool, 2> close(is_close);
  std::vector<std::int64_t> kept;
  for (const std::int64_t box :
       sw::Elements<const std::int64_t>(sw::argsort(scores, 0, sw::Direction::descending))) {
    bool is_clear = true;
    for (const std::int64_t better : kept) is_clear = is_clear && !close(better, box);
    if (is_clear) kept.push_back(box);
  }
  return sw::wrap(std::move(kept));
}

/// Changes the caller's array.
void clip_to_frame(const Tensor& boxes, const Tensor& width_and_height) {
  boxes.at(ellipsis) = sw::clip(boxes, 0, width_and_height(sw::array({0, 1, 0, 1})));
}

PYBIND11_MODULE(boxes, module) {
  sw::import_package();
  module.def("overlaps", overlaps, py::arg("boxes"));
  module.def("suppress", suppress, py::arg("boxes"), py::arg("scores"), py::arg("limit") = 0.5);
  // Without noconvert, a list would be copied to a new array, and stay as it is.
  module.def("clip_to_frame", clip_to_frame, py::arg("boxes").noconvert(), py::arg("frame"));
}
