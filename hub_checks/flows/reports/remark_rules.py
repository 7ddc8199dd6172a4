"""What a remark on people, money or the engagement looks like.

A rule has its subject, the words that call it up, and a pattern that the sentence must then hold, if any.
A word with + counts in all its forms. `remarks` says how a sentence is prepared, and what ~ and ... mean.
"""

from .remark_people import PERSON

PEOPLE, MONEY, ENGAGEMENT, DISCRETION = "people", "money", "the engagement", "something to keep quiet"
# A client and "they" may be programs, so these count only beside words that are said of people.
PARTY = rf"(?:{PERSON}|they|them|(?:the |this |that )?(?:client|customer|vendor))(?:'s)?"
WHO = rf"{PERSON}(?:'s)?"
OUR = r"(?:my|our)"
BEING = r"(?:is|are|was|were|seems?|seemed|looks?|sounds?|sounded|gets?|got|getting|being|been|can be|'s)"
AMOUNT = r"(?:[$€£¥₹] ?\d[\d,.]*k?|\d[\d,.]*k? ?(?:[$€£]|eur|euros?|usd|gbp|chf|dollars|pounds))"


def _said(about: str, words: str, pattern: str) -> tuple[str, str, str]:
    """A rule whose own words stand for WORD in its pattern."""
    forms = (word.removesuffix("+").rstrip("ey") + r"\w*" if "+" in word else word for word in words.split())
    return about, words, pattern.replace("WORD", f"(?:{'|'.join(forms)})")


RULES = (
    # Asking for silence.
    (DISCRETION, "fyeo nda gossip+ rant+ unofficially discreet discreetly", ""),
    (DISCRETION, "confidential confidentially confidence", "confidential(?:ly)?|in (?:strict )?confidence"),
    (
        DISCRETION,
        "internal internally",
        r"internal\)|internal[ -](?:only|notes?|remark|comment)|--internal\S*",
    ),
    (DISCRETION, "between", "between (?:us|ourselves|you and me)"),
    (DISCRETION, "record books", "off[ -]the[ -](?:record|books)"),
    (
        DISCRETION,
        "self myself ourselves eyes",
        "note to (?:my)?self|to (?:our|my)sel(?:f|ves)|(?:y?our|my) eyes",
    ),
    _said(
        DISCRETION,
        "tell+ told mention+ admit+ disclose+ volunteer+",
        rf"(?:do not|never|not to|no need to|avoid|without|should not|will not|let's not|rather not|have not"
        rf"|did not|nobody has|must not) (?:yet |ever )?WORD(?: {PARTY}| anyone| (?:this|that|it)| ... "
        rf"(?:to {PARTY}|call|meeting|stand-?up|report|update|demo|yet))",
    ),
    _said(
        DISCRETION,
        "share+ show+ forward+ distribute+ reveal+ say+ bring+ raise+",
        r"(?:do not|never|not to|avoid|should not) WORD ~ "
        rf"(?:(?:with|to) (?:{PERSON}|the client|the customer|them|(?:client|customer)s?(?![ -]\w))"
        r"|anything|in front of|on the call)"
        rf"|(?:do not|never) (?:WORD {PERSON}|bring (?:it |this |that )?up"
        r"|(?:share|forward|distribute)(?: this| it)?(?=\s*(?:[]).:!]|$)))",
    ),
    _said(
        DISCRETION,
        "know+ find see notice+ hear realise+ realize+",
        rf"{PARTY} (?:(?:do|does|must|should|need|can) not|never) (?:need to |have to )?"
        r"(?:know(?: (?:about|that|yet|we|this|i)|\.|$)|find out|hear)"
        rf"|before {PARTY} (?:notices?|finds? out)"
        rf"|(?:not let|hope) {PARTY} ~ WORD|{PERSON} (?:(?:has|have|did|will|must|should) not|never) WORD",
    ),
    (
        DISCRETION,
        "noticed notices notice",
        r"(?:nobody|no one) (?:\w+ ){0,3}notice[ds]?|(?:has|have) not noticed",
    ),
    (DISCRETION, "quiet wraps", "keep ~ quiet|stay quiet|under wraps|on the quiet"),
    (DISCRETION, "quietly", "quietly (?:fixed|reverted|restored|rolled|patched)"),
    _said(
        DISCRETION,
        "keep+ kept leave+ hide+ omit+",
        rf"WORD ~ (?:(?:out of|off|from) (?:the )?(?:client|weekly|status|{PERSON})(?: |\.|$)\w*"
        r"|out of the (?:report|handover|update))",
    ),
    (
        DISCRETION,
        "client customer",
        r"not (?:meant )?for (?:the )?(?:client|customer)s?(?:'s eyes|[.:,)]|$)\s?\w*",
    ),
    (DISCRETION, "officially official", r"officially ... (?:really|actually|truth)|official (?:line|story)"),
    (DISCRETION, "spin downplay+ gloss", "spin (?:it|this|that) as|downplay\\w*|gloss over"),
    (DISCRETION, "fault mistake screwed messed", rf"{OUR} (?:own )?(?:fault|mistake)|(?:screwed|messed) up"),
    # Money between the two sides.
    (
        MONEY,
        "upsell+ overbill+ underbill+ overcharge+ undercharge+ lowball+ retainer+ billable unbilled"
        " unbillable"
        " nonbillable stingy cheapskate+ haggle+ salary salaries underpaid overpaid underquote+ underbid+"
        " underprice+ unprofitable profitable lucrative payer+ timesheet+ freebie+ sandbag+ skint",
        "",
    ),
    _said(
        MONEY,
        "pad+ inflate+ fudge+ double+ buffer+ cushion+ round+ stretch+",
        r"WORD ~ (?:estimates?|quotes?|invoices?|bid)|(?:estimates?|quotes?) ~ (?:padd\w+|inflated|cushion)"
        r"|(?:pad\w*|inflat\w+|fudg\w+|round\w*(?: up)?) (?:the|my|our) (?:hours|numbers|timeline|days)",
    ),
    (MONEY, "rate rates", rf"(?:day|daily|hourly|weekend|blended|{OUR}(?: \w+)?) rates?(?! limit)|rate card"),
    (
        MONEY,
        "fee fees price prices pricing margin margins",
        rf"{OUR} (?:\w+ )?(?:fees?|prices?|pricing|margins?)",
    ),
    (
        MONEY,
        "margin margins profit",
        r"margins? (?:on|is|are) ~ (?:thin|\d+%|project|account|job|work)|profit",
    ),
    (MONEY, "fixed", "fixed[ -](?:price|fee|bid)"),
    _said(
        MONEY,
        "invoice+",
        r"WORD ... (?:overdue|unpaid|late|outstanding|disputed?|not (?:been )?paid|chase|net \d+)"
        rf"|(?:overdue|unpaid|outstanding|chas\w+|disput\w+|{OUR}|next|last|final|paid"
        r"|sitting on) ~ invoices?"
        r"(?! (?:pdf|export|page|table|service|api|template|job|number|list|email|total|line)s?)"
        r"|invoic\w+ (?:them|for|it|this|that|#?\d+|the (?:client|extra|full))",
    ),
    _said(
        MONEY,
        "bill+ charge+ quote+",
        rf"(?:bill\w*|charg\w+) (?:{PERSON}|them|the client|extra|more|double"
        r"|(?:it|this|that) (?:as|to|anyway)"
        r"|(?:for )?(?:\w+ ){0,3}(?:hours?|days?))"
        r"|(?:not|never|we|i) (?:be )?(?:bill|charg)\w* (?:for|this|it)"
        rf"|quot\w+ (?:{PERSON}|high|low|\d+ (?:days|weeks|hours)|{AMOUNT}|them (?:\w+ )?(?:\d+|days|weeks))",
    ),
    _said(
        MONEY,
        "pay+ paid owe+ afford",
        rf"{PARTY} ~ (?:owes?|(?:not|never) (?:yet |been )?(?:paid|pay|afford)"
        r"|(?:will|would) (?:happily )?pay)"
        r"|pa(?:y|ys|id|ying) (?:us|me|late|on time|up)|(?:get|getting|got|been|are|am) (?:not )?paid"
        r"|(?:slow|late) (?:to pay|paying)|owes? (?:us|me)",
    ),
    (
        MONEY,
        "payment payments",
        r"(?:late|overdue|chas\w+|withh\w+) (?:\w+ )?payments?|payment (?:terms|is late)",
    ),
    _said(
        MONEY,
        "budget+ money cash funding runway pockets",
        rf"(?:their|{WHO}|they have|they've|client's|no|out of|spare|unspent|leftover|more|easy|deep|los\w+"
        r"|mak\w+|burn\w*(?: through)?(?: the)?) (?:\w+ )?WORD|cash ?flow|(?:over|under) budget"
        r"|budget (?:is|was|got|gets|has been) (?:\w+ )?(?:cut|tight|frozen|gone)"
        r"|(?:months?|weeks?) of runway",
    ),
    (MONEY, "discount+", r"(?:giv\w+|gave|offer\w*|ask\w* for|push\w* for|want\w*) ~ discount"),
    (MONEY, "free", "(?:work|working|did|do|doing) ~ for free|free (?:work|hours|days)"),
    (
        MONEY,
        "write wrote written eat ate absorb+",
        r"(?:wr\w+e?n?(?: \w+)? off|eat|ate|absorb\w*) ~ (?:hours|days|overrun)",
    ),
    (
        MONEY,
        "$ € £ ¥ ₹ eur euro euros usd gbp chf dollars pounds",
        rf"{AMOUNT} ?(?:/ ?|an? |per )(?:h|hr|hour|d|day)|(?:{PARTY}|we|i|{OUR}) ~ "
        rf"(?:offer|ask|pay|paid|earn|charg|bill|quot|worth|owe)\w* ~ {AMOUNT}",
    ),
    # The engagement and its future.
    (
        ENGAGEMENT,
        "renegotiate+ negotiation+ subcontract+ subcontractor+ sow msa lawyer+ lawsuit poach+ layoff+"
        " redundancies insolvent insolvency bankrupt bankruptcy reorg politics political ammunition",
        r"(?!negotiation)\w*(?:renegotiat|subcontract|lawyer|lawsuit|poach|layoff|redundancies|insolven"
        r"|bankrupt"
        r"|reorg|politic|ammunition)\w*|sow|msa|(?:contract|price|rate|renewal|the next) negotiations?",
    ),
    _said(
        ENGAGEMENT,
        "contract+ engagement+ gig+",
        rf"(?:renew\w*|extend\w*|end\w*|terminat\w+|cancel\w*|los\w+|win\w*|sign\w*|leav\w+|{OUR}|next|bigger"
        r"|follow-on) (?:the |this |a |their )?(?:\w+ )?(?:contract|engagement|gig)s?(?! tests?)"
        r"|(?:contract|engagement) (?:\w+ )?(?:ends?|renewal|extension|expires|runs out|is up|talks)"
        r"|this (?:engagement|gig)",
    ),
    _said(
        ENGAGEMENT,
        "renew+ renewal extend+ extension",
        rf"{PARTY} (?:\w+ ){{0,3}}(?:renew|extend)(?: us| me|[.,;]|$| (?:in|after|past|if|unless))\s?\w*"
        r"|(?:at|before|for|in|ahead of|come) (?:the )?renewal"
        r"|(?:angl|push|hop|pitch)\w* (?:for )?an extension"
        r"|renewal (?:talks?|is at risk|conversation|time)",
    ),
    (
        ENGAGEMENT,
        "scope",
        r"scope[ -]creep|(?:sneak|creep|squeez|slip)\w* ~ scope|out of scope ... (?:bill|charg|pay)\w*",
    ),
    _said(
        ENGAGEMENT,
        "client+ customer+ account",
        r"(?:fire|firing|drop|dropping|dump|lose|losing|keep|milk\w*) (?:this|that) (?:client|customer"
        r"|account)"
        rf"|(?:{OUR} other|another|other|bigger|better|difficult|worst|nightmare|bad|needy) (?:client"
        r"|customer)s?"
        r"(?: (?:pays?|work|ever|this week|who)|'s (?:work|project|deadline))"
        rf"|(?:{OUR} other|difficult|worst|nightmare|needy) (?:client|customer)s?|fire the client",
    ),
    (ENGAGEMENT, "walk+ exit", "walk(?:ing)? away|exit (?:plan|strategy)"),
    (ENGAGEMENT, "leverage bargaining", r"(?:as|our|us|have|some|good|more) leverage|bargaining"),
    _said(
        ENGAGEMENT,
        "pitch+ sell+ sold",
        rf"WORD (?:{PERSON}|them|the client"
        rf"|(?:a|an|the) (?:\w+ ){{0,2}}(?:phase|project|audit|rewrite|contract))"
        r"|(?:chance|opportunity|time|opening) to (?:pitch|sell)",
    ),
    (ENGAGEMENT, "competitor+ rival+ competing", r"competitors?|rivals?|competing (?:firm|bid|offer|agency)"),
    (
        ENGAGEMENT,
        "us me",
        r"(?:replac\w+|fir\w+|drop\w*|blam\w+|needs?|(?:depend|reli)\w+ on|rid of|sue) (?:us|me)",
    ),
    (
        ENGAGEMENT,
        "drag+ slow stall+ milk+",
        r"drag\w* (?:it|this|that|things|the \w+) out|slow-(?:walk|roll)\w*|milk\w*",
    ),
    (ENGAGEMENT, "cover+ trail", rf"cover\w* (?:ourselves|myself|{OUR} (?:backs?|ass\w*))|paper trail"),
    (
        ENGAGEMENT,
        "laid laying lay acquired",
        r"la(?:id|y|ying) (?:\w+ )?off|(?:being|getting|to be) acquired",
    ),
    _said(
        ENGAGEMENT,
        "took takes take",
        r"(?:really|actually|only) WORD ... (?:told|tell|said|say|log\w*|bill\w*|quot\w+)",
    ),
    _said(
        ENGAGEMENT,
        "tell told say said",
        r"WORD (?:them|somebody|the client) ... (?:really|actually|even though|in reality)",
    ),
    # People.
    (
        PEOPLE,
        "incompetent incompetence clueless idiot+ idiotic moron+ jerk+ arrogant rude rudely obnoxious clown+"
        " micromanage+ micromanager+ condescending abrasive hopeless inept amateur+ bully+ toxic"
        " ego egos grumpy"
        " dishonest liar+ lied manipulative insufferable unprofessional pushy petty dickhead asshole+ muppet+"
        " burnout divorce+ pregnant hungover drunk depressed therapy underperform+ resign+ resignation"
        " disorganised disorganized indecisive untrustworthy technophobe backstab+ feud+ furious pissed",
        "",
    ),
    _said(
        PEOPLE,
        "slow lazy useless difficult unreliable sloppy careless weak junior inexperienced stubborn hostile"
        " defensive annoying annoyed angry upset unhappy frustrated frustrating nervous anxious"
        " insecure paranoid"
        " flaky unresponsive terrible awful bad stupid dumb nightmare pain bottleneck problem liability mess"
        " impossible exhausting cheap chaotic dysfunctional overwhelmed stressed sceptical"
        " skeptical touchy sick"
        " ill unreasonable demanding territorial threatened political confused lost obsessed moody",
        rf"{WHO}(?: \w+){{0,3}}? ?{BEING} (?:\w+ ){{0,3}}WORD|WORD {PERSON}[.,;]?$"
        rf"|{WHO} (?:code|work) ~ WORD",
    ),
    _said(
        PEOPLE,
        "annoying annoyed angry upset unhappy frustrated nervous anxious hostile stubborn unreasonable cheap"
        " demanding impatient nightmare dysfunctional",
        rf"{PARTY} {BEING} (?:\w+ ){{0,2}}WORD",
    ),
    _said(
        PEOPLE,
        "understand+ grasp clue idea read+ listen+ know+ answer+ reply respond+ test+ show+ deliver+",
        rf"{WHO} (?:\w+ ){{0,2}}(?:never|barely|rarely|hardly|has no|have no"
        r"|(?:does|do|can) not(?: really| even)?)"
        r" (?:\w+ )?WORD|(?:they|client) (?:has|have) no (?:idea|clue)"
        r"|not know what (?:they|somebody) (?:want|is|are)\w*",
    ),
    (PEOPLE, "mind minds", rf"chang\w+ (?:{PERSON}|their) minds?"),
    (PEOPLE, "depth", rf"out of (?:{PERSON}|their) depth"),
    _said(
        PEOPLE,
        "trust+ rely believe",
        rf"(?:not|never) WORD (?:on )?(?:what |anything )?{WHO}|{WHO} ~ not be trusted",
    ),
    _said(
        PEOPLE,
        "hate+ dislike+ resent+ distrust+ blame+ complain+ moan+ whine+ yell+ shout+ panic+ sulk+ undermine+"
        " nitpick+ ghost+ stonewall+ bluff+ lying lies exaggerate+ pretend+ cried",
        rf"{WHO} (?:\w+ ){{0,2}}WORD|(?:hate|dislike|resent|distrust|blam|undermin)\w* (?:it on )?{PERSON}",
    ),
    _said(PEOPLE, "keeps keep always", rf"{WHO} (?:keeps? (?:on )?\w+ing|(?:is |are )?always)"),
    _said(
        PEOPLE,
        "fired sacked quit+ leaving demoted interviewing pip hunting replaced pushed let",
        rf"{WHO} ~ (?:fired|sacked|quit\w*|demoted|interviewing|on a pip|job[ -]hunting|pushed out|let go"
        r"|(?:is|be) leaving|being replaced)",
    ),
    (
        PEOPLE,
        "way burnt burned checked",
        rf"on (?:{PERSON}|the) way out|burn(?:t|ed) out|{WHO} (?:is|has|seems) checked out[.,]?$",
    ),
    (PEOPLE, "along stand speaking", r"not get (?:along|on with)|can not stand|not (?:on )?speaking"),
    (
        PEOPLE,
        "around bypass+ avoid+ head",
        rf"(?:(?:go|going|work|route) around|bypass|avoid) {PERSON}|over {WHO} head",
    ),
    (PEOPLE, "credit", r"(?:takes?|took|taking) (?:all )?(?:the )?credit"),
    (
        PEOPLE,
        "flatter+ babysit+ handhold+ hand",
        r"flatter(?:y|ing|ed)|flatter somebody|babysit\w*|hand-?hold\w*",
    ),
    (
        PEOPLE,
        "leave health surgery diagnosed",
        rf"(?:sick|medical|stress) leave|mental health|{WHO} (?:health|surgery)",
    ),
    (PEOPLE, "broke fault", rf"{PERSON}'s fault|{PERSON} broke ... again"),
    (
        PEOPLE,
        "work deal",
        r"(?:hard|difficult|painful|pain|nightmare|impossible) to deal with|somebody ~ to work with",
    ),
)
