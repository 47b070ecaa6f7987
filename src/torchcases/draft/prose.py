"""What a post says around its code: its title, its error, its fix and where replies begin."""

import re
from collections.abc import Collection, Sequence

from torchcases.draft.personal import anonymous_text

STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
LONGEST_LINE = 2000

_NAME = r"(?<![\w.])(?:[a-z_]\w*\.)*(?:[A-Z]\w*)?"
# Each is looked for only if the post has none of the kind before it.
_SYMPTOMS = (
    re.compile(rf"{_NAME}(?:Error|Exception|Unsupported|Failed): *(?=\S|$)"),
    re.compile(
        r"Segmentation fault|Floating point exception|Bus error|AddressSanitizer: "
        r"|Aborted(?= \(core|$)"
    ),
    re.compile(rf"{_NAME}(?<=\w)Warning: +(?=\S)"),
)
_WRAPPER = re.compile(r"Caught \w+ in ")
_LOG_PREFIX = re.compile(r"\[\w+\]:|^E(?= )")
_BYLINE = re.compile(r" \u00b7 (comment|description|review)|\b(commented|opened|wrote)( on |:|$)")
# As the PyTorch forum heads a post: its author, the date and time, and its number.
_POST_HEADING = re.compile(r".{1,100} \d\d?:\d\d(?::\d\d UTC|[ap]m)[ |#]*(?P<number>\d*)$")
_SHELL_PROMPT = re.compile(r"(\(\S+\) )?(\[?[\w.-]+@[\w.-]+[: ]|(PS )?([A-Z]:|~)[^>]*>)")
_REPLY = re.compile(
    r"\S+ \u00b7 (?:comment|review)\b|.{1,40} commented\b|\W*(?:\d+ )?(?:Answers?|Reply)\W*$", re.I
)
_METADATA = re.compile(r"\S+ \u00b7 (issue|pull request) #|labels: |https?://|Skip to content")
_TEMPLATE = re.compile(
    r"\W*(checklist|(describe the )?(bug|issue|problem)( description| report)?|description|summary"
    r"|questions?( and help)?|(steps )?to reproduce|versions?|environment|system info\w*"
    r"|what happened|expected behaviou?r|is there an existing issue.*|.*error report)\W*",
    re.I,
)
_NO_TITLE = re.compile(
    r"(hi|hello|hey|dear|thanks?|thank you|good \w+|my name|from:|cc|author|copyright|created"
    r"|written|by|but|so)\b|i( am|'m) \w+[,.]"
    r"|collecting environment|(py)?torch version:"
    r"|traceback|file |```|~~~|-\*-|---|- \[|>>>|in ?\[|[!$]",
    re.I,
)
_TITLE_SUFFIX = re.compile(
    r" \u00b7 Issue #.*| - (\w+ - )?(PyTorch Forums|Stack Overflow)$"
    r"|\W+((asked|posted|reported|found|opened) by|thanks to) .*",
    re.I,
)
_UNSOLVED = re.compile(
    r"(n't|not|never|longer) (work|fix|help|solve)|how (to|do|can)|\btried|\?$"
    r"|^\W*(before|old|original|from|change|replace)( th\w+| code| lines?)*\W*$",
    re.I,
)
_FIXES = re.compile(
    r"(?<!\[)\b(fix(es|ed)?|solve[sd]|solution|work-?around)\b|\u6539[\u4e3a\u6210\u540e]"
    r"|^\W*(after|new|correct\w*|(in)?to|with|by)( th\w+| code)*\W*$|\bchanged? .*to\W*$",
    re.I,
)
_ADVISES = re.compile(r"\b(instead|change|replace|should|try(?! to)|use)\b", re.I)
_COMPLAINS = re.compile(r"\b(I|my|error|issue|problem|bug|wrong|crash)\b", re.I)


def find_error(lines: Sequence[str], code: Collection[int]) -> tuple[int, str]:
    """The line and the text of the first error that is quoted, else of a crash or a warning."""
    for pattern in _SYMPTOMS:
        found = []
        for number, line in enumerate(lines):
            if hit := pattern.search(line[:LONGEST_LINE]):
                before = _LOG_PREFIX.sub("", line[: hit.start()])
                if number not in code or "#" in before:
                    found.append((number, before, hit.start()))
        # An error on a line of its own is a quotation; one in a sentence may be a paraphrase.
        found.sort(key=lambda each: bool(re.search(r"\w", each[1])))
        for number, before, start in found:
            text = _message(lines, number, start, before)
            # A worker's heading is followed by the error itself.
            if not text.endswith(":") and not (_WRAPPER.search(text) and len(found) > 1):
                return number, text
    return 0, ""


def find_title(lines: Sequence[str], code: Collection[int]) -> str:
    """The first line, if it reads as a title. Other prose is not taken, since it may hold names."""
    written = ((n, line.strip()) for n, line in enumerate(lines) if line.strip())
    number, line = next((each for each in written if not _METADATA.match(each[1])), (0, ""))
    is_heading = bool(re.match(r"#+ ", line))
    line = line.lstrip("# ").translate(STRAIGHT)
    if len(line) > 240 or (number in code and not is_heading):
        return ""
    if _TEMPLATE.fullmatch(line) or _NO_TITLE.match(line) or _BYLINE.search(line):
        return ""
    if _POST_HEADING.match(line) or _SHELL_PROMPT.match(line):
        return ""
    is_sentence = line.endswith(":") or (len(line) > 100 and line.endswith("."))
    if is_sentence and not is_heading and not _SYMPTOMS[0].match(line):
        return ""
    title = anonymous_text(_TITLE_SUFFIX.sub("", line))
    return title if len(title.split()) >= 3 else ""  # fewer words may be the author's name


def first_reply(lines: Sequence[str]) -> int:
    """The line on which the first post ends. A forum's posts are numbered, on lines alone."""
    is_numbered = has_text = False
    for number, line in enumerate(lines):
        if (has_text and _REPLY.match(line[:LONGEST_LINE])) or (is_numbered and line == "2"):
            return number
        if (heading := _POST_HEADING.match(line)) and heading["number"] == "2":
            return number
        is_numbered = is_numbered or (line == "1" and number < 10)
        has_text = has_text or bool(line.strip())
    return len(lines)


def role(lines: Sequence[str]) -> str:
    """What the lines above a piece of code call it: a problem, a fix or advice."""
    text = "\n".join(lines)[-LONGEST_LINE:].translate(STRAIGHT)
    for distance, sentence in enumerate(reversed(re.split(r"(?<=[.!?]) |\n+", text))):
        if _UNSOLVED.search(sentence) or _SYMPTOMS[0].search(sentence):
            return ""
        if _FIXES.search(sentence):
            return "fix"
        if re.search(r"\b(fail|repro)", sentence, re.I):
            return "problem"
        is_advice = _ADVISES.search(sentence) and not _COMPLAINS.search(sentence)
        if not distance and (is_advice or re.search(r"\bwork(s|ed)\b", sentence, re.I)):
            return "advice"
    return ""


def _message(lines: Sequence[str], number: int, start: int, before: str) -> str:
    text = lines[number][start : start + LONGEST_LINE].strip().translate(STRAIGHT)
    if text.endswith(":"):  # the cause is on the next line
        below = (line.strip() for line in lines[number + 1 : number + 3])
        text = f"{text} {next(filter(None, below), '')[:LONGEST_LINE]}".strip()
    for mark in ("`", '"', "*"):
        if before.translate(STRAIGHT).endswith(mark) and mark in text:
            text = text[: text.rindex(mark)].rstrip(mark)
    if text.count("`") % 2 or text.endswith("```"):
        text = text.rstrip("`")
    return anonymous_text(text)
