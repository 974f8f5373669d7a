"""Finds the toolchains of a repository, and joins their set-up and gates."""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field

from runner.engine.detect.node import node
from runner.engine.detect.project import Project, Toolchain
from runner.engine.detect.python import loose_python, python
from runner.policy.rules import is_manifest

_NOT_A_PART = re.compile(r"(?:^|/)(?:\..*|tests?|testdata|fixtures|examples?|docs?|vendor|third_party|node_modules)/")
_KINDS = {"tests": "test", "lint": "lint", "types": "types", "build": "other"}


def _go(project: Project) -> Toolchain | None:
    # Only with -v does Go say which tests ran.
    return Toolchain("Go", ["go mod download"], {"tests": "go test ./... -v"}) if project.has("go.mod") else None


def _rust(project: Project) -> Toolchain | None:
    if not project.has("Cargo.toml"):
        return None
    scope = " --workspace" if "workspace" in project.toml("Cargo.toml") else ""
    return Toolchain("Rust", ["cargo fetch"], {"tests": f"cargo test{scope}"})


def _java(project: Project) -> Toolchain | None:
    if project.has("pom.xml"):
        return Toolchain("Java with Maven", [], {"tests": f"{'./mvnw' if project.has('mvnw') else 'mvn'} -B test"})
    if project.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"):
        gradle = "./gradlew" if project.has("gradlew") else "gradle"
        return Toolchain("Java with Gradle", [], {"tests": f"{gradle} --no-daemon test"})
    return None


def _ruby(project: Project) -> Toolchain | None:
    rspec = any(path.endswith("_spec.rb") for path in project.paths)
    if not project.has("Gemfile") or not (rspec or project.has("Rakefile")):
        return None
    setup = ["bundle config set --local path vendor/bundle", "bundle install"]
    return Toolchain("Ruby", setup, {"tests": f"bundle exec {'rspec' if rspec else 'rake test'}"})


def _make(project: Project) -> Toolchain | None:
    text = next(filter(None, map(project.text, ("GNUmakefile", "makefile", "Makefile"))), "")
    targets = " ".join(re.findall(r"^(\w[\w .-]*):(?!:?=)", text, re.MULTILINE)).split()
    if not (tests := next((name for name in ("test", "tests", "check") if name in targets), None)):
        return None
    return Toolchain("Make", [], {"tests": f"make {tests}"} | ({"lint": "make lint"} if "lint" in targets else {}))


_LANGUAGES: list[Callable[[Project], Toolchain | None]] = [python, node, _go, _rust, _java, _ruby]


@dataclass
class Checks:
    found: list[str] = field(default_factory=list)
    setup: list[str] = field(default_factory=list)
    gates: dict[str, dict[str, object]] = field(default_factory=dict)  # as in aivp.toml


def detect_checks(project: Project) -> Checks:
    found = [("", toolchain) for toolchain in _toolchains(project)]
    if not found:
        found = [(name, toolchain) for name in _parts(project) for toolchain in _toolchains(project.below(name))]
    if not found and (loose := loose_python(project)):
        found = [("", loose)]
    checks = Checks()
    for folder, toolchain in found:
        enter = f"cd {shlex.quote(folder)} && " if folder else ""
        label = f"{folder}-{toolchain.name.split()[0]}".lower()
        prefix = "" if len(found) == 1 else re.sub(r"\W+", "-", label).strip("-") + "-"
        checks.found.append(f"{toolchain.name} in {folder}/" if folder else toolchain.name)
        checks.setup += [enter + command for command in toolchain.setup]
        for name, command in toolchain.gates.items():
            gate: dict[str, object] = {"run": enter + command, "kind": _KINDS[name]}
            if name != "build" and "build" in toolchain.gates:
                gate["after"] = [prefix + "build"]
            checks.gates[prefix + name] = gate
    return checks


def _toolchains(project: Project) -> list[Toolchain]:
    """Those that can run tests. A manifest that only configures tools, beside the real one, adds nothing."""
    found = {detect: toolchain for detect in _LANGUAGES if (toolchain := detect(project))}
    tested = {detect: toolchain for detect, toolchain in found.items() if "tests" in toolchain.gates}
    make = _make(project)
    if python in tested and not loose_python(project) and (make or len(tested) > 1):
        del tested[python]
    if tested:
        return list(tested.values())
    if make:  # its recipes may need what the languages install
        return [Toolchain(make.name, [step for toolchain in found.values() for step in toolchain.setup], make.gates)]
    return [] if _parts(project) else list(found.values())


def _parts(project: Project) -> list[str]:
    """The outermost folders with a manifest of their own, such as `backend` and `apps/web`."""
    manifests = [path for path in project.paths if path.count("/") in (1, 2) and is_manifest(path)]
    folders = {path.rpartition("/")[0] for path in manifests if not _NOT_A_PART.search(path)}
    return sorted(folder for folder in folders if folder.rpartition("/")[0] not in folders)
