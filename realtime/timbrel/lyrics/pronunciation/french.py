"""French spelling. Singers may sound a mute e or drop it, so both ways are kept."""

from timbrel.lyrics.pronunciation.dictionary import Phones
from timbrel.lyrics.pronunciation.rules import Spelling

_VOWELS = "aeiouyàâäéèêëîïôöùûüœ"
_LINKS = {"s": "Z", "x": "Z", "z": "Z", "t": "T", "d": "T", "n": "N"}
_ALWAYS_LINKED = """
    les des mes tes ses ces nos vos leurs aux un on en mon ton son nous vous ils elles deux trois dans sans chez très
    tout quand bien petit grand quels quelles quelques
"""

pronounce = Spelling(
    classes={
        "V": f"[{_VOWELS}]",
        "C": "[bcçdfghjklmnpqrstvwxz]",
        "F": "[eiyéèêëîï']",
        # What must follow an n or m for the vowel before it to be nasal.
        "N": f"(?![{_VOWELS}nmh'])",
        # Some vowel comes earlier in the word.
        "P": f"[{_VOWELS}].*",
    },
    sounds={"AN": "AO N", "ON": "OW N", "IN": "AE N", "EU": "UH", "OE": "AH", "E": "UH", "U": "UW", "RH": "R"},
    words="""
        et EY; est,es EH; les L EY; des D EY; mes M EY; tes T EY; ses,ces S EY; eu,eue,eus,eues,eut,eût U; y IY; ai EY
        que K E|-; plus P L U -|S; tous T UW -|S; fils F IY S; sens S AN S|-; os OW S; ours UW RH S; mars M AA RH S
        hélas EY L AA S; bus B U S; six S IY S|-; dix D IY S|-; sept,cet,set S EH T; huit W IY T; net N EH T; but B U T
        vingt,vingts V IN; doigt,doigts D W AA; sud S U D; ouest W EH S T; août UW T; stop S T AO P; cap K AA P
        femme,femmes F AA M -|E; monsieur M E S Y EU; messieurs M EY S Y EU; second S E G ON; oignon AO N Y ON
        seconde,secondes S E|- G ON D -|E; pays P EY IY; ville,villes V IY L -|E; mille M IY L -|E
        tranquille,tranquilles T RH AN K IY L -|E; village,villages V IY L AA ZH -|E; million,millions M IY L Y ON
        milliers,millier M IY L Y EY; yeux Y EU; oeil,œil OE Y; oeufs,œufs EU; clef,clefs K L EY; nerf,nerfs N EH RH
        hier Y EH RH; fier,fiers F Y EH RH; hiver,hivers IY V EH RH; enfer,enfers AN F EH RH; amer,amers AA M EH RH
        super S U P EH RH; cancer K AN S EH RH; envers AN V EH RH; travers T RH AA V EH RH; divers D IY V EH RH
        univers U N IY V EH RH; revers RH E V EH RH; pervers P EH RH V EH RH; tiers T Y EH RH; gentil ZH AN T IY
        fusil F U Z IY; outil UW T IY; cul K U; tabac T AA B AA; estomac EH S T AO M AA; porc P AO RH; donc D ON K
        parfum,parfums P AA RH F IN; automne OW T AO N -|E; choeur,chœur K OE RH; écho,échos EY K OW; chaos K AA OW
        ennui,ennuis,ennuie AN N W IY; dessus D E S U; dessous D E S UW; faisait,faisais,faisaient F E Z EH
        faisons F E Z ON; faisant F E Z AN; gars G AA; respect RH EH S P EH; aspect AA S P EH; instinct IN S T IN
        aiment EH M -|E; dorment D AO RH M -|E; ferment F EH RH M -|E; forment F AO RH M -|E; allument AA L U M -|E
        examen EH G Z AA M IN; parce P AA RH S -|E; ok OW K EY; ya Y AA; hein IN; eh,hé EY; ouais W EH; ben B IN
        longtemps L ON T AN; lesquels,lesquelles L EY K EH L; soixante S W AA S AN T -|E; septième S EH T Y EH M
        alcool AA L K AO L; rap RH AA P; top T AO P; pop P AO P; hop AO P; club K L OE B; riz RH IY; plomb P L ON
        paysage,paysages P EY IY Z AA ZH -|E; virus V IY RH U S; brut B RH U T; outils UW T IY; mme M AA D AA M
    """,
    rules="""
        <aient>$ EH; <ain,aim,ein,eim>N IN; <aill> AA Y; <ail>s?$ AY; <ai,aî> EH; <ay>V EH Y; <ay> EH; <aï> AA IY
        <au> OW; d<am>n AA; <an,am>N(?!$) AN; <an>$ AN; <a,à,â,ä> AA
        <eau> OW; <eill> EH Y; <eil>s?$ EH Y; <ei> EH; <ey>V EH Y; <ey> EH
        <euill,œill,oeill> OE Y; <euil>s?$ OE Y; [cg]<ueill,ueil> OE Y; <eu,œu,oeu>([rlfvpnb]|gl) OE
        <eu,eû,œu,oeu,œ> EU; ^[bvt]i<en>[tv]V IN; ^<e>(?!x)CV EY
        <emment>$ AA M AN; ^r?<emm> AN M; (cli|pati|consci|ori|qu)<ent>s?$ AN; [vt]i<ent>$ IN; V<ent>$ -|E
        (^C+|m|souv|arg|par|prés|cont|abs|acc|accid|tal|serp|torr|innoc|différ|évid|urg)<ent>$ AN
        (^ard|adolesc|viol|transpar|impati|prud|intellig|contin|réc)<ent>$ AN
        P<ent>$ -|E|AN; [iyé]<en>s?$ IN; [vt]i<en>(dr|t) IN; <en>N AN; <em>[bp] AN
        ^C+<er>s?$ EH RH; <er>s?$ EY; <ez,ed,eds>$ EY; <et,ets>$ EH; ^<ex>h?V EH G Z
        Cqu<es,e>$ E|-; [gq]u<es,e>$ -|E
        [iuéy]<es,e>$; P[bcdfgptv][lr]<es,e>$ E|-; P<es,e>$ -|E; <e>$ E|-
        [iuéy]<e>(ment|r[aeio])
        ^r<e>ss E; <e>([bcdfgptv][lr]|ch|ph|th|gn)V E; <e>(CC|x|C$|C') EH
        V(C|ch|ll|ss|nn|tt|mm|pp|qu)<e>CV -|E; <e> E|-
        <é> EY; <è,ê,ë> EH
        <in,im,în,yn,ym,ïn>N IN; (^|^m)<ill> IY L; <ill> IY Y; C[lr]<i>V(?!s?$|nt$) IY; [vt]<i>ent$ Y; <i>e(s|nt)?$ IY
        <i,y,ï>V Y; <i,î,ï,y> IY
        <oin>N W IN; <oi,oî> W AA; <oy>V W AA Y; <oy> W AA; <ouill> UW Y; <ou>e(s|nt)?$ UW; C[lr]<ou> UW; <ou>V W
        <ou,où,oû,oo> UW; <on,om>N ON; <ô> OW; <o>([stpx]*$|sV) OW; <o,ö> AO
        <um>s?$ AO M; <un,um>N IN; <uy>V W IY Y; <u>[iî] W; <u,û,ù,ü> U
        n<b>s?$; <bb,b> B; <tch> CH; (psy|or)<ch>[oe] K; <ch>[rnl] K; <ch,sch,sh> SH
        <cc>F K S; <c>F S; n<c>s?$; <cqu,cc,ck,c,k> K; <ç> S
        <d>s?$; <dd,d> D; <ff,f,ph> F; <gn> N Y; <gu>F G; <ge>[aoâ] ZH; <g>F ZH; i<ng>s?$ NG; <g>s?$; <gg,g> G
        <h>; <j> ZH; <ll,l> L; <mm,m> M; <nn,n> N; <p>s?$; m<p>t; <pp,p> P; <qu,q> K; <rr,r> RH
        <sc>F S; <ss> S; ^<s> S; tran<s>V Z; <s>$; V<s>V Z; <s> S
        [^sxé]<t>i(on|el|eu[xs]|a[lt]|enc) S; pa<t>ien S; cra<t>ie S
        [cs]<t>s?$ T; ^<t> T; <t>s?$; <th,tt,t> T
        <v> V; <w> W; [ui]<x>$; (eu|di|si)<x>i Z; <x> K S; <zz,z> Z
    """,
)


def link(word: str, ways: list[Phones], following: str) -> list[Phones]:
    """Add the liaison: a silent last consonant that may sound before a vowel."""
    consonant = _LINKS.get(word[-1:])
    if not consonant or word == "et" or following[:1] not in _VOWELS + "h" or ways[0][-1:] == (consonant,):
        return ways
    linked = (*ways[0], consonant)
    always = word.rpartition("'")[2] in _ALWAYS_LINKED.split() and not following.startswith("h")
    return [linked, *ways] if always else [ways[0], linked, *ways[1:]]
