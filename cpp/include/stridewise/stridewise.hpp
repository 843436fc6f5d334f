// All of Stridewise.
#pragma once

#include "stridewise/creation.hpp"
#include "stridewise/dlpack.hpp"
#include "stridewise/elementwise.hpp"
#include "stridewise/error.hpp"
#include "stridewise/indexing.hpp"
#include "stridewise/joining.hpp"
#include "stridewise/linalg.hpp"
#include "stridewise/nn.hpp"
#include "stridewise/random.hpp"
#include "stridewise/reductions.hpp"
#include "stridewise/runtime.hpp"
#include "stridewise/sorting.hpp"
#include "stridewise/tensor.hpp"
#include "stridewise/views.hpp"
