"""Replies of a loopback LLM to the prompts in prompts/advice."""

import json

from llm_server import as_reply, completion, stage_of


def facts_in(request):
    return json.loads(json.loads(request.body)["messages"][1]["content"])


def adviser(text="Tale {}.", change=lambda items: items):
    """A handler that answers each item with `text`. `change` may spoil the list."""

    def handler(request):
        topic, facts = stage_of(json.loads(request.body)), facts_in(request)
        key, asked = ("rank", facts) if topic == "scenarios" else ("id", facts["questions"])
        items = [{key: item[key], "text": text.replace("{}", str(item[key]))} for item in asked]
        return as_reply(completion({topic: change(items)}))

    return handler
