"""The words of a free output, and which of them are only the talk around an answer."""

import re
from typing import NamedTuple

# Such a word counts as part of an answer only where it fits. Any other word inside one always does.
_TALK = """
a about after all also an and another answer any are as at back be becomes been before begin
beginning best between both but by can chain change changed changes char chars choose complete
completed cost count dest destination dictionary distance do does done down each edge edges
elapsed end ending ends enter exit file final find finding first five follows for found four from
get give given go goal goes graph has have here hop hops how i if in index initial input into is
it item its just ladder ladders last left len length let letter letters level like line link list
load loaded loading long longest looking made make max min more most move moves ms must name need
new next no node nodes none not now num number of ok on one only or out output pair path paths
pick please press pyramid quit reach read reading real ready remove removed result results return
row run same search searching sec second seconds see shortest size solution solve solved some
source start starting starts step steps stop take takes target text than that the their them then
there these they this three time to too took total try turn two txt type up use used using valid
very via wait want was way we were what when which will wish with word words would yes you your
"""
TALK = frozenset(_TALK.split())

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?(?=(?P<label>[ \t#]*[\d:=(])?)")


class Token(NamedTuple):
    text: str
    is_label: bool  # a number, a colon or a bracket follows, as in "step 2" or "word:"


def tokens_of(text: str) -> list[Token]:
    return [Token(match[0], bool(match["label"])) for match in _WORD.finditer(text)]
