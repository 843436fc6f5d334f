#include "routines/estimators.hpp"

#include "core/message.hpp"

namespace stridewise::routines {
namespace {

constexpr Estimator estimators[] = {
    {"averaged_inverted_cdf", Estimator::averaged_inverted_cdf},
    {"closest_observation", Estimator::closest_observation},
    {"hazen", Estimator::continuous, 0.5, 0.5},
    {"higher", Estimator::higher},
    {"interpolated_inverted_cdf", Estimator::continuous, 0, 1},
    {"inverted_cdf", Estimator::inverted_cdf},
    {"linear", Estimator::linear},
    {"lower", Estimator::lower},
    {"median_unbiased", Estimator::continuous, 1.0 / 3, 1.0 / 3},
    {"midpoint", Estimator::midpoint},
    {"nearest", Estimator::nearest},
    {"normal_unbiased", Estimator::continuous, 3.0 / 8, 3.0 / 8},
    {"weibull", Estimator::continuous, 0, 0},
};

}  // namespace

const Estimator& Estimator::named(std::string_view name) {
  for (const Estimator& estimator : estimators) {
    if (estimator.name == name) return estimator;
  }
  std::string names;
  for (const Estimator& estimator : estimators) names.append(estimator.name).append(", ");
  fail<ValueError>({"method must be one of ", names, "not '", std::string(name), "'"});
}

}  // namespace stridewise::routines
