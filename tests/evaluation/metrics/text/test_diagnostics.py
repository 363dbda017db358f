import random
from collections import Counter
from types import SimpleNamespace

import pytest
from rouge_score.rouge_scorer import RougeScorer

from evaluation.metrics.registry import measure
from evaluation.metrics.text.diagnostics import numbers, rouge_l, tokens
from schema.answers import Answer, Reading, Reply
from schema.errors import Refusal
from schema.labels import Label
from schema.runs import Request
from tests.evaluation.metrics.text.transcribed import label, make_project


def test_rouge_l_agrees_with_rouge_score():
    peer, dice = RougeScorer(["rougeL"], tokenizer=SimpleNamespace(tokenize=str.split)), random.Random(5)
    for _ in range(200):
        words = [f"w{number}" for number in range(dice.choice((2, 10, 300)))] + ["a", "茶"]
        a, b = (dice.choices(words, k=dice.randrange(150)) for _ in range(2))
        assert rouge_l(a, b) == pytest.approx(peer.score(" ".join(a), " ".join(b))["rougeL"].fmeasure, abs=1e-12)


def test_a_very_long_page():
    page = [f"w{number % 997}" for number in range(20_000)]
    assert rouge_l(page[::2], page) == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    "text",
    [
        "STRASSE total 1,234.50",
        "| Straße | **Total** |\n|---|---|\n| | 1,234.50 |",
        "<|ref|>text<|/ref|><|det|>[[1, 2, 3, 4]]<|/det|>Straße<|im_end|> <loc_12>Total</s> 1,234.50",
        "<table><tr><td colspan=2>Stra&szlig;e</td><td><b>T</b>otal</td><td>1,234.50</td></tr></table><!-- page 1 -->",
        r"\textbf{\emph{Straße}} \(\text{Total}\) $\mathbf{1{,}234.50}$ \hline",
    ],
)
def test_markup_makes_no_tokens(text):
    assert tokens(text) == ["strasse", "total", "1,234.50"]


def test_what_only_looks_like_markup_stays():
    assert tokens("<ada@x.org> $5 and $6, a < b 合計") == ["ada", "x", "org", "5", "and", "6", "a", "b", "合", "計"]


def test_numbers_keep_signs_and_separators():
    found = numbers("-$5.00 5.00 RM5.00 1,000 1000 A-12 3.10- 25/12/2018.")
    assert found == Counter(["-5.00", "5.00", "5.00", "1,000", "1000", "12", "3.10-", "25/12/2018"])


def test_the_mean_is_over_pages_and_recall_over_numbers(tmp_path):
    first = {
        "total": label("9.00", top=0.8),
        "subtotal": label("9.00", top=0.6),
        "vendor": label("Harbour Books"),
        "tax": label("1.00", page=2, printed="1,00"),
        "date": Label(value="2026-01-01"),
    }
    documents = ((first, ["Harbour Books total 9.00", "1.00"]), ({"total": label("4.00")}, Reading(error="cut off")))
    with make_project(tmp_path, *documents) as project:
        request = Request(document_id=2, started="", seconds=1, pages=1, file_hash="", reply=Reply(raw="Total 4.00"))
        project.runs.store_request(1, request, None)
        result, read = measure(project, "page", "text").to_json(), measure(project, "page", "values-read").to_json()
    assert [page["f1"] for page in result["per_page"]] == [0.75, 0, 0]
    assert (result["page_f1"], result["numeric_recall"], result["diagnostic"]) == (0.25, 0.25, True)
    assert result["per_page"][2]["raw"] == "Total 4.00"
    assert (read["tests"], read["errors"]) == (4, 1)


@pytest.mark.parametrize("metric", ["text", "values-read"])
def test_a_run_with_no_text_says_so(tmp_path, metric):
    document = ({"total": label("4.00")}, Reading(fields={"total": Answer(value="4.00")}))
    with make_project(tmp_path, document) as project, pytest.raises(Refusal, match="holds no text"):
        measure(project, "page", metric)
