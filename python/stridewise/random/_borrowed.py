"""The draws that NumPy makes. On the engine's streams, one stream seeds each call."""

from collections.abc import Callable
from typing import Any

from ._sources import Source


def _borrowed(name: str) -> Callable[..., Any]:
    def draw(self: Source, /, *arguments: Any, **options: Any) -> Any:
        return self._draw_in_numpy(name, arguments, options)

    # NumPy's own docstring would need `numpy.random`, which is slow to import.
    draw.__doc__ = f"The `{name}` of NumPy's generators, with its arguments."
    draw.__name__ = draw.__qualname__ = name
    draw.__module__ = "stridewise.random"
    vars(draw)["_borrowed"] = True
    return draw


class _Distributions(Source):
    beta = _borrowed("beta")
    binomial = _borrowed("binomial")
    bytes = _borrowed("bytes")
    chisquare = _borrowed("chisquare")
    dirichlet = _borrowed("dirichlet")
    f = _borrowed("f")
    gamma = _borrowed("gamma")
    geometric = _borrowed("geometric")
    gumbel = _borrowed("gumbel")
    hypergeometric = _borrowed("hypergeometric")
    laplace = _borrowed("laplace")
    logistic = _borrowed("logistic")
    lognormal = _borrowed("lognormal")
    logseries = _borrowed("logseries")
    multinomial = _borrowed("multinomial")
    multivariate_normal = _borrowed("multivariate_normal")
    negative_binomial = _borrowed("negative_binomial")
    noncentral_chisquare = _borrowed("noncentral_chisquare")
    noncentral_f = _borrowed("noncentral_f")
    pareto = _borrowed("pareto")
    poisson = _borrowed("poisson")
    power = _borrowed("power")
    rayleigh = _borrowed("rayleigh")
    standard_cauchy = _borrowed("standard_cauchy")
    standard_gamma = _borrowed("standard_gamma")
    standard_t = _borrowed("standard_t")
    triangular = _borrowed("triangular")
    vonmises = _borrowed("vonmises")
    wald = _borrowed("wald")
    weibull = _borrowed("weibull")
    zipf = _borrowed("zipf")


class GeneratorDistributions(_Distributions):
    """What `Generator` borrows."""

    multivariate_hypergeometric = _borrowed("multivariate_hypergeometric")
    permuted = _borrowed("permuted")


class LegacyDistributions(_Distributions):
    """What `RandomState` borrows."""

    _is_legacy = True

    random_integers = _borrowed("random_integers")
    tomaxint = _borrowed("tomaxint")
