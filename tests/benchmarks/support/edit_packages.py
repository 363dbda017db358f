"""Edits one invoice in EVERY of some projects or work packages, with whichever checkout is on the path.

python edit_packages.py EVERY PACKAGE...
"""

import sys

from projects.project import Project

WHO = "annotator"


def mended(label):
    return label.but(value=f"{label.value} Ltd", checks=()).checked_by(WHO)


def edit(package, document_id):
    """Mends one field and one cell."""
    truth = package.labels.get(document_id)
    items = truth.tables["items"]
    first, *others = items.rows
    first = first.but(cells=first.cells | {"description": mended(first.cells["description"])})
    changes = {"customer": mended(truth.fields["customer"]), "items": items.but(rows=(first, *others))}
    package.labels.save(document_id, changes, WHO)


if __name__ == "__main__":
    every, *folders = sys.argv[1:]
    for folder in folders:
        with Project.open(folder) as package:
            for document in list(package.documents):
                if document.id % int(every) == 0:
                    edit(package, document.id)
