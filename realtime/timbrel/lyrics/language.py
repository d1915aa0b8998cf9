"""Naming a language, and choosing it from the lyrics."""

import re
from collections import Counter
from collections.abc import Sequence

from timbrel.errors import TimbrelError
from timbrel.lyrics.scripts import plain_spelling, script_language

UNDETERMINED = "und"
_NAMES = {
    "en": "english eng",
    "es": "spanish español espanol castellano spa",
    "fr": "french français francais fra fre",
    "de": "german deutsch deu ger",
    "it": "italian italiano ita",
    **{"pt": "portuguese", "nl": "dutch", "pl": "polish", "tr": "turkish", "sv": "swedish", "fi": "finnish"},
    **{"no": "norwegian", "da": "danish", "cs": "czech", "hu": "hungarian", "ro": "romanian", "hr": "croatian"},
    **{"ca": "catalan", "id": "indonesian", "tl": "tagalog", "sw": "swahili", "vi": "vietnamese", "la": "latin"},
    **{"ru": "russian", "uk": "ukrainian", "bg": "bulgarian", "sr": "serbian", "el": "greek", "he": "hebrew"},
    **{"ar": "arabic", "fa": "persian", "hi": "hindi", "th": "thai", "ja": "japanese", "ko": "korean"},
    **{"zh": "chinese mandarin", UNDETERMINED: "other"},
}
_CODES = {name: code for code, names in _NAMES.items() for name in (code, *names.split())}

_COMMON_WORDS = {
    "en": """the and you i to a me my it in of that is your on we be for all with this but so no don't i'm it's can
        what when know love like just now are was not will have up down out if do go get got never they she he there
        from at one time can't you're i'll every back home how let come see way want feel our us her his been where""",
    "es": """el la los las de del que y en un una es no me te se mi tu por con para lo yo si como más pero al su sin ya
        amor quiero cuando todo eres soy está estoy qué tú mí ti hay muy porque vida corazón nada siempre solo a o le
        nos ser voy tengo donde esta este noche así tan ella mis tus sé bien cada hasta nunca""",
    "fr": """le la les de des du que qui et en un une est pas ne je tu il elle on nous vous me te se mon ma mes ton ta
        tes dans pour sur avec mais plus tout moi toi ce ça au aux si comme quand suis sans à a y son sa ses bien
        rien fait même où j' l' d' qu' c' n' m' t' s' amour vie ai sont cette toujours encore""",
    "de": """der die das und ich du nicht ist ein eine es zu in mit mich dich mir dir wir sie den dem auf für was so wie
        wenn nur noch mein dein meine deine bin bist im von aus doch auch sich kann will hab immer alles mehr dass
        an am uns sind war hat nie nacht liebe hier da er aber weil schon über""",
    "it": """il lo la le gli di del della che e è un una non mi ti si io tu me te per con ma se come più in a da ci sei
        sono ho hai ha mio mia tuo tua amore cuore solo quando tutto cosa così perché nel nella sempre ancora
        questo al noi no mai senza vita anche poi c' l' i qui ogni notte""",
    "pt": """o a os as de do da que e em um uma é não me te se eu você meu minha seu sua por com para pra mais mas no na
        amor quando tudo sem vida coração só vou tem ao nos isso ela sou""",
    "nl": """de het een en ik je jij niet is van dat in op met mij mijn voor zijn maar als wat we er aan ook nog naar
        heb dan zo jou ben wil kan meer bij me die""",
}
_TELLING_LETTERS = {
    "en": r"th|wh|ght|ing$|in'$|'[smd]$|n't$|'ll$|'[rv]e$|[^aeiou]y$|ow|ea[^u]|oo",
    "es": r"[ñáíóú]|[ai]d[ao]s$|[ai]ndo$|dad$|^ll|ue[rnlsv][dtgovl]|[aei]mos$",
    "fr": r"[çêâîôûœë]|é[^n]*[es]$|è.|eau|eu[xr]|oi[rsxt]|ai[ts]$|ez$|ou[rv]",
    "de": r"[üß]|sch|cht|ei[nt]|tz|ung$|[hgbk]en$|^ge.*t$|ich",
    "it": r"[ìò]|[^lt]à$|zz|cch|gli|zion|[tlcgsn]{2}[oi]$|[aei]re$|gio",
    "pt": r"[ãõ]|[nl]h[aoe]",
    "nl": r"ij|aa[rnl]|oe[kdn]",
}
_WORDS = {language: frozenset(words.split()) for language, words in _COMMON_WORDS.items()}
_CLEAR_LEAD = 2.0
_SAMPLE = 40


def known_language(name: str | None) -> str | None:
    """The code for a name such as "fr", "fr-CA" or "French"."""
    return _CODES.get(re.split("[-_,]", (name or "").strip().lower())[0])


def language_code(name: str) -> str:
    if code := known_language(name):
        return code
    raise TimbrelError(f"unknown language {name!r}: use en, es, fr, de, it, another language's code, or 'other'")


def language_name(code: str) -> str:
    return _NAMES.get(code, code).split()[0].title()


def choose_languages(lines: Sequence[Sequence[str]], language: str | None = None) -> tuple[str, list[str]]:
    """The language of the song, unless it is given, and that of each line of words: songs mix languages."""
    plain = [[plain_spelling(word) for word in line] for line in lines]
    tokens = [[token for word in line for token in _tokens(word)] for line in plain]
    scores = {token: _scores(token) for token in {token for line in tokens for token in line}}

    def total(some: set[str]) -> Counter[str]:
        sums: Counter[str] = Counter()
        for token in some:
            sums.update(scores[token])
        return sums

    scripts = Counter(script_language(word) for line in plain for word in line)
    if scripts["ja"]:
        scripts["ja"] += scripts.pop("zh", 0)
    song = language or scripts.most_common(1)[0][0] or _latin_language(total(set(scores)), sorted(scores))

    chosen = []
    for line in tokens:
        votes = total(set(line))
        best = "en" if language or not votes else max(sorted(votes), key=votes.__getitem__)
        chosen.append(best if votes[best] >= 2 * votes[song] + _CLEAR_LEAD else song)
    return song, chosen


def _tokens(word: str) -> list[str]:
    """The Latin words in a typed one, with French and Italian elisions split off."""
    return re.findall(r"\b(?:qu|[cdjlmnst])'(?=\w)|[a-zß-ɏ]+(?:'[a-z]*)?", word)


def _scores(token: str) -> dict[str, float]:
    """One vote, shared among the languages of which `token` is a common word, or else half a vote by its look."""
    if common := [language for language, words in _WORDS.items() if token in words]:
        return dict.fromkeys(common, 1 / len(common))
    alike = [language for language, letters in _TELLING_LETTERS.items() if re.search(letters, token)]
    return {language: 0.5 / len(alike) for language in alike}


def _latin_language(votes: Counter[str], tokens: list[str]) -> str:
    from timbrel.lyrics.pronunciation.english import known

    longer = [token for token in tokens if len(token) > 3]
    sample = longer[:: len(longer) // _SAMPLE + 1]
    english_share = sum(bool(known(token)) for token in sample) / len(sample) if sample else 1.0
    # Songs in every language borrow English lines, so English must lead clearly.
    best = max(sorted(votes), key=lambda code: votes[code] * (0.6 if code == "en" else 1), default="en")
    if english_share > 0.8 and votes[best] < votes["en"] + _CLEAR_LEAD:
        return "en"
    if votes[best] >= 0.09 * len(tokens) and (best != "en" or english_share > 0.4):
        return best
    # A few words that the dictionary lacks are likelier names than a language of their own.
    return "en" if english_share > 0.6 or len(sample) < 4 else UNDETERMINED
