"""Set-up and gates for Node, with npm, pnpm, Yarn or Bun."""

import re

from runner.engine.detect.project import Project, Toolchain, table

# The lock files, and the install command with and without one.
_MANAGERS = {
    "pnpm": (("pnpm-lock.yaml",), "pnpm install --frozen-lockfile", "pnpm install"),
    "yarn": (("yarn.lock",), "yarn install --frozen-lockfile", "yarn install"),
    "bun": (("bun.lock", "bun.lockb"), "bun install --frozen-lockfile", "bun install"),
    "npm": (("package-lock.json", "npm-shrinkwrap.json"), "npm ci", "npm install --no-package-lock"),
}
_SCRIPTS = {
    "tests": ("test", "test:unit", "tests"),
    "lint": ("lint",),
    "types": ("typecheck", "type-check", "check-types", "types"),
}
_NO_CHECK = re.compile(r"no test specified|--fix\b|--write\b|--watch(?:All)?(?:\s|$)")
_TEST_FILE = re.compile(r"[._-]test\.[cm]?[jt]s$|(?:^|/)test(?:/.*|-[^/]*)?\.[cm]?js$")


def node(project: Project) -> Toolchain | None:
    if not project.has("package.json"):
        return None
    manifest = project.json("package.json")
    declared, _, version = str(manifest.get("packageManager", "")).partition("@")
    locked = [name for name, (locks, _, _) in _MANAGERS.items() if project.committed.intersection(locks)]
    manager = declared if declared in _MANAGERS else next(iter(locked), "npm")
    _, exactly, freely = _MANAGERS[manager]
    install = exactly if manager in locked else freely
    if manager == "yarn" and (project.has(".yarnrc.yml") or version[:2] not in ("", "1.")):
        install = install.replace("--frozen-lockfile", "--immutable")

    return Toolchain(f"Node with {manager}", [install], _gates(project, manager))


def _gates(project: Project, manager: str) -> dict[str, str]:
    manifest = project.json("package.json")
    scripts = {name: str(text) for name, text in table(manifest, "scripts").items() if not _NO_CHECK.search(str(text))}
    gates = {}
    for gate, names in _SCRIPTS.items():
        if script := next((name for name in names if name in scripts), None):
            gates[gate] = f"{manager} test" if script == "test" and manager != "bun" else f"{manager} run {script}"
    if "tests" not in gates:
        if runner := _test_runner(project):
            gates["tests"] = runner
    elif "react-scripts test" in scripts.get("test", ""):
        gates["tests"] = f"CI=true {gates['tests']}"  # or it waits for edits
    # Tests that load the built package would otherwise see what set-up built, before the change.
    if (
        "build" in scripts
        and _is_built(project)
        and "build" not in scripts.get("pretest", "") + scripts.get("test", "")
    ):
        gates = {"build": f"{manager} run build"} | gates
    return gates


def _test_runner(project: Project) -> str | None:
    packages = table(project.json("package.json"), "devDependencies")
    for package, command in {"vitest": "vitest run", "jest": "jest", "mocha": "mocha"}.items():
        if package in packages:
            return f"node_modules/.bin/{command}"
    tests = filter(_TEST_FILE.search, project.paths)
    return "node --test" if any("node:test" in project.text(path) for path in tests) else None


def _is_built(project: Project) -> bool:
    manifest = project.json("package.json")
    entries = repr([manifest.get(key) for key in ("main", "exports", "bin")])
    folders = {path.partition("/")[0] for path in project.paths}
    return any(folder not in folders for folder in re.findall(r"'(?:\./)?([\w-]+)/", entries))
