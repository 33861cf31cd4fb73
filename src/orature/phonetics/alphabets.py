"""The units of the English and Mandarin recognisers, in IPA.

EY, OW, ei and ou are how plain e and o are heard in other languages, so they are read as those.
"""


def _table(entries: str) -> dict[str, list[str]]:
    return {unit: phones for unit, *phones in map(str.split, entries.split(","))}


ARPABET = _table(
    """AA ɑ, AE æ, AH ə, AO ɔ, AW a ʊ, AY a ɪ, EH ɛ, ER ə ɹ, EY e, IH ɪ, IY i, OW o, OY ɔ ɪ,
    UH ʊ, UW u, B b, CH tʃ, D d, DH ð, F f, G ɡ, HH h, JH dʒ, K k, L l, M m, N n, NG ŋ, P p, R ɹ,
    S s, SH ʃ, T t, TH θ, V v, W w, Y j, Z z, ZH ʒ"""
)

PINYIN = _table(
    """b p, p pʰ, m m, f f, d t, t tʰ, n n, l l, g k, k kʰ, h x, j tɕ, q tɕʰ, x ɕ, zh ʈʂ, ch ʈʂʰ,
    sh ʂ, r ʐ, z ts, c tsʰ, s s, a a, o w o, e ɤ, i i, ï ɨ, u u, ü y, er a ɻ, ai a i, ei e,
    ao a u, ou o, an a n, en ə n, ang a ŋ, eng ə ŋ, ong ʊ ŋ, ia j a, ie j e, iao j a u,
    iou j o u, ian j ɛ n, in i n, iang j a ŋ, ing i ŋ, iong j ʊ ŋ, ua w a, uo w o, uai w a i,
    uei w e i, uan w a n, uen w ə n, uang w a ŋ, ueng w ə ŋ, üe ɥ e, üan ɥ ɛ n, ün y n"""
)
"""Initials, and finals in their full spelling. ï is the vowel of zi and zhi."""

ALPHABETS = {"english": ARPABET, "mandarin": PINYIN}


def from_arpabet(symbols: list[str]) -> list[str] | None:
    """In IPA, or `None` unless most are ARPABET. The rest, such as SIL, are left out."""
    known = [ARPABET[name] for symbol in symbols if (name := symbol.rstrip("012")) in ARPABET]
    return [phone for own in known for phone in own] if 2 * len(known) > len(symbols) else None
