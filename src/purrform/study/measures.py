"""The paper's two equations, and the summary statistics of a sample."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scipy.special import stdtr, stdtrit

from purrform.study.questions import FACTORS


def support_index(values: Mapping[str, float]) -> float:
    """Equation 2: the Creativity Support Index, 0 to 100."""
    return math.fsum(_score(values, factor) * values[f"{factor}_count"] for factor in FACTORS) / 3


def fulfilment(values: Mapping[str, float], factor: str) -> float:
    """Equation 3: a factor's two ratings as a percentage, before its count weighs them."""
    return _score(values, factor) * 100 / 20


def _score(values: Mapping[str, float], factor: str) -> float:
    return values[f"{factor}_a"] + values[f"{factor}_b"]


@dataclass(frozen=True)
class Summary:
    """A sample, with a one-sample t-test. One-sided is for a mean above the neutral value.

    The spread is None for a sample of one. The p-values are None unless the sample varies.
    """

    n: int
    mean: float
    sd: float | None
    variance: float | None
    p_one_sided: float | None
    p_two_sided: float | None

    @property
    def margin(self) -> float | None:
        """Half the width of the mean's 95 % confidence interval."""
        if self.sd is None:
            return None
        return float(stdtrit(self.n - 1, 0.975)) * self.sd / math.sqrt(self.n)


def summarise(sample: Sequence[float], neutral: float) -> Summary:
    n, mean = len(sample), statistics.fmean(sample)
    if n == 1:
        return Summary(n, mean, None, None, None, None)
    if max(sample) - min(sample) < 1e-9:  # equal scores may differ by rounding
        return Summary(n, mean, 0.0, 0.0, None, None)
    variance = statistics.variance(sample)
    t = (mean - neutral) / math.sqrt(variance / n)
    above, either = float(stdtr(n - 1, -t)), 2 * float(stdtr(n - 1, -abs(t)))
    return Summary(n, mean, math.sqrt(variance), variance, above, either)


@dataclass(frozen=True)
class FactorScore:
    fulfilment: Summary
    count: float  # the mean number of its five paired comparisons that it won
