"""What each piece of evidence adds to a candidate's score, or takes from it. All are set by hand."""

ENOUGH = 0.5
"""A candidate that scores less is worth showing to a person, but is no answer."""
TIE = 0.002
"""Two candidates whose scores differ by less are equally likely."""
PER_REPEAT = 0.03
"""For each further line on which the value is found for a good reason."""

# A value with a caption.
CAPTIONED = 1.0
LAST_CAPTION = -0.25
"""For the last caption in the field's list. Earlier ones lose their share of this."""
MISREAD_CAPTION = -0.08
PER_STRAY_WORD = -0.04
UNDER_CAPTION = -0.17
AMONG_AMOUNTS = -0.15

# A choice or an alias that is printed without a caption.
SURE_NAME = 0.95
"""It is ticked, or it is a text's alias."""
SOLE_NAME = 0.6
LISTED_NAME = 0.4
"""Other choices stand on its line."""
ORDINARY_WORD = -0.2
BESIDE_AMOUNT = 0.1
BESIDE_ZERO = -0.05
PER_WORD_BESIDE_NAME = -0.02

# A value that has only its shape.
PATTERN = 0.65
PATTERN_BY_CHANCE = 0.4
EXPECTED_DATE = 0.58
"""The field has a position, or is the only date and has no captions."""
ANY_DATE = 0.3
DATE_WITH_TIME = 0.1
DATE_OF_BARE_DIGITS = -0.3
ANY_SHAPE = 0.1
AT_ITS_POSITION = 0.1
"""At the very top or bottom of the document. It falls to nothing at the other end."""

# An amount among the document's other amounts.
COUNT_AMONG_AMOUNTS = -0.45
NOT_POSITIVE = -0.2
SETTLED = 0.2
"""It is the difference of two amounts below it, such as cash and change."""
REPEATED_BELOW = 0.08
RUNNING_TOTAL = -0.25
SUM_OF_LINES = 0.05
"""What the sum has over the best of its parts."""

# A name in a letterhead.
NAME = 0.58
PER_EARLIER_NAME = -0.05
LARGE_TYPE = 0.15
"""At twice the page's usual height. Smaller type loses in proportion."""
LEGAL_FORM = 0.3
ILLEGIBLE = -0.5
OVER_ADDRESS = 0.12
WITH_REGISTRATION = 0.12
LIKE_ADDRESS = -0.3
LOWER_CASE = -0.2

# A block of lines in a letterhead.
BLOCK = 0.45
WITH_POSTCODE = 0.2
SEVERAL_LINES = 0.1
PER_LINE_FROM_EDGE = -0.01
LATER_BLOCK = -0.1
