"""The word lists behind the rules for tokens and sentences. A project adds its abbreviations."""


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# These lead into what follows, so they never end a sentence.
CONNECTIVES = _words("vs cf viz e.g i.e approx attn")
# Nor do these when written as titles: "Ms. Berg", unlike "has MS." or "the rep."
TITLES = _words(
    "mr mrs ms mx messrs mme mlle dr drs prof rev fr hon pres gov sen rep gen col lt maj capt sgt "
    "cpl adm cmdr supt mt"
)
# These may end one. None is also an everyday word.
ABBREVIATIONS = (
    CONNECTIVES
    | TITLES
    | _words(
        "jr sr esq st ave blvd rd hwy apt ste ft co corp inc ltd bros dept univ assn govt etc al "
        "jan feb apr jun jul aug sep sept oct nov dec tues thurs fri "
        "pvt assoc calif fla conn ph.d misc acct appt pt pts hr hrs yr yrs wk wks oz lb lbs sq"
    )
)
# These are abbreviations only before a number: "No. 5", but "I said no."
BEFORE_NUMBER = _words(
    "no nos nr n° nº p pp fig figs vol vols ch sec art eq ref ext tel est ca mar para"
)
# With a capital, these open a sentence far more often than they go on with a name.
STARTERS = _words(
    "a after all also although an and any are as at because before both but by can could did do "
    "does during each for from had has have he her here his how however i if in is it its let "
    "many most my no not now on once one our patient please she since so some such thank thanks "
    "that the their then there these they this those though thus to today was we were what when "
    "where which while who why with would yes yet you your"
)
# A hyphen after these stays in its word: "e-mail", "non-profit".
PREFIXES = _words("e x co re de un ex bi non pre pro mid sub mis anti post semi multi inter vice")
# A line that ends in one of these goes on in the next.
LINKS = _words("a an and at by for from in of on or the to with")
