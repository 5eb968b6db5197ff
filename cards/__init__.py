"""Assessments → CDS Hooks cards, the draft order, and the FHIR resources that we publish or write."""

from cards.card import render
from cards.options import CardOptions

__all__ = ["CardOptions", "render"]
