"""The metric `docile`: KILE and LIR, as the DocILE benchmark counts them."""
