"""Both prompts against Ollama and a tiny model. It is mostly wrong, so this checks protocol and grounding only.

`.ci/run` installs the two with `.ci/model-server` and sets MODEL_SERVER_FOLDER.
"""

import asyncio
import os
import socket
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from attackbase.extractors.expand import expand
from attackbase.extractors.llm.dialogue import Dialogue
from attackbase.extractors.llm.grounding import to_reading
from attackbase.extractors.llm.replies import Extraction, Validation
from attackbase.extractors.parse import parse
from attackbase.flows.processes import guarded_program
from attackbase.llm.budget import Budget
from attackbase.llm.calls import read_completion
from attackbase.llm.client import Client
from attackbase.schemas.settings import Settings
from attackbase.schemas.vocabulary import Role
from llm_server import completion, extraction, pick
from papers import paper_pdf
from program import wait_for

FOLDER = os.environ.get("MODEL_SERVER_FOLDER")
pytestmark = pytest.mark.skipif(not FOLDER, reason="no model server is installed: see .ci/model-server")

MODELFILE = '''FROM {weights}
TEMPLATE """{{{{ range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER temperature 0
PARAMETER num_thread 1
'''


def is_up(address):
    with suppress(httpx.HTTPError):
        return httpx.get(address).is_success


@pytest.fixture
def base_url(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{probe.getsockname()[1]}"
    ollama = str(Path(FOLDER, "ollama/bin/ollama"))
    environment = os.environ | {"OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1", "HOME": str(tmp_path)}
    environment["OLLAMA_FLASH_ATTENTION"] = "0"  # which is slower on a CPU
    (tmp_path / "Modelfile").write_text(MODELFILE.format(weights=Path(FOLDER, "weights")))
    with (tmp_path / "log").open("wb") as log, guarded_program([ollama, "serve"], environment, log, log):
        wait_for(lambda: is_up(f"http://{host}"))
        with guarded_program(
            [ollama, "create", "tiny", "--quantize", "q8_0", "-f", str(tmp_path / "Modelfile")], environment, log, log
        ) as create:
            assert create.wait() == 0
        yield f"http://{host}/v1"


def bounded(node):
    """The request with one item in each list and short strings, since so small a model repeats itself for ever."""
    if isinstance(node, list):
        return [bounded(item) for item in node]
    if not isinstance(node, dict):
        return node
    limits = {"array": {"minItems": 1, "maxItems": 1}, "string": {"maxLength": 12}}
    is_open = isinstance(node.get("type"), str) and "enum" not in node
    return {key: bounded(value) for key, value in node.items()} | (limits.get(node["type"], {}) if is_open else {})


def test_both_prompts_get_replies_in_their_schema_and_only_printed_numbers_come_out(base_url):
    document = parse(paper_pdf())
    settings = Settings(
        llm_base_url=base_url, llm_model="tiny", llm_limit_parameter="max_tokens", llm_max_reply_tokens=1200
    )
    # The model may call the paper irrelevant, so the validation prompt gets a reading of ours to check.
    ours = read_completion(completion(extraction(pick())), is_batch=False)
    [first] = Dialogue(document, settings, lambda _: None).advance().pending
    [second] = Dialogue(document, settings, lambda r: ours if r.key == first.key else None).advance().pending

    async def ask_both():
        async with Client(settings, Budget(settings)) as client:
            return [await client.ask(replace(request, body=bounded(request.body))) for request in (first, second)]

    answers = asyncio.run(ask_both())
    assert [answer.outcome for answer in answers] == ["complete", "complete"], answers
    assert all(answer.input_tokens > 500 and answer.output_tokens > 0 for answer in answers)
    assert Validation.model_validate_json(answers[1].content).selections
    reply = Extraction.model_validate_json(answers[0].content).model_copy(update={"role": Role.ATTACK})
    expansion = expand(to_reading(reply, document), document)
    printed = " ".join([*(s.text for s in document.sentences), *(cell.text for cell in document.tables[0].cells)])
    assert expansion.measurements or expansion.rejected
    assert all(row["printed"] in printed for row in expansion.measurements)
