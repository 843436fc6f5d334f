// The checks and result layouts of the operations in nn.hpp, generic in the dimension. Each result
// has its input's dtype.
#pragma once

#include "core/shape_rules.hpp"

namespace stridewise {

/// The axis that `index_select` acts on. A 0-d array counts as a vector of one.
inline int selected_axis(int64_t axis, int ndim) {
  return normalize_axis(axis, ndim == 0 ? 1 : ndim);
}

/// The shape of `index_select`'s result, which is in C order.
template <class Dim>
SmallVector<Dim> selected_shape(SmallVector<Dim> shape, int64_t given_axis,
                                const SmallVector<Dim>& index, DType index_dtype) {
  const int axis = selected_axis(given_axis, shape.size());
  if (index.size() > 1) {
    fail<IndexError>({"index_select takes a 0-d or 1-d index, not one of shape ", index});
  }
  if (index_dtype != DType::int32 && index_dtype != DType::int64) {
    fail<TypeError>({"index_select takes an int32 or int64 index, not ", index_dtype});
  }
  const Dim count = element_count(index);
  if (shape.empty()) {
    if (count != 1) fail<IndexError>({"a 0-d array takes exactly one index, but got ", count});
    return shape;
  }
  if (shape[axis] == 0 && count > 0) {
    fail<IndexError>({"cannot select ", count, " slices from axis ", axis, " with size 0"});
  }
  shape[axis] = count;
  return shape;
}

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

/// The layout of new images that are like `images` but for the lengths of their sides.
template <class Dim>
BasicLayout<Dim> resized_images(const BasicLayout<Dim>& images, int itemsize,
                                const SmallVector<Dim>& sides) {
  SmallVector<Dim> shape = images.shape;
  for (int i = 0; i < sides.size(); ++i) shape[shape.size() - sides.size() + i] = sides[i];
  const AxisOrder axes = channels_last_order(shape.size(), sides.size());
  return dense_layout(shape, itemsize,
                      has_channels_last(images, itemsize, sides.size()) ? &axes : nullptr);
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

/// The layout of `reflection_pad2d`'s result.
template <class Dim>
BasicLayout<Dim> reflection_padded(const BasicLayout<Dim>& images, DType dtype,
                                   const SmallVector<Dim>& padding) {
  if (padding.size() != 4) {
    fail<ValueError>({"padding must be (left, right, top, bottom), but got ", padding});
  }
  check_image_rank("reflection_pad2d", images.shape, 2);
  check_last_axes_filled("reflection_pad2d", images.shape, 3);
  const Dim width = padded_side(images.shape, images.ndim() - 1, padding[0], padding[1]);
  const Dim height = padded_side(images.shape, images.ndim() - 2, padding[2], padding[3]);
  if (width == 0 && height == 0) {
    fail<ValueError>({"padding ", padding, " leaves nothing of shape ", images.shape});
  }
  return resized_images(images, itemsize(dtype), SmallVector<Dim>{height, width});
}

/// The layout of the result of `adaptive_avg_pool2d` or `adaptive_avg_pool3d`: `sides` is 2 or 3.
template <class Dim>
BasicLayout<Dim> adaptively_pooled(const BasicLayout<Dim>& images, DType dtype,
                                   const SmallVector<Dim>& size, int sides) {
  const char* function = sides == 2 ? "adaptive_avg_pool2d" : "adaptive_avg_pool3d";
  check_image_rank(function, images.shape, sides);
  if (size.size() != sides) {
    fail<ValueError>({function, " takes a size of ", sides, " lengths, not ", size});
  }
  for (const Dim& length : size) {
    if (length < 0) fail<ValueError>({function, " takes no negative size, but got ", size});
  }
  // PyTorch lets images have no channels, but not a batch of volumes.
  check_last_axes_filled(function, images.shape, sides == 2 ? 2 : images.ndim() - 1);
  if (kind(dtype) != Kind::floating) {
    fail<TypeError>({function, " takes a real floating-point array, not ", dtype});
  }
  return resized_images(images, itemsize(dtype), size);
}

}  // namespace stridewise
