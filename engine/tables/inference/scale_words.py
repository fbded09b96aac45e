"""The order of answers in words: low to high, never to daily, 18-24 to 65+."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

NO_ANSWER = re.compile(
    r"(i )?(don['’]?t|do not) know|(not sure|unsure)|not applicable|n/?a|no (opinion|answer|response)|refused"
    r"|(i )?prefer not to \w+|can['’]?t say|unknown|missing|-?9{2,}|-|wei(ß|ss) nicht|keine angabe"
    r"|ne sai[st] pas|no sabe|ns/nc|não sei|نمی.?دانم"
)
_MIDDLE = (
    r"neutral|undecided|neither.*|medium|med|mid|middle|moderate|average|fair|normal|ok(ay)?|so-so"
    r"|intermediate|(about )?the same|no change|mixed|just right"
)
# Each ladder has its steps from the lowest, set apart by " < ". A step is a pattern.
_LADDERS = [
    "never < almost never|hardly ever|very rarely < rarely|seldom < occasionally < sometimes|some of the time"
    " < about half the time < regularly|fairly often < often|frequently < very often|very frequently"
    " < usually|most of the time < almost always < always|all (of )?the time",
    "none|not at all|no|absent < very little|minimal|trace < a little( bit)?|little"
    "|slight(ly)?|mild(ly)?|minor|low"
    " < some(what)? < moderate(ly)?|a moderate amount|medium < quite( a bit| a lot)?|considerabl[ey]"
    " < a lot|much|very|severe(ly)?|major|high|heavy < very (much|severe|high)|a great deal|critical|urgent"
    " < extreme(ly)?|completely",
    "terrible|awful|very (poor|bad) < poor|bad < below average < fair < average|ok(ay)?|neutral|satisfactory"
    " < above average < good < very good < great|premium < excellent|ideal < outstanding",
    "definitely not < probably not < maybe|possibly|might or might not < probably( yes)? < definitely( yes)?",
    "xxs < xs < s < m < l < xl < xxl|2xl < xxxl|3xl",
    "beginner|novice|basic < intermediate < advanced < expert",
    "bronze < silver < gold < platinum < diamond",
    "cold < cool < mild < warm < hot",
    "underweight < normal( weight)?|healthy < overweight < obese",
    "child < teen(ager)?|youth < young( adult)? < adult < middle.?aged? < senior|old|elderly",
    "none|no (formal )?(education|schooling)|illiterate|uneducated < (primary|elementary|basic)( school)?"
    " < middle school|(less than|some) high school < (secondary|high)( school)?|hs"
    " < finished (hs|high school)|high school (graduate|diploma) < some college < associate.*"
    " < bachelor.*|college( graduate| degree)?|university|tertiary|graduation|undergraduate"
    " < master.*|(post-?)?graduate( degree| school)? < ph\\.?d\\.?|doctora(te|l).*",
    "sehr (niedrig|gering|schlecht) < niedrig|gering|schlecht < mittel(mäßig)? < hoch|gut < sehr (hoch|gut)",
    "nie < selten < manchmal|gelegentlich < oft|häufig < sehr (oft|häufig) < immer",
    "(stimme|trifft) (überhaupt|gar) nicht zu < (stimme|trifft) nicht zu < (stimme|trifft) eher nicht zu"
    " < teils.*|weder.*|neutral < (stimme|trifft) eher zu < (stimme|trifft) zu < (stimme|trifft) voll.* zu",
    "très (faible|mauvais) < faible|bas|mauvais < moyen(ne)? < élevée?|forte?|bon"
    " < très (élevée?|forte?|bon)",
    "jamais < rarement < parfois < souvent < très souvent < toujours",
    "pas du tout d.accord < pas d.accord < plutôt pas d.accord < neutre|ni .* < plutôt d.accord < d.accord"
    " < tout à fait d.accord",
    "mu(y|ito) (ba[ij]x?[oa]|mal[oa]|ruim) < ba[ij]x?[oa]|mal[oa]|ruim < m[eé]di[oa]|regular"
    " < alt[oa]|buen[oa]|bom < mu(y|ito) (alt[oa]|buen[oa]|bom) < excelente",
    "nunca < casi nunca|rara vez|raramente < a veces|às vezes < a menudo|fre[cq]uentemente"
    " < casi siempre < si?empre",
    "(totalmente|muy) en desacuerdo|discordo totalmente < en desacuerdo|discordo < discordo parcialmente"
    " < neutr(al|o)|ni .*|nem .*|indiferente < concordo parcialmente < de acuerdo|concordo"
    " < (totalmente|muy) de acuerdo|concordo totalmente",
    "per niente d.accordo|del tutto in disaccordo < (in disaccordo|poco d.accordo) < neutr(al)?[eo]|né .*"
    " < abbastanza d.accordo < d.accordo < (molto|del tutto|completamente) d.accordo",
    "(helemaal|zeer)( mee)? oneens < (mee )?oneens < neutraal < (mee )?eens < (helemaal|zeer)( mee)? eens",
    "kesinlikle kat[ıi]lm[ıi]yorum < kat[ıi]lm[ıi]yorum < karars[ıi]z[ıi]m < kat[ıi]l[ıi]yorum"
    " < kesinlikle kat[ıi]l[ıi]yorum",
    "(полностью|совершенно) не соглас\\w+ < не соглас\\w+ < скорее не соглас\\w+ < нейтрально"
    " < скорее соглас\\w+ < соглас\\w+ < полностью соглас\\w+",
    "очень низк\\w+ < низк\\w+ < средн\\w+ < высок\\w+ < очень высок\\w+",
    "(非常|很|完全)不(同意|[满滿]意) < 不(同意|[满滿]意) < (比[较較]不|不太)(同意|[满滿]意) < 一般|中立|普通"
    " < 比[较較](同意|[满滿]意) < 同意|[满滿]意 < (非常|很|完全)(同意|[满滿]意)",
    "很低 < 低 < 中 < 高 < 很高",
    "(خیلی|بسیار) (کم|ضعیف) < کم|ضعیف|پایین < متوسط < زیاد|خوب|بالا < (خیلی|بسیار) (زیاد|خوب) < عالی",
    "کاملاً? مخالفم? < مخالفم? < نظری ندارم|بی.?نظر|ممتنع < موافقم? < کاملاً? موافقم?",
]
_STRENGTHS = {
    "not at all": -3.0,
    "not (very|so|too)": -0.4,
    "slightly|a little|a bit": 0.25,
    "somewhat|mildly|tend to|partly|partially": 0.5,
    "moderately|fairly|rather": 0.7,
    "mostly|quite": 0.85,
    "very|strongly|highly|much|extra": 2.0,
    "extremely|completely|totally|definitely|entirely": 3.0,
}
_OPPOSITES = (
    "low:high lower:higher lower:upper small:large small:big short:long short:tall "
    "bad:good poor:good weak:strong "
    "slow:fast light:heavy difficult:easy hard:easy negative:positive worse:better less:more cheap:expensive "
    "false:true oppose:support oppose:favou?r decrease:increase liberal:conservative sad:happy poor:rich"
)
_DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "fortnight": 14, "month": 30, "quarter": 91, "year": 365}
_COUNTS = {"once": 1, "twice": 2, "other": 2, "couple": 2.2, "few": 3, "several": 4, "many": 6, "multiple": 4}
_COUNTS |= {word: count for count, word in enumerate(("one", "two", "three", "four", "five", "six"), 1)}
_BELOW = r"<|≤|\b(under|less|fewer|below|up to|lt|younger)\b"
_ABOVE = r">|≥|\+$|\b(over|more|above|plus|gt|older)\b"
_AMOUNT = re.compile(r"((?<![\w%])-)?(\d+(?:[,. ]\d{3})+(?!\d)|\d+(?:\.\d+)?) ?(k\b)?")
_NUMBERED = re.compile(r"\(?\d\d? ?[-–=:.)] ?(?=[^\W\d])")


def find_order(answers: Sequence[str]) -> tuple[str, ...]:
    """The answers from the lowest, without those that decline to answer. Nothing if they have no order."""
    texts = {answer: " ".join(answer.lower().replace("_", " ").split()).rstrip(".") for answer in answers}
    texts = {answer: text for answer, text in texts.items() if not NO_ANSWER.fullmatch(text)}
    if len(texts) < 3 or max(map(len, texts.values())) > 60:
        return ()
    words = [_NUMBERED.sub("", text, count=1) for text in texts.values()]
    rules: list[Callable[[], Sequence[float | None]]] = [
        *(partial(_steps, words, ladder) for ladder in _LADDERS),
        lambda: _between_poles(words),
        lambda: list(map(_times_a_day, words)),
        lambda: _bands(list(texts.values())),
    ]
    for rule in rules:
        ranks = [rank for rank in rule() if rank is not None]
        if len(set(ranks)) == len(texts):
            return tuple(answer for _, answer in sorted(zip(ranks, texts, strict=True)))
    return ()


def _steps(texts: list[str], ladder: str) -> list[float | None]:
    steps, ranks = ladder.split(" < "), list[float | None]()
    for text in texts:
        ranks.append(next((rank for rank, step in enumerate(steps) if re.fullmatch(step, text)), None))
        if ranks[-1] is None:
            break
    return ranks


def _between_poles(texts: list[str]) -> list[float | None]:
    """One quality or two opposite ones, each made stronger or weaker: very unhappy, somewhat happy."""
    parts = [None if re.fullmatch(_MIDDLE, text) else _strength_and_quality(text) for text in texts]
    qualities = sorted({part[1] for part in parts if part}, key=len)
    if len(qualities) == 2 and not re.fullmatch(
        rf"(dis|un|in|im|ir|not ){re.escape(qualities[0])}", qualities[1]
    ):
        pairs = [(a, b) for a, b in (qualities, qualities[::-1]) if _are_opposite(b, a)]
        qualities = list(pairs[0]) if pairs else []
    if len(qualities) not in (1, 2):
        return []
    return [part[0] * (1 if part[1] == qualities[0] else -1) if part else 0 for part in parts]


def _are_opposite(low: str, high: str) -> bool:
    return any(re.fullmatch(pair, f"{low}:{high}") for pair in _OPPOSITES.split())


def _strength_and_quality(text: str) -> tuple[float, str]:
    for words, strength in _STRENGTHS.items():
        if found := re.fullmatch(rf"(?:{words})[ -](?P<after>.+)|(?P<before>.+) (?:{words})", text):
            return strength, found["after"] or found["before"]
        if strength < 0 and (found := re.fullmatch(r"not (.+) at all", text)):
            return strength, found[1]
    return 1, text


def _times_a_day(text: str) -> float | None:
    if text in ("never", "rarely", "less often"):
        return 0 if text == "never" else 1e-6
    text = text.replace("daily", "a day").replace("annually", "a year").replace("everyday", "every day")
    period = next((days for word, days in _DAYS.items() if word in text), None)
    if period is None or not re.search(r"\b(a|per|every|each|times?|once|twice)\b|ly\b", text):
        return None
    given = [float(word) if word.isdecimal() else _COUNTS.get(word) for word in re.findall(r"\w+", text)]
    counts = [count for count in given if count] or [1]
    count = sum(counts) / len(counts)
    if "every" in text:
        count = 1 / counts[-1]
    nudge = 0.9 if re.search(_BELOW + "|almost", text) else 1.1 if re.search(_ABOVE, text) else 1
    return count / period * nudge


def _bands(texts: list[str]) -> list[float | None]:
    """Ranges and bounds that do not overlap, or bare numbers whose ends have words."""
    spans, plain = list[tuple[float, float]](), 0
    for text in texts:
        amounts = [_amount(found) for found in _AMOUNT.finditer(text)] or [0.0] * (text in ("none", "never"))
        if len(amounts) not in (1, 2) or amounts[0] > amounts[-1]:
            return []
        side = (
            0 if len(amounts) == 2 else -1 if re.search(_BELOW, text) else 1 if re.search(_ABOVE, text) else 0
        )
        is_range = len(amounts) == 2 and re.search(r"[\dk%] ?(-|–|to|,|and) ?\W?\d", text)
        plain += bool(side or is_range or re.fullmatch(r"[-+]?\d+", text))
        days = next((days for word, days in _DAYS.items() if re.search(rf"{word}s?\b", text)), 1)
        spans.append((days * amounts[0] + side * 1e-6, days * amounts[-1] + side * 1e-6))
    ordered = sorted(spans)
    apart = all(a[1] <= b[0] + 2e-6 for a, b in pairwise(ordered))
    return [low + high for low, high in spans] if apart and plain > len(texts) / 2 else []


def _amount(found: re.Match[str]) -> float:
    sign, digits, thousands = found.groups()
    size = float(re.sub(r"(?<!^0)[,. ](?=\d{3}(?!\d))", "", digits).replace(",", ".").replace(" ", ""))
    return size * (-1 if sign else 1) * (1000 if thousands else 1)
