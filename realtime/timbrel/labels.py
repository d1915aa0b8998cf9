"""The labels of the shipped models, in the order of their posteriors."""

NONE = "none"

PHONES = (
    *("AA", "AE", "AH", "AO", "AW", "AY", "B", "CH", "D", "DH", "EH", "ER", "EY", "F", "G", "HH", "IH", "IY", "JH"),
    *("K", "L", "M", "N", "NG", "OW", "OY", "P", "R", "S", "SH", "T", "TH", "UH", "UW", "V", "W", "Y", "Z", "ZH"),
)
VOWELS = frozenset(phone for phone in PHONES if phone[0] in "AEIOU")
PHONE_LABELS = (*PHONES, NONE)

INSTRUMENTS = (
    *("piano", "guitar", "bass", "violin", "cello", "flute"),
    *("clarinet", "saxophone", "trumpet", "trombone", "organ", "drums"),
)
VOICE = "voice"
INSTRUMENT_LABELS = (*INSTRUMENTS, VOICE, NONE)
