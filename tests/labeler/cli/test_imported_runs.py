from click.testing import CliRunner

from labeler.cli import main
from tests.projects.formats.answers.sample import expense, project_of, saved, textract


def test_a_mapping_is_printed_and_edited_and_the_answers_come_out_as_csv(tmp_path, monkeypatch):
    def truthdesk(line):
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    monkeypatch.chdir(tmp_path)
    project_of(tmp_path / "p", "sroie").close()
    saved(tmp_path / "aws", {"a.json": textract(expense("TOTAL", "9.00"), expense("SHOP", "Larkfield"))})
    mapping = truthdesk("mapping p aws --format textract")
    saved(tmp_path, {"m.toml": mapping.replace('SHOP = ""', 'SHOP = "company"')})
    truthdesk("import-run p aws --name aws --format textract --mapping m.toml")
    table = truthdesk("answers p aws --format csv")
    assert table == "document,error,company,date,address,total\na,,Larkfield,,,9.00\n"
    saved(tmp_path, {"out.csv": table})
    truthdesk("import-run p out.csv --name again")
    assert truthdesk("answers p again --format csv") == table
