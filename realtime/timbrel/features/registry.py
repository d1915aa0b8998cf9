"""Feature groups by name. A group's module is imported only when the group is picked."""

from pkgutil import resolve_name

from timbrel.errors import TimbrelError
from timbrel.features.group import FeatureGroup

GROUPS = {
    "waveform": "timbrel.features.waveform:Waveform",
}


def group_class(name: str) -> type[FeatureGroup]:
    if name not in GROUPS:
        raise TimbrelError(f"unknown feature group {name!r}; the groups are {', '.join(GROUPS)}")
    group: type[FeatureGroup] = resolve_name(GROUPS[name])
    return group
