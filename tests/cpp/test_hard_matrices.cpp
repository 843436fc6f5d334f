// Decompositions stay accurate on the matrices that are known to trouble their iterations.
#include <cmath>
#include <vector>

#include "check.hpp"

namespace {

struct Sample {
  std::string name;
  Tensor matrix;
};

Tensor noise(int64_t rows, int64_t columns, std::uint64_t stream = 0) {
  return random::normal({7, stream}, {rows, columns});
}

Tensor row_numbers(int64_t size) { return reshape(arange(static_cast<double>(size)), {size, 1}); }

/// The row's number minus the column's.
Tensor depths(int64_t size) { return row_numbers(size) - transpose(row_numbers(size)); }

/// A column that falls from 1 to 1e-200.
Tensor grades(int64_t size) { return exp(row_numbers(size) * -460 / size); }

Tensor conjugate_transpose(const Tensor& a) { return transpose(conjugate(a)); }

Tensor imaginary_unit() { return sqrt(astype(array({-1.0}), DType::complex128)); }

/// Of magnitude 1, and neither real nor imaginary.
Tensor complex_unit() { return imaginary_unit() * 0.8 + 0.6; }

Tensor shuffled(const Tensor& a) {
  const Tensor order = random::permutation({7, 9}, a.shape()[0]);
  return a(order)(ellipsis, order);
}

double largest_of(const Tensor& a) { return max(abs(a)).item<double>(); }

/// No more than a few roundings for each row of `a`. A NaN fails.
void check_small(const Tensor& error, const Tensor& a, const std::string& what) {
  const double roundings = largest_of(error) / 0x1p-52 / static_cast<double>(a.shape()[0]);
  if (roundings <= 20 * largest_of(a)) return;
  report_failure(__FILE__, __LINE__, what + " of " + std::to_string(a.shape()[0]) + " rows");
}

/// A few random columns show an error in a matrix as well as all do, and far sooner.
Tensor probes(int64_t size) { return noise(size, 3, 5) / std::sqrt(size); }

void check_unitary(const Tensor& q, const std::string& what) {
  const Tensor x = probes(q.shape()[1]);
  check_small(matmul(conjugate_transpose(q), matmul(q, x)) - x, ones({q.shape()[0]}), what);
}

void check_pairs(const Tensor& a, const linalg::EigResult& found, const std::string& what) {
  const auto& [values, vectors] = found;
  const Tensor x = probes(a.shape()[0]);
  check_small(matmul(a, matmul(vectors, x)) - matmul(vectors * values, x), a, what);
}

void check_svd(const Sample& sample) {
  const auto& [name, a] = sample;
  const auto [u, s, vh] = linalg::svd(a, linalg::Basis::reduced);
  const Tensor x = probes(a.shape()[1]);
  check_unitary(u, "u of " + name);
  check_unitary(transpose(vh), "vh of " + name);
  check_small(matmul(u * s, matmul(vh, x)) - matmul(a, x), a, "svd of " + name);
  CHECK_SAME(flip(sort(s)), s);
}

void check_eigh(const Sample& sample) {
  const Tensor a = sample.matrix + conjugate_transpose(sample.matrix);
  const linalg::EigResult found = linalg::eigh(a);
  check_unitary(found.eigenvectors, "eigh's vectors of " + sample.name);
  check_pairs(a, found, "eigh of " + sample.name);
  CHECK(array_equal(sort(found.eigenvalues), found.eigenvalues));
}

void check_eig(const Sample& sample) {
  const auto& [name, a] = sample;
  const linalg::EigResult found = linalg::eig(a);
  const Tensor lengths = sum(square(abs(found.eigenvectors)), 0);
  check_small(lengths - 1, ones({a.shape()[0]}), "eig's vectors of " + name);
  check_pairs(a, found, "eig of " + name);
}

/// Lower triangular but for rotations along the diagonal, whose eigenvalues are `k + 1j`, `k - 1j`.
Tensor coupled_rotations(int64_t size) {
  const Tensor pair = floor(row_numbers(size) / 2);
  const Tensor own = where(depths(size) == 0, pair, depths(size));
  return where(pair == transpose(pair), own, noise(size, size) * (pair > transpose(pair)));
}

/// These underflow in a divide-and-conquer SVD, or need their rows permuted.
std::vector<Sample> structured_samples(int64_t size) {
  const Tensor i = row_numbers(size);
  return {{"constant", ones({size, size})},
          {"checkered", (i + transpose(i)) % 2},
          {"graded diagonal", eye(size) * exp2(-i)},
          {"lower triangle", noise(size, size) * (depths(size) >= 0)},
          {"reducible", shuffled(coupled_rotations(size))}};
}

std::vector<Sample> all_samples(int64_t size) {
  const Tensor a = noise(size, size);
  const Tensor depth = depths(size);
  const Tensor falling = grades(size);
  const Tensor band = abs(depth) == 1;
  const Tensor q = linalg::qr(a).q;
  const Tensor wilkinson = eye(size) * abs(row_numbers(size) % 21 - 10);
  std::vector<Sample> samples = structured_samples(size);
  samples.insert(
      samples.end(),
      {{"random", a},
       {"zero", zeros({size, size})},
       {"huge", a * 1e250},
       {"tiny", a * 1e-250},
       {"rank one", row_numbers(size) * ones({size})},
       {"rank two", matmul(noise(size, 2), noise(2, size, 1))},
       {"graded rows", a * falling},
       {"graded columns", a * transpose(flip(falling))},
       {"graded band", a * falling * (abs(depth) <= 1)},
       {"graded spectrum", matmul(q * transpose(falling), transpose(q))},
       {"repeated spectrum", matmul(q * (arange(size) % 3), transpose(q))},
       {"orthogonal", q},
       {"no diagonal", band * 1.0},
       {"glued Wilkinson", wilkinson + band * where(row_numbers(size) % 21 == 0, 1e-9, 1)},
       {"Jordan", (depth == 1) * 1.0},
       {"cyclic", (depth % size == 1) * 1.0},
       {"triangle of ones", (depth >= 0) * 1.0},
       {"sparse", a * (abs(noise(size, size, 2)) < 2.0 / static_cast<double>(size))}});
  return samples;
}

}  // namespace

TEST(hard_matrices_decompose) {
  for (const int64_t size : {1, 2, 3, 4, 9, 34, 70}) {
    for (const Sample& real : all_samples(size)) {
      for (const Sample& sample : {real, {"complex " + real.name, real.matrix * complex_unit()}}) {
        check_svd(sample);
        check_eigh(sample);
        check_eig(sample);
      }
    }
  }
}

TEST(large_hard_matrices_decompose) {
  for (const Sample& sample : structured_samples(1100)) {
    check_svd(sample);
    check_eigh(sample);
    check_eig(sample);
  }
}

TEST(hard_matrices_that_are_nearly_nilpotent_keep_rotations_unitary) {
  for (int64_t size = 90; size < 130; size += 4) {
    const Tensor pattern = (depths(size) == -1) + (depths(size) == size - 1) * 1e-200;
    check_eig({"nearly nilpotent", pattern * exp(imaginary_unit() * noise(size, size))});
  }
}

TEST(hard_matrices_that_are_tall_or_wide_have_an_svd) {
  for (const int64_t rows : {25, 200}) {
    const Tensor a = noise(rows, 20) + noise(rows, 20, 1) * complex_unit();
    for (const Tensor& tall : {a, ones({rows, 20}), a * exp2(arange(20.0) * -30)}) {
      check_svd({"tall", tall});
      check_svd({"wide", transpose(tall)});
      check_unitary(linalg::svd(tall).u, "all of u");
      check_small(linalg::svd(tall, linalg::Basis::none).s - linalg::svd(tall).s, tall, "values");
    }
  }
}

TEST(hard_matrices_that_are_triangular_have_their_diagonal_as_eigenvalues) {
  const Tensor lower = noise(100, 100) * (depths(100) >= 0) * exp2(row_numbers(100) * 18 - 900);
  const Tensor want = sort(astype(lower(arange(100), arange(100)), DType::complex128));
  for (const Tensor& a : {lower, transpose(lower), shuffled(lower)}) {
    CHECK(array_equal(sort(linalg::eig(a, false).eigenvalues), want));
    CHECK(array_equal(sort(linalg::eig(astype(a, DType::complex128)).eigenvalues), want));
  }
}

TEST(hard_matrices_that_are_reducible_have_the_eigenvalues_of_their_blocks) {
  const Tensor values = sort(linalg::eig(shuffled(coupled_rotations(200)), false).eigenvalues);
  CHECK(allclose(real(values), floor(arange(200.0) / 2), 0, 1e-12));
  CHECK(allclose(imag(values), arange(200.0) % 2 * 2 - 1, 0, 1e-12));
}

TEST(hard_matrices_that_are_badly_scaled_keep_their_small_values) {
  const Tensor symmetric = noise(6, 6) + transpose(noise(6, 6));
  const Tensor values = linalg::eig(symmetric * exp2(depths(6) * 20), false).eigenvalues;
  CHECK(allclose(sort(real(values)), linalg::eigh(symmetric).eigenvalues, 1e-12, 0));
  const Tensor graded = eye(3) * array({1.0, -1e-200, 0.0});
  CHECK(array_equal(linalg::svd(graded).s, array({1.0, 1e-200, 0.0})));
  CHECK(array_equal(linalg::eigh(graded).eigenvalues, array({-1e-200, 0.0, 1.0})));
}

TEST(hard_matrices_in_a_stack_give_what_they_give_alone) {
  const Tensor a = reshape(noise(40 * 12, 12), {40, 12, 12});
  CHECK_SAME(linalg::svd(a).vh(17), linalg::svd(a(17)).vh);
  CHECK_SAME(linalg::eigh(a).eigenvectors(17), linalg::eigh(a(17)).eigenvectors);
  CHECK_SAME(linalg::eig(a).eigenvectors(17), linalg::eig(a(17)).eigenvectors);
  CHECK(linalg::eig(zeros({2, 0, 0}, DType::float32)).eigenvalues.dtype() == DType::complex64);
}

TEST(hard_matrices_that_are_not_finite_are_refused) {
  const Tensor a = ones({3, 3}) * std::nan("");
  CHECK_THROWS(LinAlgError, "did not converge", linalg::svd(a));
  CHECK_THROWS(LinAlgError, "did not converge", linalg::eigh(a));
  CHECK_THROWS(LinAlgError, "infs or NaNs", linalg::eig(a));
  CHECK(all(isnan(linalg::svd(ones({3, 3}) * HUGE_VAL).s)).item<bool>());
}
