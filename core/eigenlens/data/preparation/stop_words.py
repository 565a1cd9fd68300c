"""English function words. No word with a subject of its own ("system", "fire", "interest") belongs here."""

_GROUPS = {
    "determiners": """a an the this that these those each every either neither some any no all both another
        other others such much many more most few fewer less least several own same enough""",
    "pronouns": """i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his
        himself she her hers herself it its itself they them their theirs themselves anybody anyone anything
        everybody everyone everything nobody none nothing somebody someone something""",
    "questions": "who whom whose which what when where why how whoever whatever whichever whenever wherever",
    "auxiliaries": """am is are was were be been being have has had having do does did doing will would shall
        should can cannot could may might must ought""",
    "contractions": """ain't aren't isn't wasn't weren't haven't hasn't hadn't don't doesn't didn't won't
        wouldn't shan't shouldn't can't couldn't mustn't needn't i'm i've i'd i'll we're we've we'd we'll
        you're you've you'd you'll he'd he'll she'd she'll it'd it'll they're they've they'd they'll""",
    "prepositions": """about above across after against along amid among amongst around as at before behind
        below beneath beside besides between beyond by despite down during except for from in inside into of
        off on onto out outside over per since through throughout till to toward towards under unlike until
        up upon versus via with within without""",
    "conjunctions": """and or but nor so yet if unless because although though while whilst whereas whether
        than""",
    "linking adverbs": """not also too very just only even still then there here now again ever never already
        however therefore thus hence otherwise instead rather quite else moreover furthermore nevertheless""",
}

STOP_WORDS = frozenset(word for group in _GROUPS.values() for word in group.split())
