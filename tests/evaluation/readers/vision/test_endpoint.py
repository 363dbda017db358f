import json
from base64 import b64decode
from decimal import Decimal

import pytest

from evaluation.readers.vision import keys
from evaluation.readers.vision.client import Failed, chat
from evaluation.readers.vision.options import Endpoint, vision_options
from evaluation.readers.vision_reader import VisionReader
from evaluation.runs.approval import NeedsApproval, approve
from evaluation.runs.running import run_reader
from evaluation.scoring.loading import score_run
from projects.privacy.copies import clean_copy
from schema.errors import Refusal
from schema.labels import Label
from schema.runs import Prices
from tests.evaluation.loopback import Loopback, Response, completion, failure

KEY = "sk-test/0123456789abcdef"
HELLO = [{"role": "user", "content": "Hello"}]
GOOD = completion({"total": {"value": "9.00", "reason": None}})
FAULTS = [
    (failure(401, f"Incorrect API key: {KEY}"), "HTTP 401", None),
    (failure(429, headers={"Retry-After": "2.5"}), "HTTP 429", 2.5),
    (failure(429, code="insufficient_quota"), "no credit", None),
    (failure(500), "HTTP 500", 1),
    (failure(503, headers={"x-should-retry": "false"}), "HTTP 503", None),
    (Response([{"error": {"message": "Bad schema."}}], 400), "rejected the request. Bad schema.", None),
    (completion({"total": "9.00"}, hang_up=True), "connection", 1),
    (completion(None, refusal="I can't help with that."), "refused: I can't", None),
    (completion("", "content_filter"), "content filter", None),
    (completion({"total": "9.00"}, "length"), "cut off", None),
    (completion(None), "empty", None),
    (completion("The total is nine."), "unparsable", None),
    (completion('{"items": [{"total": "1.00"}, {"total'), "unparsable", None),
    (completion({"answer": "9.00"}), "none of the fields", None),
    (Response("<html>Sign in</html>"), "no chat completion", None),
    (failure(200, "Slow down.", 429, headers={"Retry-After": "3"}), "rate of requests. Slow down.", 3),
    (failure(200, f"Bad key {KEY}", "401"), "didn't accept the key", None),
    (failure(200, "Busy.", "server_error"), "Error 500, inside HTTP 200", 1),
    (failure(200, "Pay up.", "insufficient_quota"), "no credit", None),
    (Response({"error": "No such model."}), "reports an error: No such model.", None),
    (
        Response({"choices": [{"error": {"code": 502, "message": "Gone."}, "message": {"content": '{"total": 1}'}}]}),
        "Gone.",
        1,
    ),
    (Response({"choices": []}), "no chat completion", None),
]


def run(project, setup, **how):
    approve(setup)
    return run_reader(project, setup, "model", all_documents=True, concurrency=1, **how)


def read(project, setup):
    return VisionReader().read(project.source(next(iter(project.documents))), project.schema, setup)


def test_every_fault_is_an_error_with_its_cause_and_never_an_outcome(make_project, monkeypatch):
    monkeypatch.setenv("TRUTHDESK_API_KEY", KEY)
    project = make_project(*([f"Total {number}"] for number in range(len(FAULTS))))
    for document in project.documents:
        project.labels.save(document.id, {"total": Label(value="9.00").checked_by("Ana")}, "Ana")
    with Loopback(*(response for response, _, _ in FAULTS)) as server:
        finished = run(project, server.setup())
    requests = project.runs.requests(finished.id)
    for request, (_, cause, wait) in zip(requests, FAULTS, strict=True):
        assert cause in request.error
        assert request.reply.retry_after == wait, cause
    assert len(server.requests) == finished.errors == len(FAULTS)
    assert {each.verdicts["total"].outcome for each in score_run(project, "model").documents.values()} == {"error"}
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert not any(KEY.encode() in file.read_bytes() for file in project.folder.glob("project.db*"))


def test_a_silent_endpoint_is_a_timeout(make_project):
    project = make_project(["Total 9.00"])
    with Loopback(completion({"total": "9.00"}, delay=60)) as server:
        finished = run(project, server.setup().but(timeout=1))
    assert list(project.runs.errors(finished.id).values()) == ["timeout"]


def test_a_run_needs_approval_retries_when_asked_and_records_what_it_sent(make_project):
    project = make_project(["Total 9.00"])
    with Loopback(failure(429, headers={"retry-after-ms": "10"}), GOOD) as server:
        setup = server.setup().but(retries=1, prices=Prices(input_tokens=2, output_tokens=10))
        with pytest.raises(NeedsApproval, match=f"{server.url}.*scripted.*TRUTHDESK_API_KEY"):
            run_reader(project, setup, "model", all_documents=True)
        assert not server.requests
        finished = run(project, setup)
    last = project.runs.requests(finished.id)[-1]
    assert (finished.errors, last.attempt, last.cost) == (0, 2, Decimal("0.002"))
    assert (last.reply.model, last.reply.finish_reason) == ("scripted-1", "stop")
    assert finished.record["prompt"] == server.requests[1].prompt


def test_a_reply_that_trickles_meets_the_deadline_and_a_closed_port_is_named():
    with Loopback(completion("Hi", drip=0.02)) as server, pytest.raises(Failed, match="timeout"):
        chat(Endpoint(base_url=server.url, model="m"), HELLO, timeout=0.3)
    with pytest.raises(Failed, match=f"connection to {server.url} failed"):
        chat(Endpoint(base_url=server.url, model="m"), HELLO)


def test_pages_go_only_to_the_endpoint_and_without_openais_account(monkeypatch):
    with (
        Loopback(GOOD) as other,
        Loopback(Response(status=307, headers={"Location": f"{other.url}/chat/completions"})) as server,
    ):
        for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
            monkeypatch.setenv(name, "private")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private\nauthorization: private")
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        with pytest.raises(Failed, match="redirects"):
            chat(Endpoint(base_url=server.url, model="m", headers={"x-workspace": "w1"}), HELLO)
    assert not other.requests
    headers = server.requests[0].headers
    assert "private" not in str(headers) and "authorization" not in headers and headers["x-workspace"] == "w1"


def test_the_key_comes_from_the_environment_then_the_keyring(monkeypatch):
    remote = Endpoint(base_url="https://models.example/v1", model="m", key_variable="MY_KEY")
    with pytest.raises(Refusal, match=r"no key.*MY_KEY"):
        keys.key_for(remote)
    keys.store_key("https://Models.example/v1/", " stored\n")
    assert keys.has_key(remote.base_url) and keys.key_for(remote) == "stored"
    assert not keys.has_key("https://other.example/v1")
    monkeypatch.setenv("MY_KEY", "from-environment")
    assert keys.key_for(remote) == "from-environment"
    keys.store_key(remote.base_url, "")
    assert not keys.has_key(remote.base_url)


@pytest.mark.parametrize("echo", [KEY, KEY.replace("/", r"\/"), "sk-tes*********cdef"])
def test_an_echoed_key_is_hidden(monkeypatch, echo):
    monkeypatch.setenv("TRUTHDESK_API_KEY", KEY)
    with Loopback(Response(f'{{"error": {{"message": "Bad: {echo}"}}}}', 401)) as server, pytest.raises(Failed) as no:
        chat(Endpoint(base_url=server.url, model="m"), HELLO)
    assert str(no.value).endswith("Bad: [key]") and "cdef" not in no.value.reply.raw


@pytest.mark.parametrize(
    "wrong",
    [
        {"base_url": "localhost:11434"},
        {"base_url": f"https://me:{KEY[:7]}@models.example/v1"},
        {"base_url": f"https://models.example/v1?key={KEY}"},
        {"key_variable": KEY},
        {"headers": {"X-Api-Key": KEY}},
    ],
)
def test_settings_refuse_secrets_without_repeating_them(wrong):
    with pytest.raises(Refusal) as refusal:
        vision_options({"base_url": "https://models.example/v1", "model": "m"} | wrong)
    assert KEY[:7] not in str(refusal.value)


def test_a_request_holds_every_page_as_turned_and_boxes_come_back_unturned(make_project):
    project = make_project(["First", "Total 9.00"])
    project.documents.set_turn(next(iter(project.documents)).id, 2, 90)
    with Loopback(completion({"total": {"value": "9.00", "page": 2, "box_2d": [100, 200, 300, 600]}})) as server:
        setup = server.setup(boxes="gemini", token_limit_name="max_completion_tokens", temperature="", detail="high")
        (place,) = read(project, setup.but(dpi=72)).fields["total"].places
        assert "page limit is 1" in read(project, server.setup(page_limit=1)).error
    (request,) = server.requests
    assert [image.size for image in request.images] == [(400, 200), (200, 400)]
    assert (place.page, place.box) == (2, (0.1, 0.4, 0.3, 0.8))
    assert set(request.body) == {"model", "messages", "max_completion_tokens", "response_format"}
    assert request.path == "/v1/chat/completions" and '"detail": "high"' in json.dumps(request.parts)


def test_the_pdf_itself_can_be_sent(make_project):
    project = make_project(["Total 9.00"])
    with Loopback(GOOD) as server:
        assert read(project, server.setup(prompt="plain").but(input="pdf")).fields["total"].value == "9.00"
    sent = b64decode(server.requests[0].parts[0]["file"]["file_data"].partition(",")[2])
    assert sent == clean_copy(project.source(next(iter(project.documents))))
    assert "response_format" not in server.requests[0].body


def test_a_transcript_becomes_the_pages_text(make_project):
    project = make_project(["One", "Two"])
    with Loopback(
        completion("```markdown\n=== page 1 ===\nOne\n=== Page 2 ===\nTwo\n```"), completion("One")
    ) as server:
        reading = read(project, server.setup(prompt="transcribe"))
        assert "unparsable" in read(project, server.setup(prompt="transcribe")).error
    assert [(page.page, page.text) for page in reading.pages] == [(1, "One"), (2, "Two")] and not reading.fields


def call(arguments):
    return {"type": "function", "function": {"name": "document", "arguments": arguments}}


@pytest.mark.parametrize(
    "message",
    [
        {"content": None, "tool_calls": [call('{"total": 189.00}')]},
        {"content": 'A draft: {"total": 1}', "tool_calls": [call({"total": "NUMBER"})]},
        {"function_call": {"arguments": '{"total": 189.00}'}},
        {"content": [{"type": "tool_use", "input": {"total": "NUMBER"}}]},
        {"content": [{"type": "reasoning", "text": '{"total": 1}'}, {"type": "text", "text": '{"total": 189.00}'}]},
    ],
)
def test_the_answer_may_be_a_tool_call_or_follow_a_part_that_thinks(make_project, message):
    body = json.dumps({"error": None, "choices": [{"finish_reason": "tool_calls", "message": message}]})
    with Loopback(Response(body.replace('"NUMBER"', "189.00"))) as server:
        total = read(make_project(["Total"]), server.setup()).fields["total"]
    assert (total.value, total.number) == ("189.00", True)


@pytest.mark.parametrize(("cached_price", "cost"), [(None, "0.022"), ("0.5", "0.0214")])
def test_hidden_thinking_and_cached_tokens_are_billed_and_the_usage_is_kept(make_project, cached_price, cost):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 3000, "cost": 0.25}
    usage["prompt_tokens_details"] = {"cached_tokens": 400, "audio_tokens": None}
    project = make_project(["Total 9.00"])
    with Loopback(Response(GOOD.body | {"usage": usage})) as server:
        prices = Prices(input_tokens=2, output_tokens=10, cached_tokens=cached_price)
        (request,) = project.runs.requests(run(project, server.setup().but(prices=prices)).id)
    assert (request.reply.output_tokens, request.reply.usage, request.cost) == (2000, usage, Decimal(cost))


def test_azure_s_dated_address_names_the_one_that_works():
    address = "https://mine.example/openai/deployments/m/chat/completions?api-version=2024-10-21"
    with pytest.raises(Refusal, match="/openai/v1"):
        vision_options({"base_url": address, "model": "m"})
