"""Any text, but rich in what composes, expands, vanishes or joins under some rule."""

from hypothesis import strategies as st

AWKWARD = (
    "aeE1 .,-'’\n\r\t\xa0\u2000\x1c\xad\u200b\u200d\ufe0f\u0301\u0323\u0345\u0344\u0f73\u0600"
    "\u1100\u1161\u11a8가ㄱㅏｶﾞ\u0b47\u0b3e\u0915\u094d\u0e01\u0e33ßİﬁ½¨…\ufdfa\u212b東。👩💻🏽🇳🇴\u20e3"
)
TEXTS = st.one_of(st.text(AWKWARD, max_size=25), st.text(max_size=25))
