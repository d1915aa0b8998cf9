"""Rough spelling rules for every other language, after its script is put into Latin letters."""

from timbrel.lyrics.pronunciation.rules import Spelling

_CLASSES = {"V": "[aeiouy]", "C": "[bcdfghjklmnpqrstvwxz]"}
_COMMON = """
    <ai,ay>(?!V) AY; <au> AW; <ei,ey>(?!V) EY; <oi,oy>(?!V) OY; <ou> UW|OW
    <aa,a> AA; <ee,e> EH; <ii,i> IY; <oo,o> OW; <uu,u> UW; <y>V Y; V<y> Y; <y> IH; <ä> AE; <ö,ø> ER; <å> AO
    <shch> SH; <sch,sh,sz,š,ş,ś,ș> SH; <tch,ch,cz,č,ć> CH; <zh,ž,ż,rz> ZH; <kh> HH; <ph> F; <ng>(?!V) NG; <ñ,nh> N Y
    <ç> S|CH; <c>[eiy] S; <ck,cc,c,kk,k> K; <qu> K W|-; <q> K; <x> K S; <j> Y|JH; <ł,w> W; <h> HH; <th,tt,t> T
    <bb,b> B; <dd,d> D; <ff,f> F; <gg,g> G; <ll,l> L; <mm,m> M; <nn,n> N; <pp,p> P
    <rr,r> R; <ss,s> S; <vv,v> V; <zz,z> Z
"""
# What each language reads otherwise than the common rules do.
_OWN_RULES = {
    "ja": "^<ha>$ HH|W AA; ^<he>$ HH|- EH; <shiy> SH; <chiy> CH; <jiy,j> JH; C<iy> Y; <fu>V F; <ou> OW; V<t>$; <r> L|D",
    "ko": "<eo> AH; <eu> UH; <ae> EH; <oe> W EH; <ui> IY; <j,jj> JH; <s>i SH; <ng> NG; <s,j,ch>(?!V) T",
    "zh": """
        <zh,j> JH; <q> CH; <x> SH; <c> T S; <z> D Z; <ao> AW; <ou> OW; <ian> Y EH N; <iu> Y OW; <ui> W EY; <ong> UH NG
        [csz]h?|r<i>$ IH; <i>V Y; <u>V W; <er> ER; [iuy]<e> EH; <e>(?!i) AH
    """,
    "el": "<oy> UW; <ai> EH; <ei,oi> IY; <ay> AA V; <ey> EH V; <y> IY; <th> TH; <d> DH; <ch> HH; ^<mp> B; ^<nt> D",
    "pt": """
        <ão> AW N; <ã> AH; <õe> OY N; <lh> L Y; <ch,x> SH; <j> ZH; <g>[eiéê] ZH; <gu>[ei] G; <qu>[ei] K; <ç> S; <h>
        <é> EH; <ê> EY; <ou> OW; V.*<o>s?$ UW; V.*<e>s?$ IY; <m>$ N; V<s>V Z; ^<r> HH; <rr> HH
    """,
    "nl": """
        <ij> EY; <oe> UW; <ui,ou> AW; <eu> ER; <ie> IY; <ee> EY; <sch> S HH; <ng> NG; <ch,g> HH; <j> Y; <w> V; <d>$ T
        V.*<e>[nr]?$ AH; <i> IH
    """,
    "pl": "<w> V; <ch> HH; <ci>V CH; <si>V SH; <c>i CH; <c>(?!z) T S; <ó> UW; <ą> AO N; <ę> EH N; <j> Y; <i>V Y",
    "tr": "<c> JH; <ç> CH; <ğ>; <ı> UH; <j> ZH",
}


def spelling(language: str) -> Spelling:
    return Spelling(_OWN_RULES.get(language, "") + _COMMON, _CLASSES)
