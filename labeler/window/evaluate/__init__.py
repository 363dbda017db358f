"""The Evaluate tab: the figures of a run, the cases behind them, and the page of each case."""
