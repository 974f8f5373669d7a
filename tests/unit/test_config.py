import pytest

from runner.config import files
from runner.config.load import parse_config
from runner.model.errors import AivpError

SAMPLE = """# 設定
[gates.unit_tests]
run = '''
make a
make b'''

[gates.lint]
run = "ruff"

[risk]
high = ["請求/**"]
"""


def parse(text):
    return parse_config(text.encode() if isinstance(text, str) else text, "aivp.toml")


def test_defaults():
    config = parse_config(None, "aivp.toml")
    assert (config.roles.generator, config.agent("claude").kind, config.agent("codex").metered) == (
        "codex",
        "claude",
        True,
    )
    assert (config.budget.fixes, config.budget.call_seconds, config.budget.run_seconds) == (2, 300, 900)


def test_a_file_as_windows_saves_it_reads_like_a_clean_one():
    assert parse("\ufeff" + SAMPLE.replace("\n", "\r\n")) == parse(SAMPLE)
    assert [gate.kind for gate in parse(SAMPLE).gates.values()] == ["test", "other"]


def test_a_pattern_may_start_with_a_dot_and_a_slash():
    assert parse("risk.high = ['./app.py']").risk.high == ["/app.py"]


def test_the_repositorys_file_lies_over_the_users():
    files.user_file().parent.mkdir(parents=True)
    files.user_file().write_text("[budget]\nfixes = 5\nrun_seconds = 7\n[guard]\nblock = ['mine']\n")
    assert parse("guard.block = ['ours']").guard.block == ["mine", "ours"]
    budget = parse("budget.fixes = 1").budget
    assert (budget.fixes, budget.run_seconds) == (1, 7)
    files.user_file().write_text("\n[budget]\nfixs = 5\n")
    with pytest.raises(AivpError, match=f"{files.user_file()}:3: unknown key"):
        parse("budget.fixes = 1")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[budgets]\nfixes = 1", "aivp.toml:1: unknown key budgets. Did you mean budget?"),
        ("fixes = 1", "aivp.toml:1: unknown key fixes. Does it belong under [budget]?"),
        (
            "[gates.a]\nrun = 'x'\n[gates.b]\n# runs\nruns = 'y'",
            "aivp.toml:5: unknown key gates.b.runs. Did you mean run?",
        ),
        (
            "[gates.a]\nrun = 'x'\ntimeout = 1\n[gates.b]\nrun = 'y'\ntimeout = -1",
            "aivp.toml:6: gates.b.timeout should be greater than 0",
        ),
        (
            "[agents.codex]\nprice = { input = 1, outpt = 2 }",
            "aivp.toml:2: unknown key agents.codex.price.outpt. Did you mean output?",
        ),
        ("[review.personas.x]\npromt = 'a'", "aivp.toml:2: unknown key review.personas.x.promt. Did you mean prompt?"),
        ("[budget]\nfixes = '2'", "aivp.toml:2: budget.fixes should be a valid integer, not '2'."),
        ("[budget]\nusd = nan", "budget.usd should be a finite number"),
        ("[gates]\ntests = 'pytest'", "aivp.toml:2: gates.tests should be a table"),
        ("[gates.tests]\nkind = 'test'", "aivp.toml:1: gates.tests.run is missing."),
        ("[workspace]\nsetup = [\n'a',\n1]", "aivp.toml:2: workspace.setup should be a valid string"),
        ("[agents.x]\nkind = 'codx'", "aivp.toml:2: agents.x.kind should be 'codex', 'claude', 'command' or 'chat'"),
        ("[agents.x]\nkind = 'chat'", "aivp.toml:1: agents.x: an agent of kind chat needs base_url and model."),
        ("\n[roles]\nreviewer = 'cloud'", "aivp.toml:3: roles.reviewer: there is no agent 'cloud'"),
        ("[review]\npanel = ['quick', 'careful']", "aivp.toml:2: review.panel: a panel needs an odd number"),
        ("[gates.a]\nrun = 'x'\nafter = ['a']", "aivp.toml:3: gates.a.after: these gates wait for each other"),
        ("[risk]\nhigh = ['app/[user-id]/**']", "app/[user-id]/** is not a pattern"),
        ("[specs]\npaths = ['!']", "aivp.toml:2: specs.paths"),
        ("[risk]\nhigh = ['billing\\**']", "write / between the folders"),
        ("[budget\n", "aivp.toml is not valid TOML: Expected ']' at the end of a table declaration (at line 1"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("\n# 設定".encode("shift_jis"), "aivp.toml:2: this is not UTF-8 text"),
        ("#" * 1_000_001, "over the limit"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_mistake_is_named_with_its_line(text, message):
    with pytest.raises(AivpError) as raised:
        parse(text)
    assert message in str(raised.value)
