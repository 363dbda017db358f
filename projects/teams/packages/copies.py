"""What a project knows of the copies of a package that it has merged. No clock tells which copy is the later."""

from typing import Literal

from projects.project import Project
from projects.store.database import setting_keys
from projects.teams.packages.package import Package, SharedSchema
from schema.fields import Schema
from schema.model import Model

Age = Literal["later", "older", "diverged"]


class MergedCopies(Model):
    """What has been merged from all the copies of one package together."""

    revision: int = 0
    events: frozenset[str] = frozenset()
    """The uids of the history rows made in them, even those of a field that was removed again."""

    @classmethod
    def of(cls, project: Project, package: Package) -> "MergedCopies":
        return cls.model_validate_json(project.database.setting(setting_keys.merged_package(package.id)) or "{}")

    def age_of(self, package: Package) -> Age:
        """Tells whether this copy follows on from those, is an earlier state of them, or has gone its own way."""
        if package.revision < self.revision:
            return "older" if self.events.issuperset(package.own_events) else "diverged"
        return "later" if self.events <= package.own_events.keys() else "diverged"


def record_merged(project: Project, package: Package) -> None:
    """Notes that all of this copy has been merged."""
    earlier = MergedCopies.of(project, package)
    both = MergedCopies(
        revision=max(earlier.revision, package.revision), events=earlier.events.union(package.own_events)
    )
    if both != earlier:
        project.database.set_setting(setting_keys.merged_package(package.id), both.to_json())


def oldest_first(packages: list[Package]) -> list[Package]:
    """Sorts the copies of each package by age. Different packages keep their order."""
    ids = [package.id for package in packages]
    return sorted(packages, key=lambda each: (ids.index(each.id), each.revision))


def shared_schema(project: Project, package: Package) -> SharedSchema:
    """Returns the last of the package's schemas that the project has met, in this copy or in the past of another."""
    setting = project.database.setting
    shared = package.origin.shared
    passed: tuple[Schema, SharedSchema] | None = None  # a schema that another copy went past, and where that ended
    for schema_key, schema in package.schemas.items():
        if stored := setting(setting_keys.merged_schema(schema_key)):
            shared = SharedSchema.model_validate_json(stored)
            break
        later_key = setting(setting_keys.passed_schema(schema_key))
        if later_key and not passed:
            passed = schema, SharedSchema.model_validate_json(setting(setting_keys.merged_schema(later_key)))
    if passed is None:
        return shared
    schema, later = passed
    return _between(package, schema, shared, later)


def _between(package: Package, body: Schema, earlier: SharedSchema, later: SharedSchema) -> SharedSchema:
    """Links a schema that lay between two merged ones to the project's fields.

    A schema has no ids, so a field of that time is known by a name that it had before or after.
    """
    names: dict[int, str] = {}
    for known in (package.names, later.names, earlier.names):
        for their_id, name in known.items():
            if name in body.names and name not in names.values():
                names.setdefault(their_id, name)
    links = {their_id: own_id for their_id, own_id in later.links.items() if their_id in names}
    return SharedSchema(body=body, names=names, links=earlier.links | links)


def remember_schema(project: Project, package: Package, shared: SharedSchema) -> None:
    """Stores the package's schema as shared, so that the next merge of any of its copies starts from the right one."""
    newest, *earlier = package.schemas
    project.database.set_setting(setting_keys.merged_schema(newest), shared.to_json())
    for key in earlier[:-1]:  # the origin has the first
        if not project.database.setting(setting_keys.passed_schema(key)):
            project.database.set_setting(setting_keys.passed_schema(key), newest)
