"""Where releases of NumPy disagree. Stridewise gives the answers of 2.4 beside each of them."""

import re

import numpy as np

RELEASE = ".".join(np.__version__.split(".")[:2])

#: What older releases only warn of, by the start of the warning, and the error that it became.
EXPIRED = {
    "Out of bound index found": IndexError,
    "The truth value of an empty array": ValueError,
    "Passing booleans as partition index": ValueError,
    "inexact matches and case insensitive matches": ValueError,
}
ANY_EXPIRED = "|".join(EXPIRED)

#: The release that changed an answer, what it changed, and the tests that compare with that answer.
#: A test is named by its file and the start of its name. These need that release or a later one.
SINCE = {
    "2.2": {
        "matvec and vecmat are new": [
            "matmul: shapes_and_keywords[matvec",
            "matmul: shapes_and_keywords[vecmat",
            "matmul: axes_of_any_length_with_keepdims_and_out[matvec",
            "matmul: axes_of_any_length_with_keepdims_and_out[vecmat",
        ],
        "from_dlpack gives writable arrays": [
            "dlpack: copy_true_gives_writable_memory_of_its_own",
            "dlpack: a_scalar_cannot_be_changed_through_its_export",
        ],
        "rfftn takes its axes in another order": [
            "fft: transforms_equal_numpys[rfft2",
            "fft: transforms_equal_numpys[rfftn",
        ],
        "the bits of a transform do not depend on the batch": [
            "fft: shared_batches_have_numpys_bits"
        ],
        "insert takes a mask, and trim_zeros an axis": [
            "joining_and_shaping: agrees_with_numpy[insert",
            "joining_and_shaping: agrees_with_numpy[trim_zeros",
        ],
        "cov turns a single row too": ["products: covariance"],
        "bincount takes uint64": [f"counting: bincount[{threads}-u8" for threads in (1, 2, 3)],
        "histogram refuses bins without width": ["counting: edge_cases[histogram-arguments13]"],
        "roll takes narrow scalars": [
            "integer_arguments: narrow_scalars_inside_an_argument[xp.roll"
        ],
    },
    "2.3": {
        "ufuncs take out=...": [
            "numpy_operands: an_ellipsis_still_asks_for_an_array",
            "numpy_dispatch: only_the_call_with_an_ellipsis_gives_a_0d_array",
            "numpy_dispatch: what_we_have_runs_on_the_engine[*out=...",
        ],
        "a bool is no index": [
            "scalars: the_standard_library_takes_scalars*Index*-bool]",
            "scalars: the_standard_library_takes_scalars*__index__*-bool]",
        ],
        "** and power have the same shortcuts": [
            "ufunc_calls: in_place_operators[pow]",
            "ufunc_values: one_second_operand_for_all[float*-power]",
            "ufunc_values: whole_complex_powers_are_numpys_products[1-",
        ],
        "an assignment asks __array__ for a copy": [
            "handover: array_is_told_dtype_and_copy[xp.zeros"
        ],
        "an empty matrix has a norm": ["linalg: norm"],
        "cond has a real dtype": ["linalg: cond"],
        "sinc(0) is 1 in float16": ["choosing_and_numerics: agrees_with_numpy_up_to_rounding[sinc"],
    },
    "2.4": {
        "deprecated members and keywords are gone": [
            "borrowing: no_public_member_is_absent[ndarray",
            "numpy_dispatch: our_functions_take_numpys_keywords",
        ],
        "flat takes keys as arrays do": ["indexing_functions: odd_keys_of_flat"],
        "a hermitian svd has whole vectors for zeros": [
            "lapack: hard_matrices_give_numpys_results[svd herm"
        ],
        "its LAPACK finds extreme eigenvalues": [
            "decompositions: eig[huge",
            "decompositions: eig[tiny",
        ],
        "quantile has other dtypes, and minds weights of zero": [
            "quantiles: result_dtypes",
            "quantiles: weights[",
            "quantiles: edge_cases[quantile-arguments22-",
        ],
        "ufuncs have signatures": ["typing: every_public_function_has_a_signature*[stridewise]"],
    },
}
#: These need a release before that one.
BEFORE = {
    "2.5": {
        "eig is always complex": [
            "lapack: values_order_and_signs_are_numpys[*-eig]",
            "lapack: values_order_and_signs_are_numpys[*-eigvals]",
            "lapack: hard_matrices_give_numpys_results[eig]",
            "lapack: hard_matrices_give_numpys_results[eigvals]",
            "decompositions: eig[random-float",
            "decompositions: stacks_shapes_dtypes_and_errors[eig]",
            "decompositions: stacks_shapes_dtypes_and_errors[eigvals]",
        ],
        "svd raises for an infinity": ["decompositions: other_non_finite_matrices*[svdvals]"],
        "cross refuses vectors of two elements": ["products: products_of_two[cross]"],
        "setting real checks the range": ["scalars: a_scalar_that_does_not_fit*-a.real = x]"],
        "nextafter of two zeros is the second in float16 too": [
            "ufunc_values: special_values[nextafter]"
        ],
    },
}


def entries():
    """For each test that is named above: its file, its name, whether it can run, and why not."""
    installed = np.lib.NumpyVersion(f"{RELEASE}.0")
    for table, is_new_needed in ((SINCE, True), (BEFORE, False)):
        for release, changes in table.items():
            can_run = (installed >= f"{release}.0") == is_new_needed
            for change, tests in changes.items():
                for test in tests:
                    yield *test.split(": "), can_run, f"from NumPy {release} on, {change}"


def matches(pattern, name):
    """Whether a test's name starts with the pattern, in which only `*` is special."""
    return re.match(".*".join(map(re.escape, f"test_{pattern}".split("*"))), name)
