import json

from projects.ocr.models.scripts import scripts
from tests.labeler.cli.test_commands import truthdesk


def listed():
    return {row["script"]: row for row in json.loads(truthdesk("scripts", "--json").stdout)["scripts"]}


def test_it_lists_what_reads_each_script_and_what_to_install(only_packs):
    only_packs("heb")
    lines = {line.split()[0]: line for line in truthdesk("scripts").stdout.splitlines()}
    assert "bundled" in lines["Japanese"]
    assert "Tesseract heb" in lines["Hebrew"]
    assert "truthdesk scripts download thai" in lines["Thai"] and "tesseract-ocr-tha" in lines["Thai"]
    assert listed()["Hebrew"]["packs"] == ["heb"]


def test_it_downloads_into_the_chosen_folder(model_server, only_packs, tmp_path):
    assert truthdesk("scripts", "folder", tmp_path).stdout.strip() == str(tmp_path.resolve())
    truthdesk("scripts", "download", "THAI", "greek", "--from", f"{model_server.address}/mirror/")
    thai = scripts()["Thai"].model
    assert model_server.asked[0] == f"/mirror/{thai}.onnx"
    assert listed()["Thai"]["read_by"] == f"RapidOCR {thai}"
    (tmp_path / f"{thai}.onnx").write_text("something else")
    assert "not the published file" in truthdesk("scripts").stdout
    truthdesk("scripts", "folder", "--default")
    assert listed()["Greek"]["read_by"] is None


def test_it_refuses_before_it_asks_for_anything(model_server, tmp_path):
    assert "Choose from" in truthdesk("scripts", "download", "thai", "klingon", status=1).stderr
    assert "no model for Hebrew" in truthdesk("scripts", "download", "hebrew", status=1).stderr
    assert "not a folder" in truthdesk("scripts", "folder", tmp_path / "none", status=1).stderr
    assert not model_server.asked
