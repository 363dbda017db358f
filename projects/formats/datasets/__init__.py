"""Published data sets and the formats that models are trained on: SROIE, CORD, FUNSD, Donut and tagged words."""
