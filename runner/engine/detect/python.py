"""Set-up and gates for Python, with uv, Poetry or pip."""

import configparser
import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath

from runner.engine.detect.project import Project, Toolchain, table

_TEST_FILE = re.compile(r"(?:^|/)(?:test[^/]*|[^/]*_test)\.py$")
_REQUIREMENTS = re.compile(
    r"(?:(?:dev|tests?|testing)[-_/])?requirements(?:[-_./](?:base|main|dev|development|tests?|testing))?\.txt"
)
_FOR_TESTING = re.compile(r"dev|develop|development|tests?|testing")


def python(project: Project) -> Toolchain | None:
    if not project.has("pyproject.toml", "setup.py", "setup.cfg") and not _requirement_files(project):
        return None
    tools = table(project.toml("pyproject.toml"), "tool")
    if project.has("poetry.lock") or ("poetry" in tools and not project.has("uv.lock")):
        return _poetry(project)
    return _uv(project) if project.has("uv.lock") or "uv" in tools else _pip(project)


def loose_python(project: Project) -> Toolchain | None:
    """Tests without any manifest."""
    return _pip(project) if _test_files(project) else None


def _uv(project: Project) -> Toolchain:
    manifest = project.toml("pyproject.toml")
    uv, all_groups = table(manifest, "tool", "uv"), table(manifest, "dependency-groups")
    groups, extras = _for_testing(all_groups), _for_testing(_extras(project))
    sync = ["uv", "sync", *_flags("--group", (name for name in groups if name != "dev")), *_flags("--extra", extras)]
    if table(uv, "workspace"):
        sync.append("--all-packages")
    named = uv.get("default-groups")
    defaults = [
        all_groups[name] for name in all_groups if named == "all" or (isinstance(named, list) and name in named)
    ]
    installed = repr([groups, extras, defaults, uv.get("dev-dependencies"), _dependencies(project)])
    tests = _tests(project, installed)
    run = "uv run --with pytest " if "pytest" in tests and not _names(installed, "pytest") else "uv run "
    packaged = _is_package(project) or uv.get("package") is True
    gates = {"tests": f"{'' if packaged else _source_path(project)}{run}python {tests}"}
    return Toolchain("Python with uv", [shlex.join(sync)], gates | _checkers(project, installed, "uv run "))


def _poetry(project: Project) -> Toolchain:
    manifest = project.toml("pyproject.toml")
    poetry = table(manifest, "tool", "poetry")
    groups = _for_testing(table(manifest, "dependency-groups") | table(poetry, "group"))
    extras = _for_testing(_extras(project) | table(poetry, "extras"))
    install = ["poetry", "install", *_flags("--with", groups), *_flags("--extras", extras)]
    # In the checkout, the virtualenv is reset and removed along with it.
    setup = [f"POETRY_VIRTUALENVS_IN_PROJECT=true {shlex.join(install)}"]
    installed = repr([groups, extras, poetry.get("dependencies"), poetry.get("dev-dependencies")])
    tests = _tests(project, installed)
    if "pytest" in tests and not _names(installed, "pytest"):
        setup.append("poetry run pip install pytest")
    gates = {"tests": f"poetry run python {tests}"} | _checkers(project, installed, "poetry run ")
    return Toolchain("Python with Poetry", setup, gates)


def _pip(project: Project) -> Toolchain:
    manifest, files = project.toml("pyproject.toml"), _requirement_files(project)
    groups, extras = _for_testing(table(manifest, "dependency-groups")), _for_testing(_extras(project))
    installed = repr([groups, extras, _dependencies(project)]) + "".join(map(project.text, files))
    wanted = [*_flags("-r", files), *_flags("--group", groups)]
    editable = _is_package(project) or bool(extras or _dependencies(project))
    if editable:
        wanted += ["-e", f".[{','.join(extras)}]" if extras else "."]
    tests = _tests(project, installed)
    if "pytest" in tests and not _names(installed, "pytest"):
        wanted.append("pytest")
    path = "" if editable else _source_path(project)
    if not wanted:
        return Toolchain("Python", [], {"tests": f"{path}python3 {tests}"})
    pip = ".venv/bin/python -m pip install"
    setup = ["python3 -m venv .venv", *([f"{pip} 'pip>=25.1'"] if groups else []), f"{pip} {shlex.join(wanted)}"]
    # Activated, so that tests which start the project's own commands get this checkout's.
    gates = {"tests": f". .venv/bin/activate && {path}python {tests}"} | _checkers(project, installed, ".venv/bin/")
    return Toolchain("Python with pip", setup, gates)


def _tests(project: Project, installed: str) -> str:
    """The interpreter's arguments. With `-m`, the project's folder is importable."""
    settings = "".join(map(project.text, ("pyproject.toml", "setup.cfg", "tox.ini")))
    if "pytest" in installed + settings or any(path.endswith(("conftest.py", "pytest.ini")) for path in project.paths):
        return "-m pytest"
    if project.has("manage.py"):
        return "manage.py test"
    # unittest silently passes over plain functions and nested folders, so it must be sure to find everything.
    files = [PurePosixPath(path) for path in _test_files(project)]
    folders = {str(file.parent) for file in files}
    if len(folders) != 1 or not all(f.name.startswith("test") and _is_unittest(project.text(str(f))) for f in files):
        return "-m pytest"
    folder = folders.pop()
    if folder == "." or ("/" not in folder and project.has(f"{folder}/__init__.py")):
        return "-m unittest"
    return f"-m unittest discover -s {shlex.quote(folder)}"


def _is_unittest(source: str) -> bool:
    return "unittest" in source and "TestCase" in source and not re.search(r"^def test|pytest", source, re.MULTILINE)


def _checkers(project: Project, installed: str, prefix: str) -> dict[str, str]:
    """Only those that the project both installs and configures, since others would likely fail from the start."""
    tools = table(project.toml("pyproject.toml"), "tool")
    gates = {}
    if _names(installed, "ruff") and ("ruff" in tools or project.has("ruff.toml", ".ruff.toml")):
        gates["lint"] = f"{prefix}ruff check --no-fix"
    if _names(installed, "mypy") and table(tools, "mypy").keys() & {"files", "packages", "modules"}:
        gates["types"] = f"{prefix}mypy"
    return gates


def _extras(project: Project) -> dict[str, object]:
    extras = dict(table(project.toml("pyproject.toml"), "project", "optional-dependencies"))
    setup_cfg = configparser.RawConfigParser()
    with suppress(configparser.Error):
        setup_cfg.read_string(project.text("setup.cfg"))
        extras |= setup_cfg.items("options.extras_require")
    in_setup_py = project.text("setup.py").partition("extras_require")[2]
    return extras | dict(re.findall(r"""["'](\w+)["']\s*:\s*(\[[^\]]*\]|\w+)""", in_setup_py))


def _for_testing(groups: dict[str, object]) -> dict[str, object]:
    return {name: group for name, group in groups.items() if _FOR_TESTING.fullmatch(name)}


def _dependencies(project: Project) -> object:
    return table(project.toml("pyproject.toml"), "project").get("dependencies")


def _is_package(project: Project) -> bool:
    return project.has("setup.py") or "build-system" in project.toml("pyproject.toml")


def _source_path(project: Project) -> str:
    in_src = any(path.startswith("src/") and path.endswith(".py") for path in project.paths)
    return "PYTHONPATH=src " if in_src and not project.has("src/__init__.py") else ""


def _requirement_files(project: Project) -> list[str]:
    return sorted(filter(_REQUIREMENTS.fullmatch, project.paths))


def _test_files(project: Project) -> list[str]:
    return list(filter(_TEST_FILE.search, project.paths))


def _names(requirements: str, package: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){package}(?![\w-])", requirements))


def _flags(flag: str, values: Iterable[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]
