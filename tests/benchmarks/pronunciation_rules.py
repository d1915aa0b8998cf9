"""The spelling rules beside espeak-ng, on each language's most common words. Needs espeak-ng and wordfreq.

python tests/benchmarks/pronunciation_rules.py
"""

import re
import subprocess
from itertools import groupby

from wordfreq import top_n_list, word_frequency

from timbrel.lyrics.pronunciation import pronounce
from timbrel_training.pronunciation import edit_distance

WORDS = 6000
VOICES = {"es": "es-419", "fr": "fr", "de": "de", "it": "it"}
# Both sides are folded to the contrasts that 39 English phones can carry in all four languages.
IPA = {
    **{"ɑ̃": "A N", "ɔ̃": "O N", "ɛ̃": "E N", "œ̃": "E N", "ɔø": "O I", "ɲ": "N I", "ʎ": "L I", "tʃ": "CH", "dʒ": "JH"},
    **{"ŋ": "N", "ʃ": "SH", "ç": "SH", "ʒ": "ZH", "x": "HH", "h": "HH", "β": "B", "ð": "D", "ɣ": "G", "ɡ": "G"},
    **dict.fromkeys("aɑ", "A") | dict.fromkeys("eɛ", "E") | dict.fromkeys("iɪjʝ", "I") | dict.fromkeys("oɔ", "O"),
    **dict.fromkeys("uʊyʏwɥ", "U") | dict.fromkeys("əøœɜɐ", "@") | dict.fromkeys("rɾʁ", "R"),
}
ARPABET = {
    **{"AA": "A", "AE": "E", "EH": "E", "EY": "E", "IY": "I", "IH": "I", "Y": "I", "OW": "O", "AO": "O", "UW": "U"},
    **{"UH": "U", "W": "U", "AH": "@", "ER": "@", "AY": "A I", "AW": "A U", "OY": "O I", "DH": "D", "NG": "N"},
}
OWN = {"fr": {"UH": "@", "ɑ̃": "O N"}, "es": {"ʎ": "I"}}
SYMBOL = re.compile("|".join(symbol for symbol in IPA if len(symbol) > 1) + r"|[^ˈˌː _ʔ̪-]")


def fold(symbols, table):
    return [sound for sound, _ in groupby(" ".join(table.get(symbol, symbol.upper()) for symbol in symbols).split())]


def main():
    print("| Language | Words | Words that differ | Phones that differ, weighted by use |\n|---|---|---|---|")
    for language, voice in VOICES.items():
        words = [word for word in top_n_list(language, WORDS) if word.isalpha() and len(word) > 1]
        spoken = subprocess.check_output(
            ["espeak-ng", "-q", "--ipa", "-v", voice], input=".\n\n".join(words), text=True
        )
        table, rows = IPA | ARPABET | OWN.get(language, {}), []
        for word, ipa in zip(words, filter(str.strip, spoken.splitlines()), strict=True):
            # espeak-ng marks the words that it reads as English, and the sounds that it has no symbol for.
            if "(" not in ipa and "?" not in ipa:
                truth = fold(SYMBOL.findall(ipa), table)
                errors = min(edit_distance(fold(way, table), truth) for way in pronounce(word, language))
                rows.append((errors, len(truth), word_frequency(word, language)))
        differing = sum(errors > 0 for errors, _, _ in rows) / len(rows)
        weighted = sum(errors * use for errors, _, use in rows) / sum(length * use for _, length, use in rows)
        print(f"| {language} | {len(rows)} | {differing:.1%} | {weighted:.1%} |")


if __name__ == "__main__":
    main()
