"""What a site can change about how its charts are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class MapperOptions:
    # Code system URI → code → the concept, or concepts, that it stands for.
    local_codes: Mapping[str, Mapping[str, str | tuple[str, ...]]] = field(default_factory=dict)
    # A site's own URI for a standard system → that system's short name, such as "icd10".
    system_aliases: Mapping[str, str] = field(default_factory=dict)
