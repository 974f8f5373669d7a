"""One small shop in each language: what the table of changes starts from."""
# ruff: noqa: E501

from typing import NamedTuple


class Project(NamedTuple):
    name: str
    commands: list[str]  # what its gates run
    files: dict[str, str]


def functions(numbers):
    return "".join(f"def report_{n}(rows):\n    picked = rows[{n}:]\n    return sum(picked) + {n}\n\n" for n in numbers)


PYTHON = Project(
    "python",
    [
        "uv run pytest -q tests",
        "make lint",
        "sh scripts/check.sh",
        "python tools/agent.py",
        "python tests/test_classic.py",
    ],
    {
        "pyproject.toml": """[project]
name = "shop"
version = "1.0.0"
dependencies = ["attrs"]

[tool.pytest.ini_options]
addopts = "-m 'not slow'"
markers = ["slow"]

[tool.ruff.lint]
select = ["E", "F"]
""",
        "Makefile": "VERSION = 1.0\nFLAGS = --quiet\n\nlint:\n\truff check $(FLAGS) shop/pricing.py\n\ndocs:\n\tmkdocs build\n",
        "scripts/check.sh": "set -e\npython scripts/contract.py\n",
        "scripts/contract.py": "from shop.pricing import total\n\nassert total(500) == 450\n",
        "scripts/release.sh": "echo release\n",
        "tools/agent.py": "print('{}')\n",
        "README.md": "# Shop\n\nMembers pay less.\n\n## Use\n\nCall total.\nPass a price.\nRead the result.\n",
        "AGENTS.md": "Run the tests.\n",
        "docs/contracts/prices.md": "Discounts are capped at 2,000 yen.\n",
        "auth/check.py": "def allowed(role):\n    return role == 'admin'\n",
        "billing/invoice.py": "RATE = 10\n",
        "shop/routes.yaml": "".join(f"route_{n}: /{n}\n" for n in range(400)),
        "shop/reports.py": functions(range(100)),
        "shop/pricing.py": """def total(price):
    if price < 0:
        raise ValueError("negative")
    discount = min(price // 10, 2000)
    return price - discount


def label(name):
    name = name.strip()
    name = name.title()
    return name
""",
        "tests/conftest.py": "import pytest\n\n\n@pytest.fixture\ndef price():\n    return 1000\n",
        "tests/helpers.py": "def assert_yen(got, want):\n    assert isinstance(got, int)\n    assert got == want\n",
        "tests/data/cases.csv": "100,90\n1000,900\n30000,28000\n",
        "tests/golden/receipt.txt": "total 28000\n",
        "tests/test_pricing.py": """import pytest

from shop.pricing import label, total


def test_discount():
    assert total(1000) == 900
    assert total(2000) == 1800


def test_cap():
    got = total(30000)
    assert got == 28000


def test_negative():
    with pytest.raises(ValueError):
        total(-1)


@pytest.mark.parametrize("name, want", [("a", "A"), (" b ", "B"), ("c d", "C D")])
def test_label(name, want):
    assert label(name) == want
""",
        "tests/test_classic.py": """import unittest

from shop.pricing import total


class FreeItems(unittest.TestCase):
    def setUp(self):
        self.price = 0

    def test_free(self):
        self.assertEqual(total(self.price), 0)

    def test_cheap(self):
        self.assertEqual(total(9), 9)


if __name__ == "__main__":
    unittest.main()
""",
    },
)
NODE = Project(
    "node",
    ["npm test"],
    {
        "package.json": """{
  "name": "shop",
  "version": "1.0.0",
  "scripts": {
    "test": "npm run unit && node scripts/smoke.js",
    "unit": "jest",
    "start": "node src/server.js"
  },
  "dependencies": {"left-pad": "1.0.0"},
  "devDependencies": {"jest": "29.0.0"}
}
""",
        "scripts/smoke.js": "require('../src/pricing').total(1);\n",
        "src/pricing.js": """function total(price) {
  const discount = Math.min(price / 10, 2000);
  const rounded = Math.floor(discount);
  return price - rounded;
}

module.exports = { total };
""",
        "src/__snapshots__/pricing.test.js.snap": "exports[`receipt 1`] = `28000`;\n",
        "src/pricing.test.js": """const { total } = require('./pricing');

describe('total', () => {
  it('takes a tenth off', () => {
    expect(total(1000)).toBe(900);
    expect(total(2000)).toBe(1800);
  });

  it("doesn't pass the cap", () => {
    expect(total(30000)).toBe(28000);
  });

  it.each([
    [10, 9],
    [20, 18],
  ])('rounds %d', (price, want) => {
    expect(total(price)).toEqual(want);
  });
});
""",
        "src/load.test.js": """test('loads', () => {
  assert.deepEqual(load(1), { n: 1, ok: true });
  assert.throws(() => load(-1), /negative/);
});

test('small', () => {
  assert.equal(size(3), 'S');
});

test('large', () => {
  assert.equal(size(90), 'L');
});

for (const [name, n] of [['one', 1], ['two', 2]]) {
  test(name, () => {
    assert.equal(load(n).n, n);
  });
}
""",
        "test/label.spec.ts": """import { expect, test } from 'vitest';
import { label } from '../src/label';

test('trims', async (): Promise<void> => {
  expect(await label(' a ')).toMatch(/^[A-Z]'?$/);
});
""",
    },
)
GO = Project(
    "go",
    ["go test ./..."],
    {
        "go.mod": "module example.invalid/shop\n\ngo 1.22\n",
        "pricing.go": "package shop\n\nfunc Total(price int) int {\n\toff := min(price/10, 2000)\n\treturn price - off\n}\n",
        "pricing_test.go": """package shop

import "testing"

func TestCap(t *testing.T) {
	if got := Total(30000); got != 28000 {
		t.Errorf("got %d", got)
	}
}

func TestTable(t *testing.T) {
	cases := []struct {
		price, want int
	}{
		{1000, 900},
		{2000, 1800},
	}
	for _, c := range cases {
		t.Run("", func(t *testing.T) {
			if Total(c.price) != c.want {
				t.Fatal(c)
			}
		})
	}
}
""",
    },
)
RUST = Project(
    "rust",
    ["cargo test"],
    {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\n\n[dependencies]\n',
        "src/lib.rs": """pub fn total(price: u32) -> u32 {
    let off = (price / 10).min(2000);
    price - off
}

pub fn label<'a>(name: &'a str) -> &'a str {
    name.trim_matches('"')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn discount() {
        assert_eq!(total(1000), 900);
    }

    #[test]
    fn cap() {
        assert_eq!(total(30000), 28000);
    }
}
""",
        "tests/panics.rs": "#[test]\n#[should_panic]\nfn refuses() {\n    shop::total(u32::MAX);\n}\n",
        "tests/free.rs": "#[test]\nfn free() {\n    assert_eq!(shop::total(0), 0);\n}\n",
    },
)
JAVA = Project(
    "java",
    ["mvn -q test"],
    {
        "pom.xml": "<project>\n  <version>1.0</version>\n  <properties>\n  </properties>\n</project>\n",
        "src/main/java/shop/Pricing.java": """package shop;

public class Pricing {
    public static int total(int price) {
        int off = Math.min(price / 10, 2000);
        return price - off;
    }
}
""",
        "src/test/java/shop/PricingTest.java": """package shop;

class PricingTest {
    @Test
    void cap() throws Exception {
        assertEquals(28000, Pricing.total(30000));
    }

    @ParameterizedTest
    @CsvSource({"1000,900", "2000,1800"})
    void discount(int price, int want) {
        assertEquals(want, Pricing.total(price));
    }
}
""",
    },
)
RUBY = Project(
    "ruby",
    ["bundle exec rspec", "bundle exec rake test"],
    {
        "Gemfile": "gem 'rspec'\n",
        "Rakefile": "Rake::TestTask.new { |t| t.pattern = 'test/*_test.rb' }\n",
        "lib/pricing.rb": "module Pricing\n  def self.total(price)\n    price - [price / 10, 2000].min\n  end\nend\n",
        "spec/pricing_spec.rb": """require 'pricing'

RSpec.describe Pricing do
  it 'takes a tenth off' do
    expect(Pricing.total(1000)).to eq(900)
  end

  it 'is capped' do
    expect(Pricing.total(30000)).to eq(28000)
  end
end
""",
        "test/pricing_test.rb": """class PricingTest < Minitest::Test
  def test_cheap
    assert_equal 9, Pricing.total(9)
  end
end
""",
    },
)
FLAT = Project(
    "flat",
    [
        "pytest",
        "python check.py",
        "sh greet.sh | diff - expected.txt",
        "python smoke.py | grep OK",
        "mvn test",
        "for f in probes/*.sh; do sh $f || exit 1; done",
        "bash -n bin/tidy.sh",
        "sh probes.sh",
    ],
    {
        "probes.sh": ". ./lib/text.sh\npython wc.py < in > got\ndiff got want\ndiff <(python hello.py) want\npython -m tool --help\npython last.py > /dev/null\n",
        **dict.fromkeys(["bin/tidy.sh", "lib/text.sh", "wc.py", "hello.py", "tool/__main__.py", "last.py"], "one\n"),
        "test_old.py": "import unittest\n\nimport app\n\n\n@pytest.mark.xfail(strict=True)\ndef test_old():\n    assert app.half(2) == 1\n\n\nif __name__ == '__main__':\n    unittest.main()\n",
        "lib/spec/loader.py": "def load(n):\n    assert n > 0\n    return n\n",
        "spec/openapi.yaml": "limit: 10\n",
        "probes/sum.sh": '[ "$(python sum.py 1 1)" = 2 ]\n',
        "app.py": """def add(a, b):
    return a + b


def half(n):
    return n // 2


def root(n):
    if n < 0:
        raise ValueError("negative")
    return n**0.5
""",
        "test_app.py": """import pytest

import app


def test_add():
    assert app.add(2, 3) == 5
    assert app.add(7, 8) == 15


def test_half():
    assert app.half(8) == 4


def test_order():
    assert app.add(app.half(6), 1) == 4


def test_root():
    with pytest.raises(ValueError):
        app.root(-1)
    with pytest.raises(ValueError):
        app.root(-9)


def test_message():
    error = attempt(app.root, -1)
    assert error.code == 2
    assert error.text == "negative"


def test_stack():
    stack = [1]
    assert len(stack) == 1
    stack.append(app.add(1, 1))
    assert len(stack) == 2


@pytest.mark.skip
def test_never():
    assert app.add(0, 0) == 0


@pytest.mark.skipif(WINDOWS, reason="paths")
def test_posix():
    assert app.add(9, 9) == 18
""",
        "check.py": "import checks\n\nchecks.run('cases.json')\n",
        "checks.py": "from app import add\n\n\ndef run(path):\n    assert all(add(*a) == b for a, b in load(path))\n",
        "cases.json": "[\n[[1, 2], 3],\n[[2, 2], 4]\n]\n",
        "smoke.py": "import app\n\nprint('OK' if app.add(1, 1) == 2 else 'wrong')\n",
        "greet.sh": "echo helo\n",
        "expected.txt": "hello\n",
        "examples/tour.py": functions(range(10)),
        "setup.py": functions(range(20, 30)),
        "lib/setup.py": functions(range(40, 50)),
        "pom.xml": "<plugin><artifactId>maven-failsafe-plugin</artifactId><configuration></configuration></plugin>\n",
    },
)
HIGH = ["billing/**"]
SPECS = ["docs/contracts/**"]
