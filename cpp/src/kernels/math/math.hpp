// Elementary functions of Vector<float> and Vector<double>. docs/accuracy.md has their errors.
#pragma once

#include "kernels/math/cbrt.hpp"
#include "kernels/math/exp.hpp"
#include "kernels/math/hyperbolic.hpp"
#include "kernels/math/inverse_trigonometric.hpp"
#include "kernels/math/log.hpp"
#include "kernels/math/pow.hpp"
#include "kernels/math/trigonometric.hpp"
