// NumPy's thirteen estimators of quantiles, by name.
#pragma once

#include <cstdint>
#include <string_view>

namespace stridewise::routines {

/// How an estimator finds the position of a quantile among sorted values.
struct Estimator {
  enum Rule : std::uint8_t {
    // These give the position of a value.
    inverted_cdf,
    closest_observation,
    lower,
    higher,
    nearest,
    // These may lie between two.
    linear,
    midpoint,
    averaged_inverted_cdf,
    continuous,  ///< The member of Hyndman and Fan's family that has `alpha` and `beta`.
  };

  /// Throws ValueError for a name that NumPy does not have.
  static const Estimator& named(std::string_view name);

  const char* name;
  Rule rule;
  double alpha = 0;
  double beta = 0;
};

}  // namespace stridewise::routines
