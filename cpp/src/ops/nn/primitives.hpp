// The primitives of stridewise/nn.hpp.
#pragma once

#include "core/primitive.hpp"
#include "index/basic.hpp"
#include "ops/checked_elements.hpp"
#include "stridewise/nn.hpp"

namespace stridewise {

struct IndexSelect {
  static constexpr Declaration declared{.name = "nn.index_select", .parameters = "a axis index"};
  static constexpr auto run = index_select;

  /// A 0-d array counts as a vector of one.
  static int axis_of(int64_t axis, int ndim) { return normalize_axis(axis, ndim == 0 ? 1 : ndim); }

  template <class Array>
  static SpecOf<Array> infer(const Array& a, int64_t given_axis, const Array& index) {
    const int axis = axis_of(given_axis, a.ndim());
    if (index.ndim() > 1) {
      fail<IndexError>({"index_select takes a 0-d or 1-d index, not one of shape ", index.shape()});
    }
    if (index.dtype() != DType::int32 && index.dtype() != DType::int64) {
      fail<TypeError>({"index_select takes an int32 or int64 index, not ", index.dtype()});
    }
    const LengthOf<Array> count = index.size();
    ShapeOf<Array> shape = a.shape();
    const LengthOf<Array> length = shape.empty() ? 1 : std::exchange(shape[axis], count);
    if (shape.empty() && count != 1) {
      fail<IndexError>({"a 0-d array takes exactly one index, but got ", count});
    }
    if (length == 0 && count > 0) {
      fail<IndexError>({"cannot select ", count, " slices from axis ", axis, " with size 0"});
    }
    for_each_integer(elements_to_check(index), [&](int64_t position) {
      if (position < 0 || length <= position) fail_out_of_bounds(position, axis, length);
    });
    return dense_spec(shape, a.dtype());
  }
};

/// The axes of images, which end in channels and `sides` more, with the channels moved to the end.
inline AxisOrder channels_last_order(int ndim, int sides) {
  AxisOrder axes = plain_axis_order(ndim);
  axes.erase(ndim - sides - 1);
  axes.push_back(ndim - sides - 1);
  return axes;
}

/// Whether images lie without gaps in `channels_last_order`, and not in C order too.
template <class Dim>
bool has_channels_last(const BasicLayout<Dim>& images, int itemsize, int sides) {
  BasicLayout<Dim> moved;
  for (const int axis : channels_last_order(images.ndim(), sides)) {
    moved.add_axis(images.shape[axis], images.strides[axis]);
  }
  return is_contiguous(moved, itemsize) && !is_contiguous(images, itemsize);
}

/// New images that are like `images` but for the lengths of their sides.
template <class Array>
SpecOf<Array> resized_images(const Array& images, const ShapeOf<Array>& sides) {
  ShapeOf<Array> shape = images.shape();
  for (int i = 0; i < sides.size(); ++i) shape[shape.size() - sides.size() + i] = sides[i];
  const AxisOrder axes = channels_last_order(shape.size(), sides.size());
  const bool keeps_channels_last =
      has_channels_last(images.layout(), images.itemsize(), sides.size());
  return dense_spec(shape, images.dtype(), keeps_channels_last ? &axes : nullptr);
}

template <class Dim>
void check_image_rank(const char* function, const SmallVector<Dim>& shape, int sides) {
  if (shape.size() != sides + 1 && shape.size() != sides + 2) {
    fail<ValueError>(
        {function, " takes a ", sides + 1, "-d or ", sides + 2, "-d array, not shape ", shape});
  }
}

template <class Dim>
void check_last_axes_filled(const char* function, const SmallVector<Dim>& shape, int count) {
  for (int axis = shape.size() - count; axis < shape.size(); ++axis) {
    if (shape[axis] == 0) {
      fail<ValueError>({function, " needs elements along axis ", axis, ", but got shape ", shape});
    }
  }
}

template <class Dim>
Dim padded_side(const SmallVector<Dim>& shape, int axis, const Dim& before, const Dim& after) {
  const Dim& side = shape[axis];
  if (before >= side || after >= side) {
    fail<ValueError>({"padding (", before, ", ", after, ") must be smaller than axis ", axis,
                      " of shape ", shape});
  }
  if (after > Dim(INT64_MAX) - side || before > Dim(INT64_MAX) - side - larger(after, Dim(0))) {
    fail<ValueError>({"array is too big: padding gives axis ", axis, " 2**63 elements"});
  }
  if (side + before < Dim(0) - larger(after, Dim(-INT64_MAX))) {
    fail<ValueError>({"padding (", before, ", ", after, ") crops more than axis ", axis,
                      " of shape ", shape, " has"});
  }
  return side + before + after;
}

struct ReflectionPad2d {
  static constexpr Declaration declared{.name = "nn.reflection_pad2d", .parameters = "a padding"};
  static constexpr auto run = reflection_pad2d;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, const ShapeOf<Array>& padding) {
    if (padding.size() != 4) {
      fail<ValueError>({"padding must be (left, right, top, bottom), but got ", padding});
    }
    check_image_rank("reflection_pad2d", a.shape(), 2);
    check_last_axes_filled("reflection_pad2d", a.shape(), 3);
    const auto width = padded_side(a.shape(), a.ndim() - 1, padding[0], padding[1]);
    const auto height = padded_side(a.shape(), a.ndim() - 2, padding[2], padding[3]);
    if (width == 0 && height == 0) {
      fail<ValueError>({"padding ", padding, " leaves nothing of shape ", a.shape()});
    }
    return resized_images(a, {height, width});
  }
};

template <int Sides>
struct AdaptiveAvgPool {
  static constexpr Declaration declared{
      .name = Sides == 2 ? "nn.adaptive_avg_pool2d" : "nn.adaptive_avg_pool3d",
      .parameters = "a size"};
  static constexpr auto run = Sides == 2 ? adaptive_avg_pool2d : adaptive_avg_pool3d;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, const ShapeOf<Array>& size) {
    const char* function = Sides == 2 ? "adaptive_avg_pool2d" : "adaptive_avg_pool3d";
    check_image_rank(function, a.shape(), Sides);
    if (size.size() != Sides) {
      fail<ValueError>({function, " takes a size of ", Sides, " lengths, not ", size});
    }
    for (const auto& length : size) {
      if (length < 0) fail<ValueError>({function, " takes no negative size, but got ", size});
    }
    // PyTorch lets images have no channels, but not a batch of volumes.
    check_last_axes_filled(function, a.shape(), Sides == 2 ? 2 : a.ndim() - 1);
    if (kind(a.dtype()) != Kind::floating) {
      fail<TypeError>({function, " takes a real floating-point array, not ", a.dtype()});
    }
    return resized_images(a, size);
  }
};

using NnPrimitives =
    Primitives<IndexSelect, ReflectionPad2d, AdaptiveAvgPool<2>, AdaptiveAvgPool<3>>;

}  // namespace stridewise
