// Written by tools/fit_math_constants.py: change that script, not this file.
#pragma once

#include "kernels/vectors/vector.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET::math {

/// Polynomials P, lowest power first.
template <class T>
struct Coefficients;

template <>
struct Coefficients<float> {
  // exp(r) = 1 + r + r^2 P(r) for |r| <= ln(2) / 2
  static constexpr float exp[] = {0.49999994F, 0.16666527F, 0.041668326F, 0.008368113F,
                                  0.0013815012F};
  // 2^r = 1 + r P(r) for |r| <= 1/2
  static constexpr float exp2[] = {0.6931472F,   0.24022648F,  0.055503596F,
                                   0.009618499F, 0.001339097F, 0.0001532931F};
  // ln(1 + r) = r - r^2 / 2 + r^3 P(r) for the remainders that LogTable leaves
  static constexpr float precise_log[] = {0.3333332F, -0.25000077F, 0.20029849F, -0.16605303F};
  // cos(r) = 1 + r^2 P(r^2) for |r| <= pi / 4
  static constexpr float cos[] = {-0.5F, 0.041666646F, -0.0013887301F, 2.4430752e-05F};
  // f(r) = r + r^3 P(r^2) for |r| <= pi / 4
  static constexpr float sin[] = {-0.16666654F, 0.008332109F, -0.0001950847F};
  static constexpr float tan[] = {0.33333352F,  0.13332579F,    0.054069642F, 0.021231215F,
                                  0.010970035F, -8.331757e-05F, 0.0044628587F};
  // f(r) = r + r^3 P(r^2) for |r| <= 1/2
  static constexpr float arcsin[] = {0.16666752F, 0.074953094F, 0.04546915F, 0.024184778F,
                                     0.042158306F};
  static constexpr float arctan[] = {-0.33333233F, 0.19994183F, -0.1417453F, 0.10157876F,
                                     -0.051292583F};
  // tanh(r) = r + r^3 P(r^2) for |r| <= 5/8
  static constexpr float tanh[] = {-0.3333328F, 0.13331413F, -0.05373758F, 0.02063278F,
                                   -0.0056985F};
  // m^(-1/3) = P(m) roughly, for 1 <= m <= 2
  static constexpr float inverse_cbrt[] = {1.6700032F, -1.1728702F, 0.69547224F, -0.22123317F,
                                           0.028590249F};
  // 2^(-j/3) = P(j) for j = 0, 1, 2
  static constexpr float inverse_cbrt_of_power[] = {1.0F, -0.2275792F, 0.021279737F};
  // Constants as sums. The leading parts are short, to make their multiples exact.
  static constexpr float ln2[] = {0.69314575F, 1.4286068e-06F};
  static constexpr float quarter_pi[] = {0.785398F, 1.5695824e-07F};
  // pi / 2 in parts of full width, for fused multiplication
  static constexpr float half_pi[] = {1.5707964F, -4.371139e-08F, -1.7151245e-15F};
};

template <>
struct Coefficients<double> {
  // exp(r) = 1 + r + r^2 P(r) for |r| <= ln(2) / 2
  static constexpr double exp[] = {
      0.5000000000000008,     0.1666666666666644,    0.04166666666655206,   0.008333333333485455,
      0.001388888893832505,   0.0001984126951192293, 2.480149821078898e-05, 2.7557591042374685e-06,
      2.7628540068225315e-07, 2.4996276020256273e-08};
  // 2^r = 1 + r P(r) for |r| <= 1/2
  static constexpr double exp2[] = {
      0.6931471805599453,     0.24022650695910108,    0.05550410866482172,
      0.009618129107601603,   0.0013333558146546402,  0.0001540353044903981,
      1.5252733633902992e-05, 1.3215438833995603e-06, 1.0178160060357879e-07,
      7.0732333654508056e-09, 4.4388629555517606e-10};
  // ln(1 + r) = r - r^2 / 2 + r^3 P(r) for the remainders that LogTable leaves
  static constexpr double precise_log[] = {0.33333333333333337, -0.25,
                                           0.19999999999970605, -0.16666666666649527,
                                           0.14285714361281057, -0.1250000007720032,
                                           0.11111026891509654, -0.09999891425993117,
                                           0.09133040370141368, -0.08388345656670537};
  // cos(r) = 1 + r^2 P(r^2) for |r| <= pi / 4
  static constexpr double cos[] = {-0.5,
                                   0.041666666666666595,
                                   -0.0013888888888873333,
                                   2.4801587288992867e-05,
                                   -2.7557314213548354e-07,
                                   2.0875704831626127e-09,
                                   -1.1358716150849567e-11};
  // f(r) = r + r^3 P(r^2) for |r| <= pi / 4
  static constexpr double sin[] = {-0.1666666666666663,     0.008333333333321891,
                                   -0.0001984126982942647,  2.7557313569429615e-06,
                                   -2.5050740165831945e-08, 1.5895814073543563e-10};
  static constexpr double tan[] = {
      0.33333333333332776,    0.13333333333414735,    0.05396825392662393,    0.021869489610080384,
      0.008863219147416791,   0.003592289249709663,   0.0014547568053422829,  0.0005950701424207007,
      0.00022236250653860065, 0.00013656370698090768, -2.644311100155178e-05, 8.950727206250063e-05,
      -4.490749129616451e-05, 2.0870979396657245e-05};
  // f(r) = r + r^3 P(r^2) for |r| <= 1/2
  static constexpr double arcsin[] = {
      0.16666666666665408,  0.07500000000337152,  0.04464285682823115,   0.03038195914036263,
      0.022371757980477542, 0.0173597056806466,   0.013885227514730964,  0.012169257811639373,
      0.006527797421783863, 0.019528701251696996, -0.016224868296036803, 0.03191264999503949};
  static constexpr double arctan[] = {
      -0.3333333333333298,  0.19999999999903117,  -0.1428571427638692,   0.1111111065968903,
      -0.09090896246116867, 0.07692073934026873,  -0.06663810829381704,  0.05858300291406283,
      -0.05122011611584798, 0.041865198427549224, -0.027435186782075238, 0.010117005853334993};
  // tanh(r) = r + r^3 P(r^2) for |r| <= 5/8
  static constexpr double tanh[] = {
      -0.33333333333332854,    0.1333333333326199,    -0.053968253931234986,  0.021869487575541826,
      -0.008863220997064951,   0.0035919891382250727, -0.0014549587295546143, 0.0005863161375449383,
      -0.00022856352513608987, 7.714370048906861e-05, -1.607228818704405e-05};
  // m^(-1/3) = P(m) roughly, for 1 <= m <= 2
  static constexpr double inverse_cbrt[] = {1.6700031673527784, -1.1728701732481857,
                                            0.6954722635648413, -0.2212331840538972,
                                            0.028590250956625343};
  // 2^(-j/3) = P(j) for j = 0, 1, 2
  static constexpr double inverse_cbrt_of_power[] = {1.0, -0.22757921050551883,
                                                     0.021279736489618555};
  // Constants as sums. The leading parts are short, to make their multiples exact.
  static constexpr double ln2[] = {0.6931471805598903, 5.497923018708371e-14};
  static constexpr double quarter_pi[] = {0.7853981633974483, 3.061616997868383e-17};
  // pi / 2 in parts of full width, for fused multiplication
  static constexpr double half_pi[] = {1.5707963267948966, 6.123233995736766e-17,
                                       -1.4973849048591698e-33};
  // pi / 2 in parts whose multiples by 25-bit integers are exact, except the last
  static constexpr double half_pi_unfused[] = {1.570796325802803, 9.920935184482005e-10,
                                               6.123234014771656e-17, -1.9034889620193266e-25};
};

}  // namespace stridewise::kernels::STRIDEWISE_TARGET::math
