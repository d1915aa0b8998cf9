"""Words to phones, and phones to syllables."""

import pytest

from timbrel.lyrics.pronunciation import pronounce, pronounce_line
from timbrel.lyrics.pronunciation.dictionary import look_up
from timbrel.lyrics.syllables import split_syllables

SOUNDS = {
    "en": """
        Paper, = P EY P ER; singin' = S IH NG IH N; singin = S IH NG IH N; ooooh = UW; Ohhh = OW; aaaah = AA
        loooove = L AH V; goood = G UH D; nooo = N OW; 'cause = K AH Z; la-la-la = L AA L AA L AA; mmm = M
        lantern'll = L AE N T ER N AH L; D.J. = D IY JH EY; 2 = T UW; 3rd = TH ER D; 80s = EY T IY Z; café = K AH F EY
        1999 = N AY N T IY N N AY N T IY N AY N; 2nite = T UW N AY T; R&B = AA R AE N D B IY; lo-o-ove = L AH V
        blorping = B L AO R P IH NG; snazzle = S N AE Z AH L
    """,
    "es": """
        guerra = G EH R AA; niño = N IY N Y OW; hueco = W EH K OW; gente = HH EH N T EH; llave = Y AA B EH
        hoy = OY; ciudad = S Y UW DH AA DH; 2 = D OW S; pingüino = P IY NG G W IY N OW
    """,
    "fr": """
        beaucoup = B OW K UW; l'oiseau = L W AA Z OW; chantaient = SH AO N T EH; parlent = P AA R L; qu'il = K IY L
        souvent = S UW V AO N; fille = F IY Y; ville = V IY L; nation = N AA S Y OW N; bien = B Y AE N; 2 = D UH
        manger = M AO N ZH EY; mer = M EH R; montagne = M OW N T AA N Y; vient = V Y AE N; garçon = G AA R S OW N
    """,
    "de": """
        Straße = SH T R AA S AH; Nacht = N AA HH T; ich = IH SH; Liebe = L IY B AH; Feuer = F OY AH; Tag = T AA K
        verstehen = F EH R SH T EY AH N; gestern = G EH S T AH N; ewig = EY V IH SH; Zeit = T S AY T; 2 = T S V AY
    """,
    "it": """
        ciao = CH AA OW; perché = P EH R K EH; figlio = F IY L Y OW; sogno = S OW N Y OW; lascia = L AA SH AA
        giorno = JH OW R N OW; cuore = K W OW R EH; l'acqua = L AA K W AA; pazzo = P AA T S OW
    """,
    "und": "любовь = L Y UW B OW V; きょ = K Y OW; 사랑 = S AA L AA NG; 好 = HH AW; ουρανός = UW R AA N OW S",
}
CASES = [
    (language, *map(str.strip, case.split("=")))
    for language, table in SOUNDS.items()
    for case in table.replace("\n", ";").split(";")
    if case.strip()
]


@pytest.mark.parametrize(("language", "word", "phones"), CASES)
def test_sounds(language, word, phones):
    assert " ".join(pronounce(word, language)[0]) == phones


def test_the_dictionary_is_whole_from_end_to_end():
    assert look_up("'bout") == [("B", "AW", "T")]
    assert look_up("zywicki") == [("Z", "IH", "W", "IH", "K", "IY")]
    assert look_up("!") == look_up("zzzzz") == look_up("pape r") == []


def test_other_ways_to_sing_a_word():
    assert ("DH", "IY") in pronounce("the")
    assert pronounce("rose", "fr") == (("R", "OW", "Z"), ("R", "OW", "Z", "UH"))
    assert pronounce("one-hundred")[0] in pronounce("100")
    assert pronounce("baby")[0] in pronounce("baby", "es")


def test_french_liaison():
    assert pronounce_line(["les", "amis"], "fr")[0][0] == ("L", "EY", "Z")
    assert pronounce_line(["les", "bateaux"], "fr")[0] == (("L", "EY"),)
    assert pronounce_line(["et", "alors"], "fr")[0] == (("EY",),)


@pytest.mark.parametrize(
    ("language", "split"),
    [
        *(("en", word) for word in ("pa|per", "“Car|ry,", "some|thing", "lit|tle", "a|long", "to|night", "1999")),
        *(("en", word) for word in ("through", "la-|la-|la", "beau|ti|ful", "rain|bow", "mo|ther", "qui|et")),
        *(("es", word) for word in ("co|ra|zón", "ca|lle", "quie|ro", "dí|a")),
        *(("fr", word) for word in ("l'a|mour", "beau|coup", "chan|son", "lu|mière")),
        *(("de", word) for word in ("Mäd|chen", "ver|ste|hen", "Son|ne")),
        *(("it", word) for word in ("a|mo|re", "not|te")),
        ("ru", "лю|бовь"),
        ("ko", "사|랑|해"),
    ],
)
def test_syllables(language, split):
    word = split.replace("|", "")
    assert [part.text for part in split_syllables(word, pronounce(word, language)[0])] == split.split("|")
