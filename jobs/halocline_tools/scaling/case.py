"""A case as it was when its study began, and the settings that make a benchmark of it."""

import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from halocline_tools.scaling import solver

FILE_KEYS = ("geometry.image", "initial.from")


@dataclass(frozen=True)
class Case:
    name: str
    text: str
    settings: list[str]  # the user's
    files: dict[str, str]  # absolute, since each point runs a copy of the case in its own folder
    cells: list[int]
    is_steady: bool

    @classmethod
    def read(cls, path: Path, settings: list[str]) -> "Case":
        # The solver evaluates the formulas and reads the image, so its description has the counts.
        description = solver.check(path, settings)
        grid = re.findall(r"^Grid +(.+) cells", description, re.MULTILINE)[0]
        text = path.read_text(encoding="utf-8-sig")
        files = {}
        for key in FILE_KEYS:
            overriding = value_in(key, overrides(settings))
            if file := value_in(key, [tomllib.loads(text), *overrides(settings)]):
                files[key] = str((Path(file) if overriding else path.parent / file).resolve())
        return cls(
            name=path.stem,
            text=text,
            settings=settings,
            files=files,
            cells=[int(count) for count in grid.split(" x ")],
            is_steady=re.search(r"^Method +steady", description, re.MULTILINE) is not None,
        )

    def value(self, key: str) -> Any:
        return value_in(key, [tomllib.loads(self.text), *overrides(self.settings)])

    def grown_cells(self, growth: int) -> list[int]:
        return [*self.cells[:-1], self.cells[-1] * growth]

    def benchmark_settings(self, steps: int, growth: int) -> list[str]:
        """For a run of that many steps, on a last axis that is `growth` times as long."""
        # The user's settings may turn these on again. A snapshot of the last step alone would not be timed.
        settings = ["output.checkpoint=false"]
        if not self.value("output.fields"):
            settings.append("output.fields=false")
        settings += self.settings
        settings += [f"{key}={json.dumps(file, ensure_ascii=False)}" for key, file in self.files.items()]
        if not self.is_steady:
            steps = value_in("time.steps", overrides(self.settings)) or steps
            # A key cannot be removed, so the end is put out of reach.
            settings += [f"time.steps={steps}", "time.end=1e30", "time.steady=0"]
        if growth > 1:
            # The box grows too. Flatter cells would change the stable step, and the work of multigrid.
            *across, length = self.value("grid.size")
            size = [*across, f"({length})*{growth}"]
            settings += [f"grid.cells={self.grown_cells(growth)}", f"grid.size={json.dumps(size)}"]
        return settings


def overrides(settings: list[str]) -> list[dict[str, Any]]:
    """Each --set as a document of its own. As for the solver, a value that is no TOML is a string."""
    documents = []
    for setting in settings:
        key, _, value = setting.partition("=")
        try:
            documents.append(tomllib.loads(setting))
        except tomllib.TOMLDecodeError:
            if not key.startswith("phase["):  # no TOML key, and nothing that a study looks up
                documents.append(tomllib.loads(f"{key}={json.dumps(value, ensure_ascii=False)}"))
    return documents


def value_in(key: str, documents: list[dict[str, Any]]) -> Any:
    """The value of TABLE.NAME in the last document that has it, or None."""
    table, name = key.split(".")
    return next((document[table][name] for document in reversed(documents) if name in document.get(table, {})), None)
