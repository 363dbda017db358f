"""Two kinds of import contract that `pyproject.toml` uses and import-linter lacks."""

import linecache
from collections import Counter, deque
from pathlib import Path

from importlinter import Contract, ContractCheck, fields, output

ROOT = Path(__file__).parents[1]


def file_of(module):
    path = ROOT.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


class ListsFaults(Contract):
    def check(self, graph, verbose):
        own = {module for module in graph.modules if file_of(module).is_file()}
        faults = sorted(self.faults(graph, own))
        return ContractCheck(kept=not faults, metadata={"faults": faults})

    def render_broken_contract(self, check):
        for fault in check.metadata["faults"]:
            output.print_error(fault)


class PlainFolders(ListsFaults):
    """No two folders import each other, a package's top included, and none is crowded."""

    most_files = fields.IntegerField()

    def faults(self, graph, own):
        folders = {module: file_of(module).parent.relative_to(ROOT) for module in own}
        for folder, files in Counter(folders.values()).items():
            if files > self.most_files:
                yield f"{folder} has {files} files"
        examples = {}
        for importer in own:
            for imported in graph.find_modules_directly_imported_by(importer) & own:
                examples[folders[importer], folders[imported]] = f"{importer} -> {imported}"
        for (one, other), example in examples.items():
            if one < other and (other, one) in examples:
                yield f"{one} and {other} import each other: {example}, {examples[other, one]}"


class NotLoaded(ListsFaults):
    """The source package loads none of the libraries. Other packages' functions may import them, for workers."""

    source = fields.StringField()
    libraries = fields.SetField(subfield=fields.StringField())

    def faults(self, graph, own):
        chains = {module: module for module in sorted(graph.find_descendants(self.source))}
        waiting = deque(chains)
        while waiting:
            importer = waiting.popleft()
            for imported in graph.find_modules_directly_imported_by(importer) - chains.keys():
                if not self.loads(graph, importer, imported):
                    continue
                chain = f"{chains[importer]} -> {imported}"
                if imported in self.libraries:
                    yield chain
                elif imported in own:
                    chains[imported] = chain
                    waiting.append(imported)

    def loads(self, graph, importer, imported):
        details = graph.get_import_details(importer=importer, imported=imported)
        lines = [linecache.getline(str(file_of(importer)), each["line_number"]) for each in details]
        return importer.startswith(self.source) or any(not line.startswith(" ") for line in lines)
