"""Runs the vision reader on real receipts against a model that you serve, and prints what came back.

python -m tests.benchmarks.real_vision BASE_URL MODEL [--receipts N] [--side PIXELS] [--tokens N]

See docs/benchmarks.md.
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from evaluation.runs.approval import approve
from evaluation.runs.running import run_reader
from evaluation.scoring.loading import score_run
from projects.formats.storing.importing import import_set
from projects.project import Project
from schema.runs import Setup

SROIE = Path(__file__).resolve().parents[3] / "shared" / "data" / "sroie"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base_url")
    parser.add_argument("model")
    parser.add_argument("--receipts", type=int, default=3)
    parser.add_argument("--side", type=int, default=512)
    parser.add_argument("--tokens", type=int, default=150)
    parser.add_argument("--prompts", nargs="+", default=["plain", "precise"])
    given = parser.parse_args()
    if not SROIE.is_dir():
        sys.exit("The receipts in ../shared/data/sroie are not here.")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TRUTHDESK_HOME"] = str(Path(scratch, "home"))
        with receipts(Path(scratch), given.receipts) as project:
            for prompt in given.prompts:
                options = {"base_url": given.base_url, "model": given.model, "prompt": prompt}
                options |= {"longest_side": given.side, "token_limit": given.tokens}
                setup = Setup(reader="vision", timeout=600, options=options)
                approve(setup)
                show(project, run_reader(project, setup, prompt, concurrency=1))


def receipts(scratch, count):
    for image in sorted((SROIE / "img").iterdir())[:count]:
        for file in SROIE.glob(f"*/{image.stem}.*"):
            (folder := scratch / "set" / file.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, folder)
    import_set(scratch / "project", scratch / "set", "sroie", checked_by="the SROIE organisers")
    return Project.open(scratch / "project")


def show(project, run):
    scores = score_run(project, run.name)
    for request in project.runs.requests(run.id):
        reply = request.reply
        print(f"{run.name} {project.documents.get(request.document_id).name}: {request.seconds:.0f} s")
        if reply:
            print(f"  {reply.model}, {reply.finish_reason}, {reply.input_tokens} tokens in, {reply.output_tokens} out")
            print(f"  {reply.raw!r}")
        verdicts = scores.documents[request.document_id].verdicts
        print(f"  {request.error or {name: each.outcome for name, each in verdicts.items()}}", flush=True)


if __name__ == "__main__":
    main()
