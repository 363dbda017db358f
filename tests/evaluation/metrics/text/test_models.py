import json

import pytest

from evaluation.metrics.registry import measure
from evaluation.metrics.text.models import same_model
from evaluation.runs.approval import NeedsApproval
from evaluation.testsets.against import truth_of
from evaluation.testsets.freezing import freeze
from schema.errors import Refusal
from tests.evaluation.loopback import Loopback, completion, failure
from tests.evaluation.metrics.text.transcribed import label, make_project, saying


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path, ({"total": label("9.00"), "tax": label("1.00", top=0.5)}, ["Total 9.00"])) as project:
        yield project


def graded(project, server, model="other", **options):
    project.setups.save("grader", server.setup(model=model))
    return measure(project, "page", "values-read", {"grader": "grader", "approve": True, **options}).to_json()


def test_a_page_is_graded_twice_from_its_text_and_paid_for_once(project):
    with Loopback(saying("correct"), saying("Wrong")) as server:
        result = graded(project, server)
        assert graded(project, server) == result
        assert (result["correct"], result["graded_twice"], result["changed"], len(server.requests)) == (2, 2, 2, 2)
        assert server.requests[0].body == server.requests[1].body
        assert json.loads(server.requests[0].parts)["text"] == "Total 9.00"
        project.labels.save(1, {"tax": label("2.00")}, "Ada")
        stale = graded(project, server, ask=False)
        assert (stale["correct"], stale["ungraded"], len(server.requests)) == (1, 1, 2)
        assert graded(project, server)["wrong"] == 1
        assert [test["expected"] for test in json.loads(server.requests[-1].parts)["tests"]] == ["2.00"]


def test_nothing_is_sent_before_approval(project):
    with Loopback(saying("correct")) as server, pytest.raises(NeedsApproval, match=server.url):
        graded(project, server, approve=False)
    assert not server.requests


@pytest.mark.parametrize(
    "fault",
    [failure(500), completion("Looks fine."), completion("{", "length"), saying("great"), completion({"verdicts": 3})],
)
def test_a_graders_faults_are_errors_and_are_asked_again(project, fault):
    with Loopback(fault, saying("correct")) as server:
        failed, mended = graded(project, server), graded(project, server)
    assert (failed["errors"], failed["tests"], mended["errors"], mended["correct"]) == (2, 0, 0, 2)


@pytest.mark.parametrize(
    "model", ["qwen2.5vl:7b", "QWEN2.5-VL-7B-Instruct-AWQ", "qwen2.5vl:latest", "qwen2.5vl:7b-q4_K_M"]
)
def test_a_model_never_grades_its_own_reading(project, model):
    with Loopback(saying("correct")) as server, pytest.raises(Refusal, match="its own reading"):
        graded(project, server, model)
    assert not server.requests


def test_nor_under_another_name(project):
    reply = completion({"verdicts": [{"id": 1, "verdict": "correct"}]})
    reply.body["model"] = "qwen2.5vl:7b"
    with Loopback(reply) as server:
        with pytest.raises(Refusal, match="its own reading"):
            graded(project, server)
        assert graded(project, server, ask=False)["tests"] == 0


def test_which_names_are_one_model():
    assert same_model("openai/gpt-4o", "GPT-4o-2024-08-06")
    assert not same_model("gpt-4o", "gpt-4o-mini")
    assert not same_model("qwen2.5vl:7b", "qwen2.5vl:72b")


def test_the_judge_follows_the_saved_rubric_and_leaves_accuracy_alone(project):
    before = measure(project, "page", "values-read").to_json()
    with Loopback(completion('```json\n{"why": "Tidy.", "score": 4}\n```'), completion({"score": 9})) as server:
        project.setups.save("judge", server.setup())
        measure(project, "page", "judge", {"judge": "judge", "approve": True, "rubric": "5 if tidy."})
        result = measure(project, "page", "judge", {"judge": "judge"}).to_json()
        assert (result["advisory"], result["mean"], result["rubric"], len(server.requests)) == (
            True,
            4,
            "5 if tidy.",
            1,
        )
        assert "5 if tidy." in server.requests[0].body["messages"][0]["content"]
        other = measure(project, "page", "judge", {"judge": "judge", "rubric": "5 if short."})
    assert (other.mean, other.errors) == (None, 1)
    assert measure(project, "page", "values-read").to_json() == before


def test_against_a_version_the_judge_has_the_projects_rubric_and_grades(project, tmp_path):
    freeze(project, tmp_path / "v1", "v1")
    with Loopback(completion({"score": 4})) as server:
        project.setups.save("judge", server.setup())
        live = measure(project, "page", "judge", {"judge": "judge", "approve": True, "rubric": "5 if tidy."})
        with truth_of(project, "v1") as version:
            frozen = measure(version, "page", "judge", {"judge": "judge"})
    assert (frozen.to_json(), len(server.requests)) == (live.to_json(), 1)
