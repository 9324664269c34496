"""Finds people's names by their cues: an introduction, a title, a relative, a greeting."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from incidents.engine.text.masking.plain import GAP, LETTER, Plain, fold
from incidents.engine.text.masking.words import any_of, listed

_UPPER = "[A-ZÀ-ÖØ-ÞĀ-ɏΆ-ΫЀ-ЯҐԱ-ՖḀ-ỿ]"
_TAIL = rf"(?:'(?!s\b|ll\b|[mdt]\b|[rv]e\b){LETTER}{{1,24}}+|-{LETTER}{{2,24}}+){{0,2}}"
CAPITALISED = rf"{_UPPER}{LETTER}{{0,24}}+{_TAIL}"
_FIRST = re.compile(rf"(?:{_UPPER}\. ?){{0,2}}({LETTER}{{1,24}}+{_TAIL})(?![\w@]|'t\b)")
_CASELESS = r"(?:(?![؛؟۔।॥])[\u0590-\u0dff]){2,20}+"
# With no capitals to go by, a name is two words at most. Arabic joins "and" to the next word.
_CASELESS_NAME = re.compile(rf"(?<=[ :.\n\"'])({_CASELESS})(?: (?!و)({_CASELESS}))?")
_PARTICLE = rf"(?:[Dd][aeiou]|[Ll][ae]|[AaEe]l|de[lnr]|[dl][ao]s|[Vv][ao]n|bin|ibn|{_UPPER}\.)"
_NEXT = re.compile(rf" (?:{_PARTICLE} ){{0,2}}(?:d'|al-|el-)?({CAPITALISED})(?![\w@])")
_LOWER = re.compile(rf" ({LETTER}{{2,24}}+{_TAIL})(?= ?(?:[,.;\n]|$|(?:and|y|et|und|e) ))")

FUNCTION_WORDS = listed("function")
COMMON_WORDS = listed("common")
_PRODUCT_WORDS = listed("product")
NO_NAMES = FUNCTION_WORDS | _PRODUCT_WORDS | listed("no name", "title", "title or word")
ASSISTANTS = listed("assistant")
_ALSO_WORDS = listed("title or word")

_AGE = r"(?:\d\d?[ -](?:years?[ -]old|yo|jahrige[rn]?) |(?:little|best|late|ex|kleine[rn]?)[ -])?"
_CALLED = r"(?:'s name is| is called| named| called| se llama| s'appelle| heißt| se chama|,|:)?"
_CUE = re.compile(
    rf"(?<![a-z])(?:(?P<introduction>{any_of('introduction')}:?)[ \n]{{0,2}}[\"']?"
    rf"|{any_of('my')} {_AGE}(?:(?P<kin>{any_of('kin')})|(?P<other>{any_of('acquaintance')}))"
    rf"{_CALLED} [\"'(]?"
    rf"|(?P<title>(?:{any_of('title', 'title or word')}\.? ?){{1,3}})"
    r"|(?P<initial>(?<![\w.'])[md]\. )"
    rf"|(?P<greeting>{any_of('greeting')},? )"
    rf"|(?P<self>{any_of('self')} )"
    rf"|(?P<told>{any_of('told')} )"
    rf"|(?P<farewell>{any_of('farewell')}[,:.!]?[ \n]{{1,8}}+"
    rf"|{any_of('thanks')}[,!.]? ?\n\s{{0,6}}+)"
    rf"|(?P<thanks>{any_of('thanks')}[,!.] ))"
    r"|(?P<dash>[.!?]\s{0,3}[-—~]{1,2} ?|\n\n[-—~]{1,2}\s?)"
)
_LINE_END = re.compile(rf"\.?[ ]?(?:\n|$|[,|(/-]? ?(?:[{GAP}+\d]|\S{{1,64}}@|[Tt]el))")
_TEXT_END = re.compile(rf"\.?\s{{0,9}}(?:$|,? ?{GAP})")
_ADJECTIVE = re.compile(r"\w{4}(?:ed|ing|ic|ican|ish|ese|ble|ful|ous|ive|less)$")
_CLAUSE_END = re.compile(r" ?(?:[,.!?:;\n\"')-]|$|(?:and|y|et|und|e|from|aus) )")
_BEFORE_PRODUCT = re.compile(rf"{any_of('product noun')}(?: {any_of('called')})?[ :\"']{{1,3}}$")
_AFTER_PRODUCT = re.compile(rf"[\"']?[ -]{any_of('product noun')}")

# A Chinese name is a listed surname and one or two characters that are not grammar.
_SURNAME = f"(?:{'|'.join(sorted(listed('surname'), key=lambda name: (-len(name), name)))})"
_GIVEN = r"[^\W\d_a-z的了是在说說和被把给給也都就用今已从跟与让吃问想要会有去到因他她我你这那收还]"
_EASTERN = re.compile(
    r"(?:我叫|名字[是叫]|姓名[是:]?) ?(?P<own>" + _SURNAME + _GIVEN + "{1,2})"
    rf"|(?:{any_of('eastern cue')})(?:(?<=好),)?[ :\n]{{0,3}}"
    rf"(?P<cued>{_SURNAME}{_GIVEN}{{1,2}}|[小阿]{_GIVEN})"
    rf"|(?P<titled>{_SURNAME}{_GIVEN}{{0,2}}?)(?={any_of('eastern title')})"
    rf"|(?:我是|\n)(?P<alone>{_SURNAME}{_GIVEN}{{1,2}})(?=[,。\n]|$)"
    rf"|(?P<greeted>(?<!\w){_SURNAME}{_GIVEN}{{1,2}})(?=,?[你您]好)"
    r"|私の名前は(?P<japanese>\w{2,8}?)(?=です|と|\W|$)|(?P<humble>[一-鿿]{2,5})(?=と申します)"
    r"|(?<![一-鿿])(?!皆|[奥客娘])(?P<honoured>[一-鿿]{2,4})(?=さん)"
    r"|제 이름은 (?P<korean>[가-힣]{2,4}?)(?=입니다|이에요|예요|이고|\W|$)"
)
_MAY_HOLD_EASTERN = re.compile("[一-鿿가-힣]")


class Name(NamedTuple):
    start: int
    end: int
    is_product: bool = False  # the text itself says so, as in "the Dr Sage app"
    is_kin: bool = False  # a daughter is a person, even if a product shares her name


def find(plain: Plain) -> Iterator[Name]:
    at = 0
    while cue := _CUE.search(plain.folded, at):
        # "My friend Dr Rao" holds a second cue.
        at = cue.start() + 1 if cue.lastgroup in ("dash", "other") else cue.end()
        if name := _after(plain, cue):
            yield name
    if not plain.folded.isascii() and _MAY_HOLD_EASTERN.search(plain.folded):
        for match in _EASTERN.finditer(plain.folded):
            if match[match.lastgroup or 0][:2] not in COMMON_WORDS:
                yield Name(*match.span(match.lastgroup or 0))


def is_chinese_name(word: str) -> bool:
    return bool(re.fullmatch(f"{_SURNAME}{_GIVEN}{{1,2}}", word))


def _after(plain: Plain, cue: re.Match[str]) -> Name | None:
    kind, start = cue.lastgroup, cue.end()
    first = _FIRST.match(plain.text, start)
    if not first and kind in ("introduction", "title"):
        caseless = _CASELESS_NAME.match(plain.text, start)
        if caseless and caseless[1] not in NO_NAMES:
            return Name(start, caseless.end(1 if caseless[2] in NO_NAMES else 0))
    if not first or not _may_begin(first[1], plain.text[cue.start() : start], kind):
        return None
    end, words = first.end(), [fold(first[1])]
    while len(words) < 4 and (more := _NEXT.match(plain.text, end)):
        word = fold(more[1])
        if word in _PRODUCT_WORDS and kind == "title":
            return Name(start, end, is_product=True)
        if word in NO_NAMES or len(word) < 2:
            break
        end = more.end()
        words.append(word)
    is_lower = first[1].islower() and end == first.end()
    if is_lower and (more := _LOWER.match(plain.text, end)) and is_rare(fold(more[1])):
        end = more.end()
    if not _fits(plain, kind, words, end):
        return None
    before = plain.folded[max(0, cue.start() - 30) : cue.start()]
    is_product = kind == "title" and bool(
        _BEFORE_PRODUCT.search(before) or _AFTER_PRODUCT.match(plain.folded, end)
    )
    return Name(start, end, is_product, is_kin=kind == "kin")


def is_common(word: str) -> bool:
    """Whether a folded word is listed as an everyday one. "Mohamed" only ends like one."""
    return word in NO_NAMES or word in COMMON_WORDS


def is_rare(word: str) -> bool:
    """Whether a folded word is no everyday one, and so may be a name."""
    return not is_common(word) and not _ADJECTIVE.search(word)


def _may_begin(word: str, cue: str, kind: str | None) -> bool:
    if len(word) < 2 or fold(word) in NO_NAMES:
        return False
    if kind == "introduction":
        return not word.islower() or is_rare(fold(word))
    # After a weaker cue, capitals are more likely shouting, or a headline, than a name.
    if kind == "title" and cue.isupper():
        return word.isupper() and is_rare(fold(word)) and cue.startswith(("MR", "DR"))
    if not word[0].isupper() or (word.isupper() and kind != "title"):
        return False
    if kind == "initial":  # Monsieur, Don, or a first name's
        return cue.isupper() and is_rare(fold(word))
    if kind in ("kin", "other"):
        return not re.match(r"(?:My|Our) [A-Z]", cue)
    if kind == "title" and fold(cue).strip(" .") in _ALSO_WORDS:
        return cue.istitle()
    return cue[-1] in " .\n-—~"


def _fits(plain: Plain, kind: str | None, words: list[str], end: int) -> bool:
    """Whether what follows a weak cue stands as a name would."""
    if kind not in ("introduction", "kin", "title") and words[0] in ASSISTANTS and len(words) < 2:
        return False
    if kind == "farewell":
        return bool(_LINE_END.match(plain.text, end))
    if kind in ("dash", "thanks"):
        return bool(_TEXT_END.match(plain.text, end)) and is_rare(words[-1])
    if kind == "greeting":
        is_company = re.match(r" (?:team|support|for)\b", plain.folded[end : end + 9])
        return bool(_CLAUSE_END.match(plain.text, end)) or (is_rare(words[-1]) and not is_company)
    if kind in ("self", "told"):
        is_whole = kind == "told" or bool(_CLAUSE_END.match(plain.text, end))
        return is_whole and len(words) > 1 and is_rare(words[-1]) and words[0] not in ASSISTANTS
    return True
