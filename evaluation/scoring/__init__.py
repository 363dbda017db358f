"""Scoring a run: each value's outcome, their counts, and the cases behind them."""
