"""The mathematics: risk models that turn unknown inputs into ranges. Nothing here knows of FHIR, HTTP or cards."""

from riskmodels.catalog import MODELS

__all__ = ["MODELS"]
