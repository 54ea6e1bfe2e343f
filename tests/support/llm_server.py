"""An OpenAI-compatible loopback server that reads the papers of papers.py correctly, unless told otherwise."""

import json

from attackbase.schemas.reading import Attack
from loopback import Reply

ATTACK = Attack(family="evasion", knowledge="white_box", domain="vision").model_dump(mode="json")
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100}
COST_OF_A_CALL = 0.003


def pick(at=None, **fields):
    return {
        "attack": 0,
        "at": at or {"table": 0, "rows": [0, 1], "columns": [1, 2], "number": 0},
        "metric": "success_rate",
        "scale": "percent",
        "defence": "none",
        **dict.fromkeys(("clean", "method", "target_model", "dataset")),
        **fields,
    }


def extraction(*picks, attacks=(ATTACK,)):
    return {"role": "attack", "attacks": list(attacks), "selections": list(picks)}


def verdict(index, verdict="confirm", replacement=()):
    return {"index": index, "reason": f"reason {index}", "verdict": verdict, "replacement": replacement}


def validation(*selections, attacks=None):
    attacks = attacks or [verdict(0, replacement=None)]
    return {"role_reason": "it attacks", "role": "attack", "attacks": attacks, "selections": list(selections)}


def completion(content, finish_reason="stop", **message):
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": text, **message}}
    return {"id": "c", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice], "usage": USAGE}


def stage_of(body):
    return body["response_format"]["json_schema"]["name"]


def right_answer(body):
    excerpt = body["messages"][1]["content"]
    if stage_of(body) == "extraction":
        return completion(extraction(*[pick()] * ("\nT0 " in excerpt)))
    return completion(validation(*map(verdict, range(excerpt.count("\nX")))))


def as_reply(body, status=200, **headers):
    return Reply(json.dumps(body), status, {"Content-Type": "application/json", **headers})


def error(status, code, message="no", kind="error", **headers):
    return as_reply({"error": {"code": code, "type": kind, "message": message}}, status, **headers)


def answer(request):
    return as_reply(right_answer(json.loads(request.body)))
