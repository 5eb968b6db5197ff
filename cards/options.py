"""What a site can change about its cards."""

from dataclasses import dataclass


@dataclass(frozen=True)
class OrderCode:
    system: str
    code: str


@dataclass(frozen=True)
class CardOptions:
    discharge_order_code: OrderCode | None = None  # the site's own, sent beside the SNOMED CT code
    explain: bool = False  # when no pathway applies, one card says why not
    say_as_of: bool = False  # for a clock that is not the present
    review_url: str | None = None  # the SMART launch URL of the review page
    calculator_url: str | None = None  # a model's id is appended; used where there is no review page
