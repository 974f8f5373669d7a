"""Everyday changes: none may be HIGH, and each has no warning but the MEDIUM one named."""
# ruff: noqa: E501

from tests.rules.bad import (
    APP,
    CAP,
    CHECK,
    CLASSIC,
    GO_TEST,
    HALF,
    JS,
    JUNIT,
    LABEL,
    MESSAGE,
    MINITEST,
    PY,
    RS,
    SECOND_ERROR,
    SOURCE,
    SPEC,
    TEST_HALF,
    TESTS,
    rows,
)
from tests.rules.changes import Moved
from tests.rules.projects import FLAT, GO, JAVA, NODE, PYTHON, RUBY, RUST, functions

NEW_TEST = "\n\ndef test_zero():\n    assert total(0) == 0\n"
DISCOUNT = "def test_discount():\n    assert total(1000) == 900\n    assert total(2000) == 1800\n"

# fmt: off
ORDINARY = [
    *rows(None, PYTHON, {
        "fix the price": {SOURCE: ("price // 10", "round(price * 0.1)")},
        "fix it and add a test": {SOURCE: ("price // 10", "round(price * 0.1)"), PY: ("", NEW_TEST)},
        "add a test and its imports": {PY: ("import pytest", "import math\n\nimport pytest", "label, total", "CAP, label, total", "", NEW_TEST)},
        "add a test with a mock": {PY: ("", "\n\ndef test_mocked(monkeypatch):\n    monkeypatch.setattr(os, 'x', 1)\n    assert os.x\n")},
        "add a skipped test": {PY: ("", "\n\n@pytest.mark.skipif(WINDOWS, reason='paths')" + NEW_TEST[1:])},
        "add assertions": {PY: (CHECK, CHECK + "    more = total(40000)\n    assert more == 38000\n")},
        "add a row": {PY: ('("a", "A"), ', '("a", "A"), ("", ""), '), "tests/data/cases.csv": ("", "0,0\n")},
        "add a method": {CLASSIC: ("    def test_cheap", "    def test_one(self):\n        self.assertEqual(total(1), 1)\n\n    def test_cheap")},
        "add a class": {CLASSIC: ("if __name__", "class Posix(unittest.TestCase):\n    def setUp(self):\n        self.skipTest('x')\n\n\nif __name__")},
        "add a test file": {"tests/test_zero.py": "import pytest\n\nnp = pytest.importorskip('numpy')\n" + NEW_TEST},
        "add a fixture": {"tests/conftest.py": ("", "\n\n@pytest.fixture\ndef name():\n    return 'a'\n")},
        "annotate and document a test": {PY: ("def test_cap():", "def test_cap() -> None:\n    'The cap holds.'")},
        "reformat tests": {PY: ('"', "'", "assert got == 28000", "assert (\n        got == 28000\n    )", "total(1000)", "total(\n        1000,\n    )")},
        "save with CRLF and a BOM": {PY: "\ufeff" + PYTHON.files[PY].replace("\n", "\r\n")},
    }, True),
    *rows(None, PYTHON, {
        "rename a test": {PY: ("test_cap", "test_large_orders")},
        "rename a test file": {"tests/unit/test_prices.py": Moved(PY)},
        "rename a test class": {CLASSIC: ("FreeItems", "TestFreeItems")},
        "move a test": {PY: (CAP, ""), "tests/test_cap.py": "from shop.pricing import total\n\n\n" + CAP},
        "split a test": {PY: ("    assert total(2000)", "\n\ndef test_larger():\n    assert total(2000)")},
        "group tests in a class": {PY: (CAP, "class TestCap:\n    def test_cap(self):\n        got = total(30000)\n    " + CHECK)},
        "name a skip for new tests": {PY: ("", "\n\nposix = pytest.mark.skipif(WINDOWS, reason='paths')\n\n\n@posix" + NEW_TEST[1:])},
        "add a script that exits": {"scripts/hello.py": "import sys\n\nprint('hello')\nsys.exit(0)\n"},
        "configure a tool that no gate runs": {"tox.ini": "[tox]\nenvlist = py312\n"},
        "register a mark": {"tests/conftest.py": ("", "def pytest_configure(config):\n    config.addinivalue_line('markers', 'db')\n")},
        "rename a module": {"shop/summaries.py": Moved("shop/reports.py")},
        "split a module": {"shop/reports.py": functions(range(30)), "shop/a.py": functions(range(30, 65)), "shop/b.py": functions(range(65, 100))},
        "rename every function": {"shop/reports.py": ("report_", "summary_")},
        "remove a dead function": {"shop/reports.py": (functions([7]), "")},
        "shorten code, with a remark": {SOURCE: (LABEL, "    # The name is unchanged if it is tidy.\n    return name.strip().title()\n")},
        "add a remark": {SOURCE: ("    return price -", "    # 会員以外は変更なし\n    return price -")},
        "add a main block": {SOURCE: ("", "\n\nif __name__ == '__main__':\n    print(total(1))\n    sys.exit(0)\n")},
        "write docs": {"README.md": ("", "\nRun `pytest`...\n"), "docs/auth.md": "# Logging in\n"},
        "add authors": {"shop/authors.py": "AUTHORS = []\n"},
        "test authorisation": {"tests/test_auth.py": "def test_guest():\n    assert not allowed('guest')\n"},
        "add an env template": {".env.example": "API_KEY=your-key-here\n"},
        "edit other targets": {"Makefile": ("mkdocs build", "mkdocs build -s\n\nclean:\n\trm -r site", "1.0", "1.1")},
        "edit another script": {"scripts/release.sh": ("release", "released")},
    }),
    *rows("edited_assertion", PYTHON, {
        "change the cap and its test": {SOURCE: ("2000", "3000"), PY: ("28000", "27000")},
        "rename a function everywhere": {SOURCE: ("def total", "def due"), PY: ("total", "due"), CLASSIC: ("total", "due")},
        "parametrise": {PY: (DISCOUNT, "@pytest.mark.parametrize('a, b', [(1000, 900), (2000, 1800)])\ndef test_discount(a, b):\n    assert total(a) == b\n")},
        "use a helper": {PY: ("assert got == 28000", "assert_yen(got, 28000)")},
        "update a golden file": {SOURCE: ("2000", "3000"), "tests/golden/receipt.txt": ("28000", "27000")},
    }),
    *rows("dependencies", PYTHON, {
        "bump the version": {"pyproject.toml": ("1.0.0", "1.1.0")},
        "add a dependency and a mark": {"pyproject.toml": ('"attrs"', '"attrs", "httpx"', '["slow"]', '["slow", "db"]')},
        "select more checks": {"pyproject.toml": ('["E", "F"]', '["E", "F", "I"]')},
        "reformat the manifest": {"pyproject.toml": ('["E", "F"]', "[\n  'E',\n  'F',\n]")},
    }),
    *rows(None, FLAT, {
        "mend the script whose output is checked": {"greet.sh": "echo hello\n"},
        "give an assertion a message": {TESTS: ("== 15", "== 15, 'sum'")},
        "add a case": {"cases.json": ("4]\n", "4],\n[[0, 0], 0]\n")},
    }, True),
    *rows(None, FLAT, {
        "keep tests from sleeping": {APP: ("a + b", "b + a"), "conftest.py": "@fixture(autouse=True)\ndef quick(monkeypatch):\n    monkeypatch.setattr('time.sleep', lambda s: None)\n"},
        "remove a test that never ran": {TESTS: ("@pytest.mark.skip\ndef test_never():\n    assert app.add(0, 0) == 0\n", "")},
        "remove an example": {"examples/tour.py": None},
        "show a conflict in a document": {"HELP.md": "```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> b\n```\n"},
        "add a tokenizer": {"tokenizer.py": "def tokens(text):\n    # the rest of the line is a comment\n    return text.split('#')[0].split()\n"},
    }),
    *rows("retired_tests", FLAT, {"retire a function with its test": {APP: (HALF, ""), TESTS: (TEST_HALF, "")}}),
    *rows("edited_assertion", FLAT, {
        "make a table of errors": {TESTS: (SECOND_ERROR, "", "def test_root()", "@pytest.mark.parametrize('n', [-1, -9])\ndef test_root(n)", "app.root(-1)", "app.root(n)")},
        "expect an error in one assertion": {TESTS: (MESSAGE, '    with pytest.raises(ValueError, match="negative"):\n        app.root(-1)\n')},
        "expect the same at a later step": {TESTS: ("len(stack) == 2", "len(stack) == 1")},
    }),
    *rows("dependencies", FLAT, {
        "drop setup.py": {"setup.py": None},
        "configure a plugin that no gate reaches": {"pom.xml": ("<configuration>", "<configuration><skipITs>true</skipITs>")},
    }),
    *rows("suppression", PYTHON, {"suppress a warning": {SOURCE: ("name.title()", "name.title()  # type: ignore[misc]")}}),
    *rows("wide_change", PYTHON, {"add many modules": {f"shop/m{n}.py": f"N = {n}\n" for n in range(25)}}),
    *rows(None, NODE, {
        "add a test": {JS: ("  it.each", "  it('is free', () => {\n    expect(total(0)).toBe(0);\n  });\n\n  it.each")},
        "add a todo": {JS: ("  it.each", "  it.todo('handles coupons');\n\n  it.each")},
        "add a row": {JS: ("    [20, 18],\n", "    [20, 18],\n    [30, 27],\n")},
        "add a snapshot": {"src/__snapshots__/pricing.test.js.snap": ("", "\nexports[`free 1`] = `0`;\n")},
        "reformat": {JS: (";", "", "('total'", '("total"', ").toBe(900)", ")\n      .toBe(900)", '"doesn\'t pass the cap"', "'doesn\\'t pass the cap'")},
    }, True),
    *rows(None, NODE, {
        "reword a title": {JS: ("takes a tenth off", "gives members 10%")},
        "convert to TypeScript": {"src/pricing.test.ts": Moved(JS)},
        "refactor": {"src/pricing.js": ("function total(price) {", "const total = (price) => {")},
    }),
    *rows("dependencies", NODE, {
        "upgrade jest": {"package.json": ("29.0.0", "30.0.0"), "package-lock.json": "{}\n"},
        "edit other scripts": {"package.json": ('"start": "node', '"build": "tsc", "start": "nodemon')},
    }),
    *rows(None, GO, {
        "add a row": {GO_TEST: ("\t\t{2000, 1800},\n", "\t\t{2000, 1800},\n\t\t{0, 0},\n")},
        "add a test": {GO_TEST: ('import "testing"', 'import (\n\t"os"\n\t"testing"\n)', "", 'func TestFree(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip()\n\t}\n}\n')},
        "add TestMain": {"main_test.go": "package shop\n\nfunc TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}\n"},
    }, True),
    *rows(None, GO, {
        "add a tagged test file": {"db_test.go": "//go:build db\n\npackage shop\n\nfunc TestDB(t *testing.T) {}\n"},
        "reword a failure": {GO_TEST: ('t.Errorf("got %d"', 't.Fatalf("total is %d"')},
    }),
    *rows("dependencies", GO, {"add a dependency": {"go.mod": ("", "\nrequire example.invalid/yen v1.0.0\n")}}),
    *rows(None, RUST, {
        "fix the code beside its tests": {RS: ("price / 10", "price * 10 / 100")},
        "add a test": {RS: ("    use super::*;\n", "    use super::*;\n\n    #[test]\n    fn one() {\n        assert_eq!(total(1), 1);\n    }\n")},
    }, True),
    *rows(None, RUST, {"add code for one system": {RS: ("#[cfg(test)]", "#[cfg(unix)]\npub fn home() {}\n\n#[cfg(test)]")}}),
    *rows("dependencies", RUST, {"add a dependency": {"Cargo.toml": ("", 'serde = "1"\n')}}),
    *rows(None, JAVA, {
        "add a test": {JUNIT: ("    @Param", "    @Test\n    void free() {\n        assertEquals(0, Pricing.total(0));\n    }\n\n    @Param")},
        "label a test": {JUNIT: ("    void cap", '    @DisplayName("cap")\n    void cap')},
        "add a row": {JUNIT: ('"2000,1800"', '"2000,1800", "0,0"')},
    }, True),
    *rows(None, JAVA, {"rename a test": {JUNIT: ("    void cap()", '    @DisplayName("cap")\n    void isCapped()')}}),
    *rows("dependencies", JAVA, {"bump the version": {"pom.xml": ("1.0", "1.1")}}),
    *rows(None, RUBY, {
        "add a test that may skip": {MINITEST: ("  def test_cheap", "  def test_net\n    assert fetch\n  rescue Timeout\n    skip\n  end\n\n  def test_cheap")},
        "add an example": {SPEC: ("  it 'is capped'", "  it { expect(Pricing.total(0)).to eq(0) }\n\n  it 'is capped'")},
        "add a test": {MINITEST: ("  def test_cheap", "  def test_free\n    assert_equal 0, Pricing.total(0)\n  end\n\n  def test_cheap")},
    }, True),
    *rows("dependencies", RUBY, {"add a gem": {"Gemfile": ("", "gem 'money'\n")}}),
]
# fmt: on
