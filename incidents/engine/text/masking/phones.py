"""What the world's numbering plans say about a figure, by way of `phonenumbers`."""

from collections.abc import Iterator, Sequence

import phonenumbers
from phonenumbers import PhoneNumberFormat, PhoneNumberType

# A number without a country code is valid somewhere, whatever it is. So only these are tried.
REGIONS = ("US", "GB", "ES", "DE", "FR", "BR", "PT", "CN", "MX", "IT", "AU", "IN", "JP", "NL", "IE")
SHORT_REGIONS = ("HK", "DK", "NO", "SG")  # where a whole number has eight digits


def kinds(figure: str, regions: Sequence[str] = REGIONS) -> Iterator[int]:
    """The `PhoneNumberType` of the figure in each region where it is a whole, valid number."""
    digits = phonenumbers.normalize_digits_only(figure)
    is_international = "+" in figure or digits.startswith("00")
    for region in ["GB"] if is_international else regions:
        try:
            number = phonenumbers.parse(figure, region)
        except phonenumbers.NumberParseException:
            continue
        kind = phonenumbers.number_type(number)
        if kind == PhoneNumberType.UNKNOWN:
            continue
        national = phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL)
        dialled = phonenumbers.normalize_digits_only(national)
        if is_international or digits in (dialled, f"{number.country_code}{dialled.lstrip('0')}"):
            yield kind


def is_valid(figure: str, regions: Sequence[str] = REGIONS) -> bool:
    return next(kinds(figure, regions), None) is not None
