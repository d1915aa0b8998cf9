"""Feature groups by name. A group's module is imported only when the group is picked."""

from pkgutil import resolve_name

from timbrel.errors import TimbrelError
from timbrel.features.group import FeatureGroup

GROUPS = {
    "envelope": "timbrel.features.envelope:Envelope",
    "periodogram": "timbrel.features.periodogram:Periodogram",
    "log-periodogram": "timbrel.features.periodogram:LogPeriodogram",
    "lpc-envelope": "timbrel.features.lpc_envelope:LpcEnvelope",
    "tone-mfcc": "timbrel.features.tone_mfcc:ToneMfcc",
    "partials": "timbrel.features.partials:Partials",
    "lpc16": "timbrel.features.lpc:Lpc16",
    "mfcc13": "timbrel.features.mfcc:Mfcc13",
    "plp16": "timbrel.features.plp:Plp16",
    "voice-mfcc": "timbrel.features.voice:VoiceMfcc",
    "seneff-mr": "timbrel.features.ear.groups:SeneffMeanRate",
    "seneff-alsd": "timbrel.features.ear.groups:SeneffSynchrony",
    "seneff": "timbrel.features.ear.groups:Seneff",
    "detailed-mr": "timbrel.features.ear.groups:DetailedMeanRate",
    "detailed-alsd": "timbrel.features.ear.groups:DetailedSynchrony",
    "detailed": "timbrel.features.ear.groups:Detailed",
    "embedding": "timbrel.features.embedding:ToneEmbedding",
    "waveform": "timbrel.features.waveform:Waveform",
    "waveform-40": "timbrel.features.waveform:LongWaveform",
}


def group_class(name: str) -> type[FeatureGroup]:
    if name.startswith("tone:"):
        return resolve_name("timbrel.features.over_tone:over_tone")(name.removeprefix("tone:"))
    if name not in GROUPS:
        raise TimbrelError(f"unknown feature group {name!r}; the groups are {', '.join(GROUPS)}")
    group: type[FeatureGroup] = resolve_name(GROUPS[name])
    return group
