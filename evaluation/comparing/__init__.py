"""Whether one run is really better than another."""

from evaluation.comparing.cautions import self_scoring_warning
from evaluation.comparing.comparer import Comparer, compare_runs
from evaluation.comparing.comparison import Comparison
from evaluation.comparing.pairs import RunPair
from evaluation.comparing.standings import Standing

__all__ = ["Comparer", "Comparison", "RunPair", "Standing", "compare_runs", "self_scoring_warning"]
