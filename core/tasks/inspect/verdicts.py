"""The two classes of a project that inspects, and the names that people give them."""

import re

from ...errors import UsageError

GOOD, FAULTY = 1, 2
VERDICTS = {GOOD: "good", FAULTY: "faulty"}


def verdict_of(name: str) -> int | None:
    """The class that a label or a folder's name stands for, in a project that inspects.

    It must begin or end with a word for one of them, which may be negated: `Good parts`, `day2_NG`, `not ok`.
    """
    words = " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
    good = "good|ok|okay|normal|pass|passed"
    bad = r"faulty|faults?|bad|ng|nok|ko|fail(?:ed)?|defect(?:ive|s)?|anomal(?:y|ies|ous)|abnormal|reject(?:ed|s)?"
    found = list(re.finditer(rf"\b((?:not?|non|without) ?)?(?:({good})|{bad})( ?free)?\b", words))
    verdicts = {GOOD if bool(each[2]) != bool(each[1] or each[3]) else FAULTY for each in found}
    rest = re.sub("|".join(each[0] for each in found), "", words)
    hedged = "?" in name or re.search(r"\b(not?|maybe|almost|probably|possibly|unsure|false|detection|dataset)\b", rest)
    at_an_end = any(each.start() == 0 or each.end() == len(words) for each in found)
    return verdicts.pop() if len(verdicts) == 1 and at_an_end and not hedged else None


def verdict_for(label: int | str) -> int:
    if (verdict := label if label in VERDICTS else verdict_of(str(label))) is None:
        raise UsageError(f"A project that inspects is taught good and faulty parts, and has no class “{label}”.")
    return int(verdict)
