"""Phrases that pages and commands put alike."""

MOST_SHOWN = 10_000  # of a count that would take long to finish


def capped(number: int) -> str:
    return f"{MOST_SHOWN:,}+" if number > MOST_SHOWN else f"{number:,}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
