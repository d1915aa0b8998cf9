"""Spanish spelling, for both Latin American and European singers."""

from timbrel.lyrics.pronunciation.rules import Spelling

pronounce = Spelling(
    classes={"V": "[aeiouáéíóúü]", "F": "[eiéí]"},
    sounds={"E": "EH", "O": "OW", "TAP": "R", "TRILL": "R", "JOTA": "HH"},
    words="""
        y IY; méxico M E JOTA IY K O; mexicano M E JOTA IY K AA N O; mexicana M E JOTA IY K AA N AA
        muy M UW IY; pa' P AA; q K E; sr S E N Y O TAP
    """,
    rules="""
        <ai,ái,ay>(?!V) AY; <oi,ói,oy>(?!V) OY; <ei,éi,ey>(?!V) EY; <au,áu> AW
        <a,á> AA; <e,é> E; <o,ó> O; <i>[aeouáéóú] Y; <i,í> IY; <u,ü>[aeioáéíó] W; <u,ú,ü> UW
        <y>V Y|JH; <y> IY; <ll>V Y|JH; <ll,l> L
        <ch> CH; <c>F S|TH; <ck,c,k> K; <qu,q> K; <z> S|TH; <sh> SH; <ss,s> S; ^<x> S; <x> K S
        <gu>F G; <g>F JOTA; <g> G; <j> JOTA; <h>
        <b,v> B; ^<d> D; [nl]<d> D; <d>$ DH|-; [aí]<d>os?$ DH|-; <d> DH
        <ñ> N Y; <n>[bvp] M; <n>([gjkq]|c[aouáóúlr]) NG; <nn,n> N; <mm,m> M
        <rr> TRILL; (^|[lns])<r> TRILL; <r> TAP; <ff,f> F; ^<ps> S; <pp,p> P; <tt,t> T; <w> W
    """,
)
