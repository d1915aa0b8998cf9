"""German spelling."""

from timbrel.lyrics.pronunciation.rules import Spelling

SPELLING = Spelling(
    classes={
        "V": "[aeiouäöüy]",
        "C": "[bcdfghjklmnpqrstvwxzß]",
        # What follows a long vowel: at most one consonant before the next vowel or an ending.
        "L": "(?=$|ß|[bdfgklmnprstvw]?[aeiouäöüy']|[bdfglmnrt]$|[bg](s?t|te|s)$)",
        # The start of a stem.
        "S": "(^|^(ge|be|ver|zer|er|ent|auf|aus|an|ab|ein|vor|zu|über|unter|um|bei|mit|nach|hin|weg|durch|wider))",
        # Some vowel comes earlier in the word.
        "P": "[aeiouäöüy].*",
    },
    sounds={"E": "AH", "UE": "UW", "UEH": "IH", "OE": "ER", "ICH": "SH", "ACH": "HH", "RH": "R", "EAR": "R", "A": "AH"},
    words="""
        in IH N; im IH M; bin B IH N; hin HH IH N; mit M IH T; bis B IH S; um UH M; zum T S UH M; von F AO N; vom F AO M
        ob AO P; es EH S; des D EH S; weg V EH|EY K; 's,s S; n N; ne N E; nen N E N; nem N E M; ist IH S T|-
        nicht N IH ICH T|-; und UH N T|-; hoch HH OW ACH; mond M OW N T; erde EY EAR D E; erst EY EAR S T
        vier F IH EAR; vielleicht F IY L AY ICH T; herz HH EH EAR T S; musik M UW Z IY K; buch B UW ACH
        warum V AA RH UH M; darum D AA RH UH M; herum HH EH RH UH M; wohin V OW HH IH N; dahin D AA HH IH N
        damit D AA M IH T; familie F AA M IY L Y E; chance SH AA N S E; baby B EY B IY; okay,ok OW K EY; cool K UW L
        sorry S AO R IY; party P AA R T IY; hey HH EY; geben G EY B E|- N; gegen G EY G E|- N; beten B EY T E|- N
    """,
    rules="""
        ^<be>(?!i|ss|tt|rg|st(e.?)?$)C*V B E; ^<ge>(?!i|h(e|s?t|$)|ld|lb|rn|ster|be)C*V G E
        ^<ver>.*V F EH EAR; ^<zer>.*V T S EH EAR; ^<er>(?!st|de|nst).*V EH EAR
        <ai,ay,ei,ey> AY; <au> AW; <äu,eu> OY; <aa,ah,a> AA; <äh,ä> EH
        <ee> EY; <eh>(?!eit|aft) EY; P<er>(n|t|s|st|nd)?$ A; PC<er>C A; P<e>[nml]$ E|-; P<e>$ E
        PC<e>([nlmrst]|$) E; <e>L EY; <e> EH
        <ieh,ie,ih> IY; P<ig>(s?t|keit|s)?$ IH ICH|K; <i>on Y; P<i>[gnks]e?[nmrs]?$ IH; <i>L IY; <i> IH
        <oo,oh> OW; <o>L OW; <o> AO; <öh,ö> OE; <uh> UW; ^<u>[nm] UH; <u>L UW; <u>ch[et] UW; <u> UH
        <üh> UE; <ü>L UE; <ü> UEH; <y>V Y; <y>$ IY; <y> UE
        <bb> B; <b>($|[stkhzfgwm]|lich) P; <b> B; <dt> T; <dd> D; <d>($|[stkhzfgwmb]|lich) T; <d> D
        <chs>(?!t) K S; ^<ch>[aorl] K; ([^eä]u|[ao])<ch> ACH; <ch> ICH; <c>[ei] T S; <ck,c,kk,k> K
        ^(ei|a|u|hi)<ng>e[^lnh] N G; <ng> NG; <n>k NG; <nn,n> N; <gg> G; <g>($|[stkhzfb]|lich) K; <g> G
        <h>V HH; <h>; <j> Y; <ll,l> L; <mm,m> M; <pf> P|- F; <ph,ff,f> F; <pp,p> P; <qu> K V; <q> K
        <rr,rh,r>V RH; <rr,r> EAR|-
        <tsch> CH; <sch> SH; S<s>[pt] SH; <s>(tr[aeo]|pr|piel|tadt|tück|tund|tern|tein|tand|teh|timm|tell|turm) SH
        <ss,ß> S; (^|V|[lmnr])<s>V Z; <s> S; <t>ion T S; <tz,zz,z> T S; <th,tt,t> T
        (ti|o|ni)<v>V V; <v> F; <w> V; <x> K S
    """,
)
