"""The measures beside the five outcomes, each named in `registry.py`."""
