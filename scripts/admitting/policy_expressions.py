"""The expressions of a policy: over object, oldObject, request, namespaceObject, params, variables."""

import re

from oracle.api import Json

from .dice import Dice
from .expressions import Writer
from .subjects import METADATA_PATHS, Subject

SURROUNDINGS = {
    "string": [
        *(f"request.{name}" for name in ("operation", "name", "namespace", "kind.kind")),
        *(f"request.{name}" for name in ("kind.version", "requestKind.version", "resource.group")),
        *("request.resource.resource", "namespaceObject.metadata.name"),
        "namespaceObject.metadata.labels['kubernetes.io/metadata.name']",
    ],
    "map_string": ["namespaceObject.metadata.labels"],
    "bool": ["(oldObject == null)", "(namespaceObject == null)", "(request.operation == 'UPDATE')"],
}
UNDECIDABLE = [
    "request.userInfo.username == 'admin'",
    "authorizer.group('').resource('pods').check('get').allowed()",
]
LAST_FIELD = re.compile(r"\.\w+$")


class Inputs:
    def __init__(self, dice: Dice, minor: int, subject: Subject, params: Subject | None) -> None:
        self.dice, self.minor, self.subject, self.params = dice, minor, subject, params
        self.variables: dict[str, str] = {}
        """The type of each."""

    def allows(self, template: str) -> bool:
        # A literal list or map may not mix known types with those known only at run time.
        return "self." not in template and not template.startswith(("[", "{"))

    def field(self, cel_type: str) -> str:
        raise NotImplementedError

    def paths(self, cel_type: str) -> list[str]:
        own = self.subject.paths.get(cel_type, []) * 3 + METADATA_PATHS.get(cel_type, [])
        root = "oldObject" if self.dice.chance(0.1) else "object"
        paths = [f"{root}.{path}" for path in own]
        if self.params:
            paths += [f"params.{path}" for path in self.params.paths.get(cel_type, [])] * 3
        paths += [f"variables.{name}" for name, of in self.variables.items() if of == cel_type] * 6
        return paths + (SURROUNDINGS.get(cel_type, []) if self.dice.chance(0.4) else [])

    def selection(self, cel_type: str) -> str:
        paths = [path for path in self.paths(cel_type) if LAST_FIELD.search(path)]
        return self.dice.choice(paths or ["object.spec.missing"])

    def read(self, cel_type: str) -> str | None:
        dice = self.dice
        if cel_type.startswith("opt_"):
            path = self.selection(cel_type.removeprefix("opt_"))
            dot = dice.choice([found.end() for found in re.finditer(r"\.", path)])
            return f"{path[:dot]}?{path[dot:]}"
        if cel_type == "bool" and dice.chance(0.5):
            return f"has({self.selection(dice.choice(['string', 'int', 'bool', 'map_string']))})"
        if cel_type in ("int", "string", "double") and dice.chance(0.03):
            return f"dyn({self.selection(dice.choice(['string', 'int']))})"
        return dice.choice(paths) if (paths := self.paths(cel_type)) else None

    def writer(self) -> Writer:
        return Writer(self.dice, self.minor, self)

    def condition(self) -> str:
        if self.dice.chance(0.01):
            return self.dice.choice(UNDECIDABLE)
        # The server takes no expression whose type is known only at run time.
        return f"{self.writer().condition()} == true"

    def variable(self) -> Json:
        name = f"v{len(self.variables)}"
        cel_type = self.dice.choice(["int", "string", "bool", "list_string", "map_string"])
        expression = self.writer().expression(cel_type, self.dice.randint(0, 1), {})
        self.variables[name] = cel_type
        return {"name": name, "expression": expression}

    def validation(self, number: int) -> Json:
        dice = self.dice
        validation = dice.sparse(0.8, message=[f"<<validation {number} fails>>"])
        validation |= dice.sparse(0.1, reason=["Forbidden", "Invalid", "RequestEntityTooLarge"])
        if dice.chance(0.45):
            validation["messageExpression"] = self.writer().message()
        return validation | {"expression": "false" if dice.chance(0.3) else self.condition()}
