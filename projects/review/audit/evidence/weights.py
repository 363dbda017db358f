"""The weight of each clue: roughly the logarithm of how much likelier it makes an error. All are set by hand."""

SUSPECT = 1.0
"""A label that scores less is not listed."""
TO_PROPOSE = 4.0
"""A label that scores less gets no proposal."""
TO_PROPOSE_AGAINST_PRINTED = 5.0
"""Somebody chose the label among the page's values, and the rules and the captions partly repeat each other."""
LEAD_TO_PROPOSE = 2.3
"""How much more must speak for the proposed value than for any other rival."""
MOST_IF_RARE = 1.25
"""How many times its weight a clue may get by being rare for its field."""

# What the page says.
NOT_ON_PAGE = 2.5
OTHER_VALUE = 4.2
OTHER_VALUE_BY_OCR = 3.1
"""By itself it never leads to a proposal."""
OTHER_DIGIT = 3.0
OTHER_WORDS = 1.5
OTHER_LETTERS = 0.6
WRONG_BOX = 2.0
OTHER_CAPTION = 1.0
SLIP_OF_A_PERSON = 2.5
WEAK_SLIP = 1.0
"""OCR or chance may have made it."""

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
MOST_FOR_A_CAPTION = 4.0
MOST_FOR_FIRST_DATE = 0.9
"""The rules go by that too."""
MOST_FOR_A_SWAP = 4.0
MOST_FOR_AN_ORDER = 4.0
MOST_FOR_DATE_ORDER = 4.5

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
SHARE_IF_WORDS_ARE_THERE = 0.4
"""A text is not printed as such, but its words are, as those of a name that was tidied up."""
SHARE_IF_REPLACED = 0.35
"""The clue only repeats what a person has turned down."""
