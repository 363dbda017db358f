"""What each piece of evidence adds to a candidate's score, or takes from it. All are set by hand."""

ENOUGH = 0.5
"""A candidate that scores less is worth showing to a person, but is no answer."""
MOST = 1.2
"""Where the best candidate scores more, all are lowered alike."""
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
TEXT_FOR_CODE = -0.05
"""All the text after a caption, where the field's name says that it is a number."""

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
DATE_OF_SOMETHING_ELSE = -0.07
DATE_OF_BARE_DIGITS = -0.3
ANY_SHAPE = 0.1
BY_NAME_OF_TAX = 0.75
"""A tax number or a rate stands by the bare name of a tax."""
CHECKED_TAX_NUMBER = 1.05
"""Its check digits hold, and its line names the tax."""
AT_ITS_POSITION = 0.1
"""At the very top or bottom of the document. It falls to nothing at the other end."""

# A currency scores its chance.
SIGN_WITHOUT_COUNTRY = 0.45
"""The most for a sign such as $ that several currencies share, where nothing points to a country."""

# An amount among the document's other amounts.
COUNT_AMONG_AMOUNTS = -0.45
NOT_POSITIVE = -0.2
SETTLED = 0.2
"""It is the difference of two amounts below it, such as cash and change."""
REPEATED_BELOW = 0.08
RUNNING_TOTAL = -0.25
SUM_OF_LINES = 0.05
"""What the sum has over the best of its parts."""
BORNE_OUT = 0.2
"""A tax is what its rate makes of an amount, or makes one amount up to another."""
NET_OF_TOTAL = 0.3
"""The tax makes a subtotal up to the largest total."""
NET_WITHOUT_CAPTION = 0.62

# The amount to pay.
PAID = 0.25
"""A card paid it, or it is the cash less the change."""
WITH_TAX = 0.2
SUM_OF_ITEMS = 0.12
LARGE_AMOUNT = 0.12
LARGEST_AMOUNT = 0.08
PRICE_WITHOUT_TOTAL = 0.25
PER_PRINTING = 0.04
OTHER_PART_OF_SUM = -0.3
"""It is the amount before tax, the cash or the change."""
WELL_BORNE_OUT = 0.4
"""Where so much speaks for one amount, any for which nothing does gets `NOT_BORNE_OUT`."""
NOT_BORNE_OUT = -0.25
OTHER_CURRENCY = -0.4
PROPOSED_TOTAL = -0.4
BEFORE_ROUNDING = -0.35

# A name in a letterhead.
NAME = 0.58
PER_EARLIER_NAME = -0.05
LARGE_TYPE = 0.15
"""At twice the page's usual height. Smaller type loses in proportion."""
LEGAL_FORM = 0.3
ILLEGIBLE = -0.5
OVER_ADDRESS = 0.12
NEAR_ADDRESS = 0.08
WITH_REGISTRATION = 0.12
LIKE_ADDRESS = -0.3
LOWER_CASE = -0.2
HEADING = -0.4
SCRAP = -0.15
"""It has so few letters that it may be what OCR made of a logo."""
WITH_TRADE = 0.05
HALF_A_NAME = -0.15
IN_DOMAIN = 0.22
GREETED = 0.22
NAME_REPEATED = 0.1
AFTER_ADDRESS = -0.2
AFTER_PRICES = -0.3
PART_OF_NAME = -0.1
WITHOUT_BRANCH = 0.05
NAME_ELSEWHERE = 0.3
"""In place of `NAME`, inside a sentence or beyond the letterhead."""
NAME_IN_WEB_ADDRESS = 0.5
UNDER_SHOPS_NAME = -0.08
"""How far a till receipt's legal name trails the shop's name above it."""
CLERK_OR_NUMBER = -0.4

# A block of lines in a letterhead.
BLOCK = 0.45
WITH_POSTCODE = 0.2
SEVERAL_LINES = 0.1
PER_LINE_FROM_EDGE = -0.01
LATER_BLOCK = -0.1

# A party to a letter.
NAMED_IN_SECTION = 1.25
UNDER_HEADING = 1.1
RETURN_ADDRESS = 1.1
UNDER_RETURN_ADDRESS = 1.0
SENDERS_BLOCK = 0.95
IN_SMALL_PRINT = 0.9
IN_WINDOW = 0.8
OTHER_PARTY = -0.6

# A number or a date that its company explains.
NUMBER_BY_TITLE = 0.75
DATE_IN_TITLE = 0.98
DATE_AFTER_PLACE = 0.8
DEADLINE = 0.75
FOR_EARLY_PAYMENT = -0.5
ANY_PERIOD = 0.55
NAMED_PERIOD = 0.8
