"""The metric `boxes`: how closely a reader's own boxes point at the checked places."""
