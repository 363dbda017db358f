"""Gates: holding a run to thresholds, or to another run, so that CI can fail on it."""
