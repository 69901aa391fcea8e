"""What a study measures, and its record in the output folder."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from halocline_tools.errors import InputError
from halocline_tools.scaling.case import Case

RECORD = "study.json"


@dataclass(frozen=True)
class Method:
    """The options that all points must share to be compared."""

    scaling: str
    launcher: str
    steps: int = 100
    repeats: int = 3
    warm_ups: int = 1
    device: str = "auto"
    share_gpu: bool = False
    threads: int = 1
    ranks_per_node: int | None = None
    share_nodes: bool = False


@dataclass(frozen=True)
class Study:
    folder: Path
    case: Case
    method: Method
    sizes: list[int] = field(default_factory=list)
    sbatch_options: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, folder: Path) -> "Study":
        try:
            record = json.loads((folder / RECORD).read_text())
            case, method = Case(**record["case"]), Method(**record["method"])
            return cls(folder, case, method, record["sizes"], record["sbatch_options"])
        except FileNotFoundError:
            raise InputError(f"{folder} holds no study. Give a case file, or the output folder of a study") from None
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{folder / RECORD} is damaged: {error}") from None

    @classmethod
    def open(cls, folder: Path, case: Case, method: Method) -> "Study":
        """The study in the folder if it is this one, or else a new one if that overwrites nothing."""
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is no folder. Choose another --output")
        if (folder / RECORD).exists():
            study = cls.load(folder)
            study.require_same(case, method)
            return study
        for pattern in ("scaling.csv", "scaling.png", "ranks-*"):
            for path in folder.glob(pattern):
                raise InputError(f"{path} is in the way of a new study. Choose another --output")
        return cls(folder, case, method)

    def save(self) -> None:
        record = asdict(self)
        del record["folder"]
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.folder / f"{RECORD}.tmp"
        draft.write_text(json.dumps(record, indent=2) + "\n")
        draft.replace(self.folder / RECORD)

    def require_same(self, case: Case, method: Method) -> None:
        pairs = [(f.name, getattr(self.method, f.name), getattr(method, f.name)) for f in fields(Method)]
        pairs += [
            ("--set", self.case.settings, case.settings),
            ("the input", self.case.files, case.files),
            ("the grid", self.case.cells, case.cells),
        ]
        changes = ["the case file has changed"] if case.text != self.case.text else []
        changes += [f"{name.replace('_', '-')} was {old} and is now {new}" for name, old, new in pairs if old != new]
        if changes:
            raise InputError(
                f"{self.folder} holds another study: {'; '.join(changes)}. "
                f"Choose another --output, or go on with that one by: halocline-scale {self.folder}"
            )

    def point_folder(self, ranks: int) -> Path:
        return self.folder.resolve() / f"ranks-{ranks}"

    def growth(self, ranks: int) -> int:
        return ranks if self.method.scaling == "weak" else 1

    def settings(self, ranks: int) -> list[str]:
        return self.case.benchmark_settings(self.method.steps, self.growth(ranks))
