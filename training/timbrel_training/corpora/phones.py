"""From the phone labels that corpora use to ours, and to the second paper's 15 classes."""

from timbrel.labels import NONE, PHONES

SILENCES = frozenset(("", "sp", "ap", "exh", "sil", "pau", "h#", "br", "breath", "silence", "<eps>", NONE))
# Known, but none of our labels: closures, glottal stops, vocal fry, and what a label map leaves out.
LEFT_OUT = "-"
SKIPPED = frozenset(("bcl", "dcl", "gcl", "pcl", "tcl", "kcl", "cl", "epi", "q", "vf", "spn", LEFT_OUT))
FOLDS = {
    **{"ax": "AH", "ax-h": "AH", "dx": "D", "dr": "D", "tr": "T", "oh": "AO"},
    **{"axr": "ER", "ix": "IH", "ux": "UW", "hv": "HH", "el": "L", "em": "M", "en": "N", "nx": "N", "eng": "NG"},
}
PAPER_CLASSES = {
    **{"AA": "a", "AH": "a", "AE": "ae", "EH": "e", "EY": "e", "IY": "ee", "IH": "i", "Y": "j", "L": "l"},
    **{"M": "m", "N": "n", "AO": "o", "OW": "oa", "ER": "oe", "UW": "ou", "UH": "ou", "R": "r", "W": "w"},
}
_SCHWAS = frozenset(("ax", "ax-h", "ah0"))


def fold_phone(typed: str) -> str | None:
    """One of `PHONE_LABELS`, or None for a label to skip. Case and stress digits do not count."""
    name = typed.strip().lower().rstrip("012")
    if name in SILENCES and not typed.strip().isdigit():
        return NONE
    return name.upper() if name.upper() in PHONES else FOLDS.get(name)


def is_known(typed: str) -> bool:
    return typed.strip().lower() in SKIPPED or fold_phone(typed) is not None


def paper_class(typed: str) -> str | None:
    """The second paper's class of a label as a corpus spells it, or None if it has none. A schwa is `oe`."""
    return "oe" if typed.strip().lower() in _SCHWAS else PAPER_CLASSES.get(fold_phone(typed) or "")
