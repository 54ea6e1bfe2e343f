"""An OpenAI-compatible loopback server that reads the papers of papers.py correctly, unless told otherwise."""

import json
import re
import time

from attackbase.schemas.reading import Attack
from loopback import Reply

ATTACK = Attack(family="evasion", knowledge="white_box", domain="vision").model_dump(mode="json")
KEY = "sk-test-0123456789abcdef"
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100}
COST_OF_A_CALL = 0.003


def pick(at="T0 r0-1 c1-2", *conditions, **fields):
    usual = {"attack": 0, "metric": "success_rate", "scale": "percent", "clean": None}
    return {"at": at, **usual, "conditions": list(conditions), **fields}


def extraction(*picks, attacks=(ATTACK,), **fields):
    usual = {"role": "attack", "own_defence": None, "setup": ""}
    return {**usual, "attacks": list(attacks), "selections": list(picks), **fields}


def fault(index, replacement=()):
    return {"index": index, "reason": f"reason {index}", "replacement": replacement}


def validation(*faults, attacks=()):
    return {"summary": "it attacks", "role": "attack", "attacks": list(attacks), "selections": list(faults)}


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
    return completion(validation())


def as_reply(body, status=200, **headers):
    return Reply(json.dumps(body), status, {"Content-Type": "application/json", **headers})


def error(status, code, message="no", kind="error", **headers):
    return as_reply({"error": {"code": code, "type": kind, "message": message}}, status, **headers)


def answer(request):
    return as_reply(right_answer(json.loads(request.body)))


class BatchApi:
    """A handler for files and batches. A batch stays in progress until `finish`. Live calls are answered too."""

    def __init__(self, answer_to=right_answer):
        self.files, self.batches, self.billed = {}, [], []
        self._n_files, self._answer_to = 0, answer_to

    def __call__(self, request):
        match request.method, request.path.removeprefix("/v1/").split("/"):
            case "POST", ["files"]:
                assert b'name="purpose"\r\n\r\nbatch' in request.body
                lines = re.findall(rb'^\{"custom_id".*', request.body, re.MULTILINE)
                return as_reply({"id": self._store(map(json.loads, lines))})
            case "POST", ["batches"]:
                return self._create(json.loads(request.body))
            case "GET", ["batches"]:
                return as_reply({"data": self.batches[::-1], "has_more": False})
            case "GET", ["batches", batch_id]:
                return next((as_reply(each) for each in self.batches if each["id"] == batch_id), error(404, None))
            case "GET", ["files", file_id, "content"]:
                return Reply("".join(json.dumps(line) + "\n" for line in self.files[file_id]))
            case "DELETE", ["files", file_id]:
                return as_reply({"id": file_id, "deleted": True}) if self.files.pop(file_id, None) else error(404, None)
        self.billed.append("live")
        return answer(request)

    def finish(self, status="completed", fails=lambda line: None, errors=()):
        """`fails` gives a request's status and error code, or None if it is answered."""
        for batch in (each for each in self.batches if each["status"] == "in_progress"):
            output, failed = [], []
            for line in [] if errors else reversed(self.files[batch["input_file_id"]]):
                code, problem = fails(line) or (200, None)
                body = {"error": {"code": problem}} if problem else self._answer_to(line["body"])
                response = {"status_code": code, "body": body}
                (failed if problem else output).append({"custom_id": line["custom_id"], "response": response})
            self.billed += [line["custom_id"] for line in output]
            batch |= {
                "status": status,
                "output_file_id": self._store(output) if output else None,
                "error_file_id": self._store(failed) if failed else None,
                "request_counts": {"completed": len(output), "failed": len(failed)},
                "errors": {"data": [{"code": code, "message": "no"} for code in errors]},
            }

    def _create(self, order):
        assert (order["endpoint"], order["completion_window"]) == ("/v1/chat/completions", "24h")
        if order["input_file_id"] not in self.files:
            return error(400, "invalid_file")
        self.batches.append(order | {"id": f"b{len(self.batches)}", "status": "in_progress", "created_at": time.time()})
        return as_reply(self.batches[-1])

    def _store(self, lines):
        self._n_files += 1
        self.files[f"file-{self._n_files}"] = list(lines)
        return f"file-{self._n_files}"
