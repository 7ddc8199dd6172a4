"""Words that come up in any talk with a coding agent, so that sharing one with a note means little.

A large hub shows this by its own counts. A young one has too few notes for that.
"""

from hub_checks.model.index.stop_words import STOP_WORDS

OF_TALK = """
    able actually add again ago agree ah ahead almost alone along already alright always another answer
    anything anyway around ask away back bad based begin best better big bit break bring call came case
    change check come consider continue cool correct couple current d day detail didn different doesn
    don done down e easy either else end enough etc even ever every everything exactly exist explain far
    feel few find fine first fix follow future g general get give go goes going gone good got great
    guess happen hello help hey hi hmm idea improve instead isn issue keep kind know last later least
    leave less let lgtm like likely little ll logic long look lot m made make many may maybe mean
    mention might mind move much must need never new next nice nope nothing now off oh ok okay old one
    open part perhaps place please point possible pretty probably problem proceed put question quick
    quite rather re ready real really reason remember right run said say second see seem sense set show
    similar simple since small something soon sorry sound start still stop stuff suggest sure take tell
    thank thing think though thought thx time today together told tried try turn two understand us use
    usual ve wait want wasn way well went whether whole within without won wonder work wrong yeah yep
    yes yet
"""
OF_CODING = """
    behavior behaviour branch bug build class code comment commit conflict create delete diff doc error
    fail file function implement line lint main merge method name option plan pr project pull push read
    rebase remove repo request review step string task test type update version write
"""
# German, Dutch, French, Spanish, Portuguese, Italian and Russian, without accents, as the index has them.
OF_OTHER_LANGUAGES = """
    aber als auch auf aus bei bitte das dass dem den der des die du ein eine einen es fur haben hat ich im ist
    ja kann kannst mit nach nein nicht noch oder sich sie sind und von warum weiter wenn wie wir wird zu
    dat een en het ik maar met naar niet ook te van voor wat zijn
    au avec ce cette dans de elle est et il je la le les mais ne nous ou oui par pas peux pour pourquoi qui
    sont sur tu un une vous
    al como con cuando del el esta este esto hay las lo los mas para pero por puedes que se si su una y ya
    ao com da dos ela ele em isso na nao os pode sim um uma
    che della di gli non per perche questo sono
    без бы в все вы да для если же и из или как к на не нет но от по почему с так то ты у уже что это я
"""
COMMON = STOP_WORDS.union(OF_TALK.split(), OF_CODING.split(), OF_OTHER_LANGUAGES.split())
ENDINGS = ("s", "es", "ed", "ing")
PUNCTUATION = dict.fromkeys(map(ord, "!\"'’(),-./:;?*`…"), " ")


def is_common(word: str) -> bool:
    """Whether a word in lower case is common in any of its forms. So is a number below 100."""
    if word in COMMON or (len(word) < 3 and word.isdecimal()):
        return True
    stems = [word.removesuffix(ending) for ending in ENDINGS if word.endswith(ending)]
    # As in "changing" and "committed".
    return any(
        stem in COMMON or f"{stem}e" in COMMON or (stem[-1:] == stem[-2:-1] and stem[:-1] in COMMON)
        for stem in stems
        if len(stem) > 2
    )


def has_subject(text: str) -> bool:
    """Whether a text has a word that is not common, which "yes, go on" does not."""
    return not all(map(is_common, text.lower().translate(PUNCTUATION).split()))
