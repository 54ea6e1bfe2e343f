"""Reads profiles from YAML, and names every fault with its line."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import yaml

from ...schemas.errors import UsageError
from ...schemas.tabular import UnreadableFileError, read_text
from .model import UNKNOWN, Profile
from .questionnaire import echo, hint, normalise, parse_answer, parse_answers, questions

FORMAT = "1"
_REQUIRED_TEXTS = ("system", "threat_actor")
_HEADERS = ("format", *_REQUIRED_TEXTS, "description")
_MAX_MB = 0.1
_EMPTY = ("", "~", "null")
# The questions on a terminal offer '?', which YAML reserves.
_BARE_QUESTION_MARK = re.compile(r"^([\w -]+: +)\?(?= *$| +#)", re.MULTILINE)
_NAMED_SINGLY = 3  # more questions without an answer share one message

Fault = tuple[int, str]  # the line, or 0 for none, and the cause
Entries = dict[str, tuple[int, str | None]]  # a key's line and text, or None if its value is already a fault


def read_profiles(paths: Sequence[Path]) -> list[Profile]:
    """Raises one UsageError with the faults of all the files."""
    profiles, messages = [], []
    for number, path in enumerate(paths):
        if path.resolve() in (other.resolve() for other in paths[:number]):
            messages.append(f"{path} is given twice")
            continue
        try:
            profiles.append(replace(parse_profile(read_text(path, _MAX_MB), str(path)), file_name=path.name))
        except UnreadableFileError as error:
            messages.append(f"{path} is no profile: {str(error).removesuffix(': split it')}")
        except UsageError as error:
            messages.append(str(error))
    if messages:
        raise UsageError("\n".join(messages))
    return profiles


def parse_profile(text: str, name: str = "the profile") -> Profile:
    faults: list[Fault] = []
    entries = _entries(_compose(text, name), faults)
    if not entries:
        raise UsageError(f"{name} is no profile: it has no 'question: answer' lines. 'attackbase profile' writes one")
    line, stated = entries.get("format", (0, None))
    if stated and stated != FORMAT:
        raise UsageError(f"{name}, line {line}: its format is {echo(stated)}, and this version reads format {FORMAT}")
    answers = {}
    for key, (line, typed) in entries.items():
        if typed and key in questions():
            try:
                answers[key] = parse_answer(questions()[key], typed)
            except UsageError as error:
                faults.append((line, str(error)))
    faults += _gaps(entries)
    if faults:
        listed = (f"\n  line {line}: {cause}" if line else f"\n  {cause}" for line, cause in sorted(faults))
        raise UsageError(f"{name} cannot be used:{''.join(listed)}")
    system, threat_actor, description = (
        entries.get(key, (0, ""))[1] or "" for key in (*_REQUIRED_TEXTS, "description")
    )
    ordered = {key: answers[key] for key in questions()}
    return Profile(system, threat_actor, ordered, description, sha256=hashlib.sha256(text.encode()).hexdigest())


def checked(profile: Profile) -> Profile:
    """For a profile that was built in code."""
    answers = parse_answers(profile.answers)
    if missing := [name for name in questions() if name not in answers]:
        raise UsageError(f"the profile of {profile.system!r} has no answer to {', '.join(missing)}")
    return replace(profile, answers={name: answers[name] for name in questions()})


def _compose(text: str, name: str) -> list[tuple[yaml.Node, yaml.Node]]:
    """Nodes keep their lines, repeated keys and spelling, so that 'no' and 'off' stay words."""
    # YAML refuses tabs, and a profile has no nesting that they could make ambiguous.
    spaced = text.replace("\t", " ").replace("\xa0", " ")
    try:
        root = yaml.compose(_BARE_QUESTION_MARK.sub(r"\1'?'", spaced), yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        # The context of a fault between two entries is the whole mapping, which starts at the top of the file.
        is_between = error.context == "while parsing a block mapping"
        mark = error.problem_mark if is_between else error.context_mark or error.problem_mark
        raise UsageError(
            f"{name}, line {mark.line + 1 if mark else 1}: this is not YAML ({error.problem}). Write "
            "'question: answer' with no space before it and one after the colon, and put text with a colon in quotes"
        ) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise UsageError(f"{name} is no profile: it holds control characters or is nested too deeply") from error
    return root.value if isinstance(root, yaml.MappingNode) else []


def _entries(pairs: list[tuple[yaml.Node, yaml.Node]], faults: list[Fault]) -> Entries:
    entries: Entries = {}
    known = [*_HEADERS, *questions()]
    for key_node, node in pairs:
        line = key_node.start_mark.line + 1
        typed = key_node.value if isinstance(key_node, yaml.ScalarNode) else "..."
        key = normalise(typed)
        if key not in known:
            faults.append((line, f"there is no question {echo(typed)}.{hint(typed, known)}"))
        elif key in entries:
            faults.append((line, f"{key} is already answered on line {entries[key][0]}. Keep one of the two"))
        elif isinstance(node, yaml.ScalarNode):
            text = " ".join(node.value.split())
            entries[key] = (line, "" if text.casefold() in _EMPTY else text)
        else:
            entries[key] = (line, None)
            faults.append((line, f"{key} takes one value on its own line, with no list or brackets"))
    return entries


def _gaps(entries: Entries) -> Iterator[Fault]:
    lines = {
        key: entries.get(key, (0, ""))[0] for key in (*_HEADERS, *questions()) if entries.get(key, (0, ""))[1] == ""
    }
    if "format" in lines:
        yield lines["format"], f"the line 'format: {FORMAT}' is missing"
    yield from ((lines[key], f"{key} needs a name") for key in _REQUIRED_TEXTS if key in lines)
    unanswered = [key for key in questions() if key in lines]
    if len(unanswered) > _NAMED_SINGLY:
        places = ", ".join(f"{key} (line {lines[key]})" if lines[key] else key for key in unanswered)
        yield 0, f"{len(unanswered)} questions have no answer; '{UNKNOWN}' is one: {places}"
        return
    for key in unanswered:
        options = ", ".join(option.id for option in questions()[key].options)
        yield lines[key], f"{key} has no answer. Choose from: {options}, {UNKNOWN}"
