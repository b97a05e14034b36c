"""What the demo's notes are made of. Every person, policy and claim here is invented."""

from annotation.domain.setup.label_fields import LabelFields


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


FIRST_NAMES = _items(
    """Ingrid, Kwame, Leila, Mateo, Noor, Oskar, Paloma, Ravi, Signe, Tariq, Ursula, Viktor,
    Wanjiru, Yusuf, Zofia, Anselm, Beatriz, Callum, Dalia, Emeka, Farah, Gideon, Hana, Idris, Joana,
    Kenji, Lucía, Marek, Nadia, Orla, Pilar, Renée, Soren, Thandi, Florence, Sydney, April"""
)
SURNAMES = _items(
    """Abara, Bergström, Castellanos, Devereux, Eriksen, Fontaine, Gallagher, Hosseini, Iwasaki,
    Jablonski, Kowalczyk, Lindqvist, Mbeki, Nakamura, O'Rourke, Petrakis, Quintero, Rasmussen,
    Szabo, Thornbury, Underhill, van der Meer, Whitlock, Yilmaz, Zielinski, Achterberg, Baptiste,
    Carver-Hale, Delacroix, Marsh"""
)
TITLES = ["Dr.", "Mr.", "Mrs.", "Ms."]
# These are people's names as well, which is what makes annotators unsure.
AMBIGUOUS_PLACES = _items("Washington, Florence, Lincoln, Charlotte, Austin, Madison")
PLACES = AMBIGUOUS_PLACES + _items(
    """Alder Street, Birchfield Road, Canal Wharf, Dunmore Avenue, Elm Court, Foundry Lane,
    Granary Square, Heron Quay, Juniper Close, Kingsbridge, Larch Hill, Millbrook, Northgate,
    Orchard Way, Pemberton Drive, Quarry Road, Riverside Park, Saltmarsh, Tannery Row, Westhaven,
    Portland, Santa Fe, Duluth, Cedar Falls"""
)
FIRMS = _items(
    """a local roofer, the garage, an emergency plumber, the glazier, a drying company,
    the body shop, an electrician, a locksmith, the restoration firm"""
)
DAYS_AHEAD = _items("next Friday, next Friday, next Monday, tomorrow, Thursday, next week")

# A claim's first note opens with one of these. Capitals stand for what annotators should mark.
INCIDENTS = [
    "{HOLDER} phoned to report a burst pipe under the kitchen sink at {PLACE} on {PAST}.",
    "Rear-end collision at the lights on {PLACE}, {PAST}. The driver was {HOLDER}; nobody is hurt.",
    "Hail broke two skylights in {PLACE} on {PAST}, says {HOLDER}.",
    "Web form from {HOLDER}: a bicycle was stolen outside the library in {PLACE} on {PAST}.",
    "A pan fire on {PAST} left smoke damage throughout the flat. {HOLDER} is staying in {PLACE}.",
    "{HOLDER} came back from holiday on {PAST} to find the back door forced.",
    "New claim. On {PAST} a tree fell across the fence and shed at {PLACE}; caller is {HOLDER}.",
    "{HOLDER} slipped on wet steps in {PLACE} on {PAST} and was seen by {OTHER} at 8 a.m.",
    "The basement at {PLACE} flooded after heavy rain on {PAST}. {HOLDER} sent photos 📷 at once.",
    "Luggage taken from a taxi in {PLACE} on {PAST}. {HOLDER} still has the airline's reference.",
    "A van clipped the parked car of {HOLDER} on {PAST}. {OTHER} saw it and left a number.",
    "Power surge in {PLACE}, {PAST}: the boiler and the freezer of {HOLDER} both failed.",
]
COVER = [
    "Policy {POLICY} was renewed on {PAST}.",
    "Cover is under {POLICY}, with an excess of {SMALL}.",
    "The caller read out the policy number as {POLICY}.",
    "I checked {POLICY}: premiums are paid up to {FUTURE}.",
    "{POLICY} limits contents to {LARGE}.",
    "Policy no. {POLICY} also names {OTHER}.",
    "Ref {POLICY}; no earlier claims are on file.",
]
PROGRESS = [
    "{Firm} quoted {LARGE} and can start by {FUTURE}.",
    "{OTHER} will inspect the damage by {FUTURE}.",
    "Left a message for {HOLDER} about {POLICY}.",
    "An invoice for {SMALL} came in from {firm} on {PAST}.",
    "Our {PLACE} office has passed the file to {OTHER}.",
    "{HOLDER} disputes the estimate of {LARGE} and wants a second one by {FUTURE}.",
    "Spoke to {OTHER}, who confirms the account given on {PAST}.",
    "The police report from {PLACE} has not arrived yet.",
    "Reserve raised from {SMALL} to {LARGE}.",
    "{HOLDER} asks whether a hotel in {PLACE} at {SMALL} a night would be covered.",
    "Receipts total {LARGE}, of which {SMALL} is for items that {POLICY} excludes.",
    "No answer on the landline. Try again before {FUTURE}.",
    "Photos received; they match the description.",
    "{OTHER} drove over from {PLACE} but could not get in.",
]
ENDINGS = [
    "Paid {LARGE} to {HOLDER} on {PAST}.",
    "Settled at {LARGE}, less the excess of {SMALL}. File closed.",
    "Declined: {POLICY} does not cover gradual wear. The letter is due by {FUTURE}.",
    "{OTHER} approved the repair, and {firm} is booked for {FUTURE}.",
    "{HOLDER} withdrew the claim on {PAST}.",
]
FIRST_NOTE = (
    "Policy {POLICY} was renewed on {PAST}. {HOLDER} rang this morning about a leak above the "
    "stairs of the house in {PLACE}.\n\nAn emergency plumber wants {LARGE} and is free {FUTURE}. "
    "The cover under {POLICY} is for sudden leaks only, so {OTHER} will look at the pipe first."
)

LABELS = [
    LabelFields(
        name="POLICY_ID",
        description="The policy's code alone, without “policy”, “no.” or “ref”.",
        examples=["ZX-47"],
    ),
    LabelFields(
        name="DATE",
        description="Mark relative dates too, and leave out “on” and “by”. Where the note does not "
        "fix the calendar day, the value stays unknown.",
        examples=["18 June", "next Friday"],
        value_kind="date",
    ),
    LabelFields(
        name="PERSON",
        description="The whole name, without a title such as Dr. or Mrs.",
        examples=["Ingrid Abara"],
    ),
    LabelFields(
        name="AMOUNT",
        description="A sum of money, with its currency sign.",
        examples=["$2,450.00"],
        value_kind="number",
    ),
    LabelFields(
        name="PLACE",
        description="A street, district or town. Leave out “office”.",
        examples=["Foundry Lane"],
    ),
]
GUIDELINES = """\
Mark what a claims handler would copy into the claim form: **who, where, when, how much, and under
which policy**.

- Mark every mention, also when it is repeated.
- Leave out the punctuation around a mention.
- A name such as *Florence* can be a person or a place. If the note does not tell, mark it unsure.
"""
