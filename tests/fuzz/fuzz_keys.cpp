// Any key on any layout is refused, or gets a plan that stays within the array. On small arrays,
// reading and writing then touch just the elements that a naive walk through the plan names.
#include <algorithm>
#include <string>
#include <vector>

#include "choices.hpp"
#include "index/selector.hpp"
#include "loop/overlap.hpp"
#include "require.hpp"
#include "stridewise/indexing.hpp"

namespace stridewise {
namespace {

using Wide = __int128_t;
using Offsets = std::vector<int64_t>;

/// The position of the element numbered `flat` in C order.
Shape unravel(int64_t flat, const Shape& shape) {
  Shape position = shape;
  for (int axis = shape.size() - 1; axis >= 0; flat /= shape[axis--]) {
    position[axis] = flat % shape[axis];
  }
  return position;
}

/// The offset of a layout's element, if its last axis lines up with `position[end - 1]`.
int64_t offset_at(const Layout& layout, const Shape& position, int end) {
  int64_t offset = layout.offset;
  for (int axis = 0; axis < layout.ndim(); ++axis) {
    if (layout.shape[axis] == 1) continue;
    offset += position[end - layout.ndim() + axis] * layout.strides[axis];
  }
  return offset;
}

const char* element_at(const Tensor& a, const Shape& position, int end) {
  return a.storage().data() + offset_at(a.layout(), position, end);
}

bool is_empty(const Shape& shape) { return std::count(shape.begin(), shape.end(), 0) > 0; }

bool is_small(const Shape& shape) {
  Wide size = 1;
  for (const int64_t length : shape) size = std::min<Wide>(size * length, max_fuzzed_size + 1);
  return size <= max_fuzzed_size;
}

/// The lowest and the highest offset, in arithmetic that cannot overflow.
std::pair<Wide, Wide> reach_of(const Layout& layout) {
  Wide lowest = layout.offset;
  Wide highest = layout.offset;
  for (int axis = 0; axis < layout.ndim(); ++axis) {
    const Wide reach = Wide{layout.strides[axis]} * (layout.shape[axis] - 1);
    (reach < 0 ? lowest : highest) += reach;
  }
  return {lowest, highest};
}

/// The offsets that a mask's true elements have along `strides`.
Offsets true_offsets(const Tensor& mask, const int64_t* strides) {
  const Layout along{mask.shape(), {strides, strides + mask.ndim()}};
  Offsets offsets;
  for (int64_t i = 0; i < mask.size(); ++i) {
    const Shape position = unravel(i, mask.shape());
    if (*element_at(mask, position, mask.ndim()) == 0) continue;
    offsets.push_back(offset_at(along, position, mask.ndim()));
  }
  return offsets;
}

Wide read_index(const char* element, DType dtype) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, element, itemsize(dtype));
  const int width = 8 * itemsize(dtype);
  const bool is_negative = kind(dtype) == Kind::signed_integer && bits >> (width - 1) != 0;
  return Wide{bits} - (Wide{is_negative} << width);
}

/// One input of the fuzzer.
struct Case {
  explicit Case(Choices& choices)
      : indexing(static_cast<Indexing>(choices.below(3))),
        dtype(choices.dtype()),
        source(choices.layout(choices.shape(), itemsize(dtype))),
        key(choices.key(source.shape)) {}

  Indexing indexing;
  DType dtype;
  Layout source;
  Key key;
};

/// Nothing if the planner refuses the key. Here a mask that is too large to count is all true.
std::optional<Plan<int64_t>> try_plan(const Case& c) {
  try {
    return plan_index(c.source, c.key, c.indexing, [&](int item, int first_axis) -> int64_t {
      const Tensor& mask = c.key[item].array();
      if (!is_small(mask.shape())) return mask.size();
      return std::ssize(true_offsets(mask, c.source.strides.data() + first_axis));
    });
  } catch (const IndexError&) {
    return std::nullopt;
  } catch (const ValueError&) {
    return std::nullopt;
  }
}

void check_plan(const Case& c, const Plan<int64_t>& plan) {
  const Layout& view = plan.view;
  REQUIRE(view.ndim() <= max_ndim && view.strides.size() == view.ndim());
  REQUIRE(std::all_of(view.shape.begin(), view.shape.end(), [](int64_t n) { return n >= 0; }));
  REQUIRE(plan.placements.size() == c.key.size());
  int axis = 0;
  for (const Placement& placement : plan.placements) {
    REQUIRE(placement.first_axis == axis && placement.first_result_axis >= 0);
    REQUIRE(placement.first_result_axis + placement.result_axes <= view.ndim());
    axis += placement.axes;
  }
  REQUIRE(axis <= c.source.ndim());
  if (is_empty(view.shape)) return;
  // Only an index array can ask for elements of an empty array, and its check comes later.
  if (is_empty(c.source.shape)) return REQUIRE(plan.has_arrays);
  REQUIRE(reach_of(view).first >= reach_of(c.source).first);
  REQUIRE(reach_of(view).second <= reach_of(c.source).second);
}

/// Adds one array's share to each offset. False if it holds an index that is out of bounds.
bool add_offsets(Offsets& offsets, const Shape& shape, const Layout& source, const Tensor& array,
                 const Placement& placement) {
  const int end = placement.first_result_axis + placement.result_axes;
  const int64_t* strides = source.strides.data() + placement.first_axis;
  const bool is_mask = array.dtype() == DType::bool_;
  const Offsets of_mask = is_mask ? true_offsets(array, strides) : Offsets();
  for (size_t i = 0; i < offsets.size(); ++i) {
    const Shape position = unravel(i, shape);
    if (is_mask) {
      offsets[i] += of_mask.at(of_mask.size() == 1 ? 0 : position[end - 1]);
      continue;
    }
    const Wide index = read_index(element_at(array, position, end), array.dtype());
    const int64_t size = source.shape[placement.first_axis];
    if (index < -size || index >= size) return false;
    offsets[i] += static_cast<int64_t>(index < 0 ? index + size : index) * *strides;
  }
  return true;
}

/// Where each element of the result lies, in C order; nothing if an index is out of bounds.
std::optional<Offsets> planned_offsets(const Case& c, const Plan<int64_t>& plan) {
  const Shape& shape = plan.view.shape;
  Offsets offsets(is_empty(shape) ? 0 : element_count(shape));
  for (size_t i = 0; i < offsets.size(); ++i) {
    offsets[i] = offset_at(plan.view, unravel(i, shape), shape.size());
  }
  for (int item = 0; item < c.key.size(); ++item) {
    if (c.key[item].kind() == IndexKind::array &&
        !add_offsets(offsets, shape, c.source, c.key[item].array(), plan.placements[item])) {
      return std::nullopt;
    }
  }
  return offsets;
}

/// Fills the storage with bytes that differ from their neighbours, and are valid for the dtype.
Tensor patterned(Tensor a, unsigned seed) {
  for (int64_t i = 0; i < a.storage().size(); ++i) {
    seed = seed * 1'664'525 + 1'013'904'223;
    a.storage().data()[i] = static_cast<char>(seed >> (a.dtype() == DType::bool_ ? 31 : 24));
  }
  return a;
}

std::string bytes_of(const Storage& storage) {
  return {storage.data(), storage.data() + storage.size()};
}

/// Runs `action`, which must fail if an index is out of bounds. Otherwise it may fail only where
/// nothing is selected: an unused index or an impossible shape can still be refused.
template <class Action>
bool succeeds(const std::optional<Offsets>& offsets, Action action) {
  try {
    action();
  } catch (const Error&) {
    REQUIRE(!offsets || offsets->empty());
    return false;
  }
  REQUIRE(offsets.has_value());
  return true;
}

void check_read(const Case& c, const Tensor& a, const Shape& shape,
                const std::optional<Offsets>& offsets) {
  Tensor got;
  if (!succeeds(offsets, [&] { got = get_item(a, c.key, c.indexing); }) || !offsets) return;
  REQUIRE(got.shape() == shape);
  for (size_t i = 0; i < offsets->size(); ++i) {
    const int64_t offset = (*offsets)[i];
    REQUIRE(0 <= offset && offset + a.itemsize() <= a.storage().size());
    const char* element = element_at(got, unravel(i, shape), shape.size());
    REQUIRE(std::memcmp(element, a.storage().data() + offset, a.itemsize()) == 0);
  }
}

void check_write(const Case& c, const Tensor& a, const Tensor& value, const Shape& shape,
                 const std::optional<Offsets>& offsets) {
  std::string want = bytes_of(a.storage());
  if (succeeds(offsets, [&] { set_item(a, c.key, value, c.indexing); }) && offsets) {
    if (may_overlap_itself(a)) return;  // Which of two writes to one byte comes last is then open.
    for (size_t i = 0; i < offsets->size(); ++i) {
      const char* element = element_at(value, unravel(i, shape), shape.size());
      std::memcpy(want.data() + (*offsets)[i], element, a.itemsize());
    }
  }
  REQUIRE(bytes_of(a.storage()) == want);
}

/// An array that broadcasts to `shape`. Throws ValueError if none can have such a shape.
Tensor choose_value(Choices& choices, const Shape& shape, DType dtype) {
  Shape own(shape.begin() + choices.below(shape.size() + 1), shape.end());
  for (int64_t& length : own) length = choices.below(4) < 3 ? length : 1;
  return patterned(choices.array(own, dtype), 2);
}

bool can_run(const Case& c, const Shape& result) {
  const auto is_large = [](const Index& item) {
    return item.kind() == IndexKind::array && !is_small(item.array().shape());
  };
  return extent_of(c.source, itemsize(c.dtype)).end <= 16 * max_fuzzed_size && is_small(result) &&
         std::none_of(c.key.begin(), c.key.end(), is_large);
}

/// Nothing if the choices describe an array that cannot exist.
template <class Make>
auto try_make(Make make) -> std::optional<decltype(make())> {
  try {
    return make();
  } catch (const ValueError&) {
    return std::nullopt;
  }
}

void check_case(Choices& choices) {
  const auto c = try_make([&] { return Case(choices); });
  const auto plan = c ? try_plan(*c) : std::nullopt;
  if (!c || !plan) return;
  check_plan(*c, *plan);
  const Shape& shape = plan->view.shape;
  if (!can_run(*c, shape)) return;

  const Storage storage = Storage::allocate(extent_of(c->source, itemsize(c->dtype)).end);
  const Tensor a = patterned({storage, c->source, c->dtype}, 1);
  const std::optional<Offsets> offsets = planned_offsets(*c, *plan);
  check_read(*c, a, shape, offsets);
  if (const auto value = try_make([&] { return choose_value(choices, shape, c->dtype); })) {
    check_write(*c, a, *value, shape, offsets);
  }
}

}  // namespace
}  // namespace stridewise

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  stridewise::Choices choices({data, size});
  stridewise::check_case(choices);
  return 0;
}
