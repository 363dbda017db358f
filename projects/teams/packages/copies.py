"""What a project knows of the copies of a package that it has merged. No clock tells which copy is the later."""

from typing import Literal

from projects.project import Project
from projects.store.database import setting_keys
from projects.teams.packages.package import Package, SharedSchema
from schema.fields import Schema
from schema.model import Model

Age = Literal["later", "older", "diverged"]


class Met(Model):
    """Of all the copies of one package together."""

    revision: int = 0
    events: frozenset[str] = frozenset()
    """The uids of the history rows made in them, even those of a field that was removed again."""

    @classmethod
    def of(cls, project: Project, package: Package) -> "Met":
        return cls.model_validate_json(project.database.setting(setting_keys.merged_package(package.id)) or "{}")

    def age_of(self, package: Package) -> Age:
        if package.revision < self.revision:
            return "older" if self.events.issuperset(package.own_events) else "diverged"
        return "later" if self.events <= package.own_events.keys() else "diverged"


def record(project: Project, package: Package) -> None:
    """Once all of the package is merged."""
    met = Met.of(project, package)
    both = Met(revision=max(met.revision, package.revision), events=met.events.union(package.own_events))
    if both != met:
        project.database.set_setting(setting_keys.merged_package(package.id), both.to_json())


def oldest_first(packages: list[Package]) -> list[Package]:
    """Copies of one package. Different packages keep their order."""
    ids = [package.id for package in packages]
    return sorted(packages, key=lambda each: (ids.index(each.id), each.revision))


def shared_schema(project: Project, package: Package) -> SharedSchema:
    """The last of the package's schemas that the project has met, in this copy or in the past of another."""
    passed: tuple[str, SharedSchema] | None = None
    shared, keys = package.origin.shared, list(package.schemas)
    for key in keys:
        if stored := project.database.setting(setting_keys.merged_schema(key)):
            shared = SharedSchema.model_validate_json(stored)
            break
        if not passed and (later := project.database.setting(setting_keys.passed_schema(key))):
            passed = key, SharedSchema.model_validate_json(project.database.setting(setting_keys.merged_schema(later)))
    return _between(package, package.schemas[passed[0]], shared, passed[1]) if passed else shared


def _between(package: Package, body: Schema, earlier: SharedSchema, later: SharedSchema) -> SharedSchema:
    """A schema has no ids, so a field of that time is known by a name that it had before or after."""
    names: dict[int, str] = {}
    for known in (package.names, later.names, earlier.names):
        for their_id, name in known.items():
            if name in body.names and name not in names.values():
                names.setdefault(their_id, name)
    links = {their_id: own_id for their_id, own_id in later.links.items() if their_id in names}
    return SharedSchema(body=body, names=names, links=earlier.links | links)


def remember_schema(project: Project, package: Package, shared: SharedSchema) -> None:
    """So that the next merge of any copy of this package starts from the right one."""
    newest, *earlier = package.schemas
    project.database.set_setting(setting_keys.merged_schema(newest), shared.to_json())
    for key in earlier[:-1]:  # the origin has the first
        if not project.database.setting(setting_keys.passed_schema(key)):
            project.database.set_setting(setting_keys.passed_schema(key), newest)
