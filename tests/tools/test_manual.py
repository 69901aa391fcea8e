"""The manual is true of the case reader: its keys, its defaults and its examples. Its links and paths lead somewhere.

The reader lists the keys of a table when it refuses an unknown one, and writes its defaults to a run's case.toml.
"""

import json
import re
import shutil
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SECTIONS = {"Keys of every case": ("flow", "heat"), "Keys of a flow": ("flow",), "Keys of a solid": ("heat",)}
# Between them they have every table that has defaults, and give no key that has one.
CASES = {
    "flow": """
        grid = { cells = [4, 4, 4], size = [1, 1, 1] }
        fluid = { viscosity = 1, diffusivity = 1 }
        time = { steps = 0 }
        statistics = {}
    """,
    "heat": """
        equation = "heat"
        geometry = { image = "scan.tif" }
        material = { conductivity = 1 }
        phase = [{ values = 0 }]
        time = { steps = 0 }
    """,
}


def documented(equation):
    """The default of each key, as the manual words it. In a row, `a.b`, `.c` stands for a.b and a.c."""
    defaults, schedules = {}, []
    for section in (ROOT / "docs/case-file.md").read_text().split("\n## "):
        if equation not in SECTIONS.get(section.partition("\n")[0], ()):
            continue
        for rows in re.findall(r"^\| Key \| Default \| Meaning \|\n.*\n((?:\|.*\n)+)", section, re.MULTILINE):
            for names, default, meaning in re.findall(r"^\| (.*?) \| (.*?) \| (.*)", rows, re.MULTILINE):
                first, *others = re.findall(r"`(.*?)`", names)
                defaults |= dict.fromkeys([first, *(first.rpartition(".")[0] + other for other in others)], default)
                if "](#schedules)" in meaning:
                    schedules.append(first)
    return {key.replace("SCHEDULE", schedule): default for key, default in defaults.items() for schedule in schedules}


def documented_tables(equation):
    """The keys of each table, by its path. Those whose keys the user names are left out."""
    tables = {}
    for key in documented(equation):
        parts = key.split(".")
        for n, part in enumerate(parts):
            if part not in ("NAME", "FACE"):
                tables.setdefault(tuple(parts[:n]), set()).add(part)
    return tables


def leaves(value, key=""):
    """The values in nested tables, by dotted key. Of several phases, the last stands for all."""
    if isinstance(value, dict):
        return dict(leaf for name, item in value.items() for leaf in leaves(item, f"{key}.{name}".lstrip(".")).items())
    return leaves(value[-1], key) if key == "phase" else {key: value}


def side_by_side(function, items):
    """Most of a command's time is its start-up."""
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(function, items))


@pytest.fixture
def folder(tmp_path):
    shutil.copy(ROOT / "inputs/spheres.tif", tmp_path / "scan.tif")
    for equation, text in CASES.items():
        (tmp_path / f"{equation}.toml").write_text(text)
    return tmp_path


@pytest.mark.parametrize("equation", CASES)
def test_each_table_has_the_keys_that_the_reader_allows(run, folder, equation):
    def allowed(path):
        example = {"FACE": "x_min", "phase": "phase.0"}
        key = ".".join([*(example.get(part, part) for part in path), "unknown"])
        error = run("halocline", "check", f"{equation}.toml", f"--set={key}=1", status=2, cwd=folder).stderr
        listed = re.search(r"unknown is an unknown key.* The keys allowed here are (.*)", error)
        assert listed, f"the manual has a table {'.'.join(path)}, and the reader says: {error}"
        return set(listed[1].split(", "))

    tables = documented_tables(equation)
    if equation != "flow":
        shared = documented_tables("flow")
        tables = {path: keys for path, keys in tables.items() if keys != shared.get(path)}
    assert () in tables
    assert dict(zip(tables, side_by_side(allowed, tables), strict=True)) == tables


def test_each_name_that_the_reader_looks_up_is_in_the_manual():
    """This finds the keys that the test above cannot: those of a new table, or of only some cases."""
    source = "".join(path.read_text() for path in (ROOT / "solver/case").glob("*.cpp"))
    names = set(re.findall(r'(?:\.|->)(?:find|get|require|section)\(\s*"(\w+)"', source))
    assert {"viscosity", "keep", "ambient"} <= names
    assert names - {part for equation in CASES for key in documented(equation) for part in key.split(".")} == set()


def test_the_defaults_in_code_type_are_those_that_a_run_records(run, folder):
    def recorded(equation):
        run("halocline", "run", f"{equation}.toml", "--device=cpu", cwd=folder)
        case = leaves(tomllib.loads((folder / f"{equation}.out/case.toml").read_text()))
        given = leaves(tomllib.loads(CASES[equation]))
        return {
            (key, repr(value))
            for key, value in case.items()
            if key not in given and documented(equation).get(key) != "filled in"
        }

    stated = {
        (leaf, repr(value))
        for key, default in (documented("flow") | documented("heat")).items()
        if re.fullmatch(r"`[^`]*`", default)
        for leaf, value in leaves(tomllib.loads(f"{key} = {default.strip('`')}")).items()
    }
    assert set().union(*side_by_side(recorded, CASES)) == stated


def test_the_examples_are_valid(run, folder):
    """One with no grid or image is a part of a case, and must fit the first example of the page on the case file."""

    def examples(page):
        return re.findall(r"^```toml\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)

    def check(name):
        case, settings = texts[name], []
        if not {"grid", "geometry"} & (document := tomllib.loads(case)).keys():
            case = texts["case-file-0.toml"]
            settings = [f"--set={key}={json.dumps(value)}" for key, value in leaves(document).items()]
        (folder / name).write_text(case)
        return run("halocline", "check", name, *settings, cwd=folder).stdout.splitlines()[-1]

    texts = {f"{page.stem}-{n}.toml": text for page in PAGES for n, text in enumerate(examples(page))}
    assert {"case-file-0.toml", "heat-0.toml"} <= texts.keys()
    assert side_by_side(check, texts) == [f"{name} is valid" for name in texts]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_resolve(page):
    def resolves(link):
        file, _, anchor = link.partition("#")
        target = page.parent / (file or page.name)
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!\w+:)(.*?)\)", prose(page))
    assert [link for link in links if not resolves(link)] == []
    paths = re.findall(r"(?<![\w/.])(?:comm|inputs|jobs|kernels|solver|tests)/[\w/.-]*\w", page.read_text())
    assert [path for path in paths if not (ROOT / path).exists()] == []
