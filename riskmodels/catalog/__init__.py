"""One file per model. Each defines `MODEL`, and being in this folder is what registers it."""

from collections.abc import Mapping
from importlib import import_module
from pkgutil import iter_modules
from types import MappingProxyType

from riskmodels.model import Model

_found = [import_module(f"{__name__}.{module.name}").MODEL for module in iter_modules(__path__)]

MODELS: Mapping[str, Model] = MappingProxyType({model.id: model for model in _found})
