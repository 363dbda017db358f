"""The weight of each clue: roughly the logarithm of how much likelier it makes an error. All are set by hand."""

SUSPECT = 1.0
"""A label that scores less is not listed."""
TO_PROPOSE = 0.3
TO_PROPOSE_AGAINST_PRINTED = 1.0
"""It takes more to propose a value against one that is on the page."""

# What the page says.
NOT_ON_PAGE = 2.5
OTHER_VALUE = 3.5
OTHER_DIGIT = 3.0
OTHER_WORDS = 1.5
OTHER_LETTERS = 0.6
WRONG_BOX = 2.0
OTHER_CAPTION = 1.0

# What readers say. A reader's own weight comes from how often it agrees with the field's labels.
MOST_FOR_A_READER = 3.0
LEAST_AGAINST_ABSENCE = 1.0
OUR_OCR_SLIPPED = -2.0
"""Another engine sees the value that ours doesn't."""
TO_GIVE_A_REASON = 0.3

# What the field's other labels say.
MISFIT = 2.5
OUTLIER = 1.2
RARE_SHAPE = 1.2
RARE_SPELLING = 1.0
"""It is doubled where more than two labels have the other spelling."""
REPEATED = -0.7
FORBIDDEN_ABSENCE = 3.0
MOST_FOR_RARE_ABSENCE = 2.0

# What sums and copies say.
SUM_FAILS = 3.0
SUM_HOLDS = -1.0
RIVAL_MENDS_SUM = 2.0
COPY_DIFFERS = 2.5

# The share of its weight that a clue keeps.
SHARE_IF_BACKING = 0.5
"""Readers that agree with a label count less than those against it."""
SHARE_IF_LOOKALIKES = 0.35
SHARE_IF_CONTESTED = 0.4
SHARE_IF_EXPLAINED = 0.4
"""The label says why its value is missing: the page is cut off or unreadable."""
SHARE_IF_NONE_OF_ITS_KIND = 0.5
"""OCR found no value of the field's kind, so it more likely missed this one."""
SHARE_IF_REPLACED = 0.35
"""The clue only repeats what a person has turned down."""
