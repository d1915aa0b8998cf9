"""Lyrics as people paste them."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.timed_lyrics import A, B
from timbrel import TimbrelError
from timbrel.labels import PHONES
from timbrel.lyrics.text import parse_lyrics


def words(text, language=None):
    return [word.text for word in parse_lyrics(text, language).words]


def phones(text, language=None):
    return [word.phones for word in parse_lyrics(text, language).words]


def sung(text):
    lyrics = parse_lyrics(text)
    return [lyrics.lines[index].text for index in lyrics.order]


def test_words_are_the_tokens_that_hold_a_letter_or_digit():
    lyrics = parse_lyrics("“Paper,” - boats & 2 … ♪\n***")
    assert [word.text for word in lyrics.words] == ["“Paper,”", "boats", "2"]
    assert [line.text for line in lyrics.lines] == ["“Paper,” - boats & 2 … ♪"]


@pytest.mark.parametrize(
    "marker",
    [
        *("[Verse 1]", "[Chorus]", "Verse 1:", "Chorus:", "CHORUS", "(Chorus)", "Verse 2", "**Bridge**", "{Refrain}"),
        *("[Pre-Chorus 2: Ann & Ben]", "[Guitar Solo]", "[Estribillo]", "Couplet 1 :", "1. Strophe", "[whatever]"),
        *("-Chorus-", "(Instrumental)", "[Chorus]:", "[Intro] [Verse 1]", "Pre-chorus:", "Verse II:"),
    ],
)
def test_section_markers_are_not_sung(marker):
    assert sung(f"{marker}\n{A}\n\n[Outro]\n{B}") == [A, B]


@pytest.mark.parametrize("marker", ["[Whistling solo]", "[Music plays]", "[laughs]", "[Verse 2 - quietly]"])
def test_directions_inside_a_stanza_are_not_sung(marker):
    assert sung(f"{A}\n{marker}\n{B}") == [A, B]


def test_markers_before_or_among_the_words():
    assert sung(f"Verse 1: {A}\n[Chorus] {B}") == [A, B]
    assert sung(f"[Verse 1] {A} [Chorus] {B}") == [A, B]


@pytest.mark.parametrize(
    "line",
    [
        "Solo",
        "Break",
        "Bridge over the water",
        "Listen: it rains",
        "All",
        "(ooh la la)",
        "Part of me",
        "A B C",
        "[MESSAGE LOST]",
    ],
)
def test_lines_that_only_look_like_markers_are_sung(line):
    assert sung(f"{A}\n{line}\n{B}") == [A, line, B]


def test_words_before_a_colon_are_not_taken_for_singers():
    lines = ["Question: who sank", "Answer: the boats", "Say: home", "Say: home"]
    assert sung("\n".join(lines)) == lines


@pytest.mark.parametrize("mark", ["(x2)", "(2x)", "x2", "×2", "[x2]", "(X 2)", "(2 times)", "(repeat)", "(bis)"])
def test_a_repeated_line(mark):
    assert words(f"{A} {mark}\n{B}") == f"{A} {B}".split()
    assert sung(f"{A} {mark}\n{B}") == [A, A, B]


def test_repeated_stanzas():
    assert sung(f"{A}\n{B}\n(x2)\n\nend") == [A, B, A, B, "end"]
    for marker in ("[Chorus x2]", "Chorus (x2):", "[Chorus] (x2)", "(x2)"):
        assert sung(f"{marker}\n{A}\n{B}\n\nend") == [A, B, A, B, "end"]


@pytest.mark.parametrize("marker", ["[Chorus]", "(Repeat chorus)", "Chorus"])
def test_a_bare_marker_stands_for_the_chorus(marker):
    assert sung(f"[Chorus]\n{B}\n\n[Verse]\n{A}\n\n{marker}\n") == [B, A, B]


def test_a_bare_marker_before_an_unnamed_verse():
    assert sung(f"Chorus:\n{B}\n\n{A}\n\nChorus\n\nnew words") == [B, A, B, "new words"]


def test_backing_vocals():
    lyrics = parse_lyrics("paper (ooh yeah), boats [hey] drain(s)")
    assert [word.backing for word in lyrics.words] == [False, True, True, False, True, False]


@pytest.mark.parametrize(
    "form", ["Ann: {}\nBen: {}", "[Ann]\n{}\n[Ben]\n{}", "[Verse 1: Ann]\n{}\n[Verse 2: Ben]\n{}", "Ann:\n{}\nBen:\n{}"]
)
def test_singers(form):
    lines = parse_lyrics(form.format(A, B)).lines
    assert [(line.singer, line.text) for line in lines] == [("Ann", A), ("Ben", B)]


@pytest.mark.parametrize(
    "pasted",
    [
        f"\ufeff{A}\r\n{B}\r\n",
        f"{A}\r{B}",
        f"{A}\u2028{B}",
        f"  {A.replace(' ', chr(0xA0))}\t\n\n\n{B}  ",
        f"\u200epa\u00adper\u200b boats a\u200dlong the drain\n{B}\u2060",
        f"{A}<br>\n{B}<br />",
        f"12 ContributorsPaper Boats Lyrics[Verse 1]\n{A}\nYou might also like\n{B}7Embed",
        f"Am   G   C\n{A}\nF G7\n{B}",
        f"[Am]paper boats a[G]long the drain\n[C]{B}",
    ],
)
def test_what_web_pages_bring(pasted):
    assert [line.text for line in parse_lyrics(pasted).lines] == [A, B]


@pytest.mark.parametrize(
    ("odd", "plain"),
    [
        ("don’t sink", "don't sink"),
        ("don&#39;t", "don't"),
        ("thе lеttеr", "the letter"),
        ("ﬁne ＢＯＡＴ", "fine boat"),
        (unicodedata.normalize("NFD", "le café où je suis né"), "le café où je suis né"),
    ],
)
def test_odd_characters_keep_their_form_and_sound_plain(odd, plain):
    assert phones(odd) == phones(plain)
    assert words(odd) == odd.split()


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", A),
        ("en", "la la la, oh no"),
        ("en", "Siobhan, adios amigo"),
        ("es", "los barcos de papel van por la calle"),
        ("es", "quiero que vuelvas a mi lado"),
        ("fr", "les bateaux de papier s'en vont"),
        ("fr", "j'ai laissé la lumière allumée"),
        ("de", "Papierboote schwimmen durch die Nacht"),
        ("it", "le barche di carta che vanno nel mare"),
        ("pt", "eu não sei onde você está"),
        ("ru", "бумажные лодки плывут домой"),
        ("ja", "紙の船がゆく"),
        ("ko", "종이배가 간다 baby"),
        ("und", "paperiveneet kulkevat pitkin katua kotiin"),
    ],
)
def test_the_language_is_chosen(language, text):
    assert parse_lyrics(text).language == language


def test_a_line_in_another_language():
    english = "and I don't know what you want"
    text = f"los barcos de papel van por la calle\nquiero que vuelvas a mi lado\n{english}"
    assert parse_lyrics(text).language == "es"
    assert phones(text)[-7:] == phones(english)


def test_language_names():
    assert {parse_lyrics("chat", name).language for name in ("fr", "FR-ca", "French", "français")} == {"fr"}
    with pytest.raises(TimbrelError, match="unknown language 'klingon'"):
        parse_lyrics(A, "klingon")


def test_scripts_without_spaces_are_split_further():
    assert words("「きょう」は、Tokyo晴れ。") == ["「きょ", "う」", "は、", "Tokyo", "晴", "れ。"]
    assert words("纸船 종이배") == ["纸", "船", "종이배"]


def test_the_users_readings():
    assert (words("Siobhan{shiv awn}, go"), phones("Siobhan{shiv awn}, go")[0]) == (
        ["Siobhan,", "go"],
        ("SH", "IH", "V", "AO", "N"),
    )
    assert words("東京{とうきょう}の空(そら)") == ["東京", "の", "空(そら)"]
    assert phones("空(そら)") == phones("空{sora}の", "ja")[:1] == [("S", "OW", "L", "AA")]
    assert words("a {brace} stays") == ["a", "{brace}", "stays"]


def test_timed_files_guide_the_search():
    lrc = parse_lyrics(f"[ti:Boats]\n[00:05.00][Verse 1]\n[00:12.00]M: {A}\n[00:18.00]F: {B}\n")
    assert [(line.text, line.start, line.end, line.singer) for line in lrc.lines] == [
        (A, 12, 18, "M"),
        (B, 18, None, "F"),
    ]
    assert lrc.title == "Boats"
    srt = parse_lyrics(f"1\n00:00:01,000 --> 00:00:06,000\n{A}\n{B}\n\n2\n00:00:09,000 --> 00:00:10,000\nend\n")
    assert [(line.start, line.end) for line in srt.lines[:2]] == [(1, None), (None, 6)]


def test_an_lrc_with_only_some_stamps_loses_no_line():
    lines = parse_lyrics(f"{A}\n[00:18.00]{B}\nend").lines
    assert [(line.text, line.start) for line in lines] == [(A, None), (B, 18), ("end", None)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n♪ … ♪\n", "empty"),
        ("[Instrumental]", "empty"),
        ("la " * 200_000, "limit"),
        ("a" * 1000, "limit"),
        (b"paper", "must be text"),
    ],
    ids=range(6),
)
def test_refusals(text, cause):
    with pytest.raises(TimbrelError, match=cause):
        parse_lyrics(text)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.text(max_size=30), st.sampled_from([None, "en", "es", "fr", "de", "it", "ja"]))
def test_every_word_has_phones_and_syllables_that_spell_it(text, language):
    lyrics = parse_lyrics(f"{A}\nla {text}", language)
    for word in lyrics.words:
        assert all(way and set(way) <= set(PHONES) for way in (word.phones, *word.alternatives))
        assert "".join(syllable.text for syllable in word.syllables) == word.text
        assert tuple(phone for syllable in word.syllables for phone in syllable.phones) == word.phones
