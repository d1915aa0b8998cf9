"""Italian spelling."""

from timbrel.lyrics.pronunciation.rules import Spelling

pronounce = Spelling(
    classes={"V": "[aeiouàèéìíòóùú]", "F": "[eièéìí']"},
    sounds={"E": "EH", "O": "OW"},
    words="""
        io IY O; mio M IY O; mia M IY AA; mie M IY E; dio D IY O; via V IY AA; sia S IY AA; zio T S IY O; zia T S IY AA
        tuo T UW O; tua T UW AA; tue T UW E; suo S UW O; sua S UW AA; sue S UW E; due D UW E
        lui L UW IY; cui K UW IY; fui F UW IY; gli L Y IY; bugia B UW JH IY AA; magia M AA JH IY AA
    """,
    rules="""
        <ai>(?!V) AY; <oi>(?!V) OY; <ei>(?!V) EY; <au>(?!r) AW
        <a,à> AA; <e,è,é> E; <o,ò,ó> O; (ll|s|[^o]r|d|m|log|alg|[^g]n|z)<i>[ae]$ Y|IY; <i>V Y; <y>V Y; <i,ì,í,y> IY
        a<u> UW; <u>V W; <u,ù,ú> UW
        <sci>V SH; <sc>F SH; <cch,ch,ck> K; <cci,ci>V CH; <cc,c>F CH; <cq,cc,c,k,qq,q> K
        <gli>V L Y; <gl>i L Y; <gn> N Y; <ggh,gh> G; <ggi,gi>V JH; <gg,g>F JH; <gg,g> G; <h>
        <sh> SH; <ss> S; <s>[bdglmnrv] Z; V<s>V Z; <s> S; ^<z> D Z; (me|i)<zz> D Z; <zz,z> T S; <x> K S; <j> Y|JH
        <n>([cg][aouhlr]|q) NG; <nn,n> N; <mm,m> M; <ll,l> L; <rr,r> R
        <bb,b> B; <dd,d> D; <ff,f> F; <pp,p> P; <tt,t> T; <vv,v> V; <w> W
    """,
)
