// Picks a loop for a product of real matrices, cuts the product into blocks, and runs them.
#pragma once

#include "kernels/products/product.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise::linalg {

/// `a @ b` into the C-contiguous `c`, whose shape does not matter. The factors have at least two
/// axes, fit each other and are not empty. All three have one real dtype of 4 or 8 bytes, or
/// a complex one if the product `is_made_of_dots`. For a complex `c` of one element, it
/// `conjugates` `a` if asked to.
void multiply_real(const Tensor& c, const Tensor& a, const Tensor& b, bool conjugates = false);

/// Whether a product is best computed element by element, from dense rows and dense columns.
bool is_made_of_dots(const Tensor& c, const Tensor& a, const Tensor& b);

/// Runs one float64 product that adds to `c`. It has several columns, which are dense in `c`.
void add_real_product(const kernels::Product& product);

/// The dot product of two dense vectors without any planning, if they are real and short.
bool try_short_dot(char* c, char* a, char* b, std::int64_t length, DType dtype);

/// The same for vectors of any step, if their dtype is also that of their sum. It may raise the
/// invalid flag for an infinity.
bool try_short_dot(char* c, const Tensor& a, const Tensor& b);

}  // namespace stridewise::linalg
