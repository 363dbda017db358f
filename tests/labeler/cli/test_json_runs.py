import json

import pytest

from labeler import api
from schema.labels import Label
from tests.labeler.cli.test_commands import truthdesk
from tests.projects.formats.answers.sample import project_of, saved


@pytest.fixture
def project(tmp_path):
    with project_of(tmp_path / "p", "sroie", "abc") as opened:
        for key in (1, 2, 3):
            opened.labels.save(key, {"total": Label(value="9.00").checked_by("Ann")}, "Ann")
    return tmp_path / "p"


def answer(seconds, **values):
    usage = {"prompt_tokens": 100, "total_tokens": 130, "prompt_tokens_details": {"cached_tokens": 20}}
    return {"score": 0, "time_sec": seconds, "cost": 0.25, "meta": {"model": "m-1", "usage": usage}, "data": values}


def test_a_folder_is_imported_with_its_figures_and_faults(project, tmp_path):
    files = {"a.json": answer(2, total=9, colour="red"), "b.json": answer(4, total=[9]), "schema.json": {}}
    folder = saved(tmp_path / "gpt", files)
    assert "--root data" in truthdesk("import-run", project, folder, "--format", "json", status=1).stderr
    said = truthdesk("import-run", project, folder, "--root", "data").output
    assert "Stored the run gpt: 3 documents, 1 error." in said
    assert "not scored: colour." in said
    assert "never correct: total in b." in said

    score = api.score(project, "gpt")
    assert (score["totals"]["correct"], score["totals"]["wrong"], score["totals"]["invented"]) == (1, 1, 0)
    assert any("colour" in warning for warning in score["warnings"])
    record = truthdesk("runs", project, "gpt").stdout
    for figure in ("3.00 s a page", "200 in (40 cached), 60 out", "0.250 a page, 0.500 in all", "replied m-1"):
        assert figure in record
    assert json.loads(api.requests(project, "gpt")[0]["raw"]) == files["a.json"]


def test_systems_side_by_side_go_in_together_or_not_at_all(project, tmp_path):
    results = saved(tmp_path / "results", {"one/a.json": answer(2, total=9), "two/a.json": {"total": 9}})
    assert "two has a member data" in truthdesk("import-run", project, results, "--root", "data", status=1).stderr
    assert api.runs(project) == []
    with pytest.raises(api.Refusal, match="several systems' answers: one, two"):
        api.import_run(project, results, "both")

    saved(results, {"two/a.json": {"data": {"total": 8}, "cost_usd": 2}})
    truthdesk("import-run", project, results, "--root", "data", "--name", "v2", "--partial")
    standings = api.compare(project)["runs"]
    figures = {each["name"]: (each["seconds_per_page"], each["cost_per_page"], each["currency"]) for each in standings}
    assert figures == {"v2-one": (2, 0.25, None), "v2-two": (None, 2, "USD")}


def test_costs_in_two_currencies_are_not_added(project):
    api.import_run(project, {"a": {"total": 9, "cost_usd": 1}, "b": {"total": 9, "cost_eur": 1}}, "mixed")
    assert api.summary(project, "mixed")["timing"]["cost"] is None
