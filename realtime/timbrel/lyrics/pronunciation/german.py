"""German spelling. A stem is read alike with or without its prefixes, so they are parted from it first."""

import re

from timbrel.lyrics.pronunciation.dictionary import Phones
from timbrel.lyrics.pronunciation.rules import Spelling

_VOWEL, _CONSONANT = "[aeiouäöüy]", "[bcdfghjklmnpqrstvwxzß]"
_ONSET = "(?:sch[lmnrw]?|s[pt]r?|[bfgkp][lr]|pf[lr]?|[dt]r|kn|zw|qu|[bdfghjklmnprstvwz])"
_ENDING = rf"{_CONSONANT}*e(?:[lnrmst]|[lr][nes]|nd|st|r?e[nmrs]?|nde[nmrs]?)?'?$"
_STRESSED = (
    "ab|an|auf|aus|bei|durch|ein|fest|fort|frei|gegen|heim|hin|irgend|los|mit|nach|selbst|über|um|unter|un|vor|weg"
    "|weiter|wider|wieder|wunder|zurück|zusammen|zu|da|wo|her"
)
# A stem starts as a word can, and is more than an ending: "geben" and "gestern" have no prefix.
_PREFIX = re.compile(
    rf"(?:(?:{_STRESSED}|be|ge|ver|zer|er|ent)(?={_ONSET}{_VOWEL})|(?:ver|er|über|be|ge)(?=[aäoöuü]|in[nd]))"
    rf"(?!{_ENDING})"
)
_SECOND_STEM = re.compile(
    r"(?<=...)(?=(?:heit|keit|(?<!sc)haft|schaft|sam|stadt|straß|strass|stund|stück|sturm|stein|stimm"
    r"|schein|welt|weg|fest)(?:e[nr]?|s)?$)"
)

_SPELLING = Spelling(
    classes={
        "V": _VOWEL,
        "C": _CONSONANT,
        # What follows a long vowel: at most one consonant before the next vowel or an ending.
        "L": "(?=$|ß|[bdfgklmnprstvw]?[aeiouäöüy']|[bdfglmnrt]$|[bg](s?t|te|s)$)",
        # Some vowel comes earlier in the word.
        "P": f"{_VOWEL}.*",
    },
    sounds={"E": "AH", "A": "AH", "UE": "UW", "OE": "ER", "ICH": "SH", "ACH": "HH", "RH": "R", "EAR": "R"},
    words="""
        be' B E; ge' G E; ver' F EH EAR|-; zer' T S EH EAR|-; er' EH EAR|-; her' HH EH EAR|-; ab' AA P; un' UH N
        in IH N; im IH M; bin B IH N; hin,hin' HH IH N; mit,mit' M IH T; bis B IH S; um,um' UH M; zum T S UH M
        von F AO N; vom F AO M; ob AO P; es EH S; des D EH S; weg,weg' V EH|EY K; s S; n N; ne N E; nen N E N
        nem N E M; ist IH S T|-; nicht N IH ICH T|-; und UH N T|-; hoch HH OW ACH; mond M OW N T; erde EY EAR D E
        vier F IH EAR; vielleicht F IY L AY ICH T; musik M UW Z IY K; buch B UW ACH; warum V AA RH UH M
        darum D AA RH UH M; herum HH EH RH UH M; wohin V OW HH IH N; woher V OW HH EY EAR; daher D AA HH EY EAR
        vorher F OW EAR HH EY EAR; familie F AA M IY L Y E; chance SH AA N S E; baby B EY B IY; cool K UW L
        okay,ok OW K EY; sorry S AO R IY; party P AA R T IY; berlin B EH EAR L IY N; moment M OW M EH N T
        problem P RH OW B L EY M; idee IY D EY; zuerst T S UW EY EAR S T; langsam L AA NG Z AA M; gebet G E B EY T
    """,
    rules="""
        <ai,ay,ei,ey> AY; <au> AW; <äu,eu> OY; <aa,ah,a> AA; <äh,ä> EH
        <ee,eh> EY; P<e>(ll|tt|tz|ck|nn|mm|rz|rk) EH; P<er>(n|t|s|st|nd)?$ A; PC<er>C A; P<e>[nml]$ E|-; P<e>$ E
        (PC|eu|au|ei)<e>([nlmrst]|$) E; <e>L EY; <e> EH
        <ieh,ie,ih> IY; P<ig>(s?t|ste[nmrs]?s?|s|')?$ IH ICH|K; <i>on Y; P<i>[gnks]e?[nmrs]?$ IH; <i>L IY; <i> IH
        <oo,oh> OW; <o>L OW; <o> AO; <öh,ö> OE; <uh> UW; ^<u>[nm] UH; <u>L UW; <u>ch[et] UW; <u> UH
        <üh,ü> UE; <y>V Y; <y>$ IY; <y> UE
        <bb> B; <b>('|$|[stkhzfgwm]|lich) P; <b> B; <dt> T; <dd> D; <d>('|$|[stkhzfgwmb]|lich) T; <d> D
        (wa|se|fu|wu|a|o)<chs>(?!ch) K S; ^<ch>[aorl] K; ([^eä]u|[ao])<ch> ACH; <ch> ICH; <c>[ei] T S; <ck,c,kk,k> K
        <ng> NG; <n>k NG; <nn,n> N; <gg> G; <g>($|[stkhzfb]|lich) K; <g> G
        ei<h>e; <h>V HH; <h>; <j> Y; <ll,l> L; <mm,m> M; <pf> P|- F; <ph,ff,f> F; <pp,p> P; <qu> K V; <q> K
        <rr,rh,r>V RH; <rr,r> EAR|-
        <tsch> CH; <sch> SH; ^<s>[pt] SH; <s>(tr[ao]|pr|piel|tand|teh|tell) SH
        <ss,ß> S; (^|V|[lmnrh])<s>V Z; <s> S; <t>ion T S; <tz,zz,z> T S; <th,tt,t> T
        (ti|o|ni)<v>V V; <v> F; <w> V; <x> K S
    """,
)


def pronounce(word: str) -> list[Phones]:
    if _SPELLING.lists(word):
        return _SPELLING(word)
    parts = []
    while prefix := _PREFIX.match(word):
        parts.append(prefix[0])
        word = word[prefix.end() :]
    return _SPELLING("'".join([*parts, *_SECOND_STEM.split(word)]))
