"""The conventions of each language, as data.

Patterns stay text, so that a change pays for compiling only those of its own languages. Those about tests are matched
against statements, in which comments are gone and the inside of a string is scrambled (see `outline`).
"""

import re
from collections.abc import Iterable

from msgspec import Struct

from runner.policy.rules.lines import LINE_CHARS

_DOUBLE = r'"(?:[^"\\\n]++|\\[\s\S])*+"?'
_SINGLE = r"'(?:[^'\\\n]++|\\[\s\S])*+'?"
_CHAR = r"'(?:[^'\\\n]|\\.[^'\n]{0,8})'"
_TRIPLE = r'"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+(?:""")?'
_SLASHES = r"//[^\r\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_REGEX = r"/(?:(?<=[(,=:~]/)|(?<=[(,=:~] /))(?:[^/\\\n]|\\.){1,200}+/"
_HEREDOC = r"<<[~-](?P<tag>[A-Z]\w*+)(?:[\w.]|\([^()\n]*+\))*+\n(?:(?![ \t]*+(?P=tag)\b).*+\n)*+.*+"
_OTHER_DEFINITION = r"(?:\w+ ){0,3}(?:class|struct|interface|fun|func|function|def|sub) (\w+)|(\w+) ?\(\) ?\{"
_NEVER = r"(?!)"


class Language(Struct, frozen=True):
    suffixes: tuple[str, ...]
    comment: str
    string: str
    definition: str  # at the start of a line; the last group that matches is the name
    test_files: tuple[str, ...]  # each way in which runners find a test file; a file should not lose one
    case: str  # a test; named like a definition
    group: str  # what holds tests
    hook: str  # what runs around tests without being called
    assertion: str
    failure: str  # fails a test outright, so the condition around it is an assertion
    skip: str
    focus: str = _NEVER  # makes the runner leave out every other test
    case_mark: str = _NEVER  # makes a test of the definition below it
    unfound: str = _NEVER  # a test or group that the runner passes over
    inline_tests: str = ""  # in a source file, marks the part that is tests
    indented: bool = False  # blocks are read from indentation, not from braces
    redefines: bool = False  # a second test of the same name replaces the first


PYTHON = Language(
    suffixes=("py", "pyi"),
    comment=r"#[^\r\n]*+",
    string="|".join((_TRIPLE, _TRIPLE.replace('"', "'"), _DOUBLE, _SINGLE)),
    definition=r"(?:async def|def|class) (\w+)",
    test_files=(r"(?:^|/)(?:test[^/]*|[^/]*_test)\.py$", r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$"),
    case=r"(?:async )?def (test\w*)",
    group=r"class (\w+)",
    hook=r"\bautouse ?= ?True|\bdef (?:(?:async)?[sS]et[uU]p|tear[dD]own|load_tests|run\(self)",
    assertion=r"\b_?assert|\b(?:raises|warns|deprecated_call)\(|^(?:self\.)?_?(?:check|verify)\w*\(",
    failure=r"^raise (?:AssertionError|SystemExit)|\b(?:self|pytest)\.fail\(|^(?:sys\.)?exit\([1\"]|^assert False\b",
    skip=r"^@[\w.]*(?i:skip|xfail|expectedFailure|nottest|needs_|requires_)|\bmark\.(?:skip|xfail)|\bSkipTest\b"
    r"|(?:^|pytest\.|self\.)(?:skip|skipTest|xfail|importorskip)\(|__test__ ?=|__unittest_skip__|\bdef load_tests\b"
    r"|^del (?:[A-Z][\w.]*|test\w*)$|^[\w.]{0,80}\b[tT]est\w*+ ?= ?(?:None|lambda)"
    r"|\bmain\(.{0,200}\b(?:exit ?=|defaultTest|argv ?=)|\.parametrize\(\"[^\"]*\", ?(?:\[\]|\(\))\)",
    unfound=r"class (?!Test)\w+(?:\((?:object)?\))?:",
    indented=True,
    redefines=True,
)
JAVASCRIPT = Language(
    suffixes=("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"),
    comment=_SLASHES,
    string=rf"{_DOUBLE}|'(?<![a-z]'){_SINGLE[1:]}|`(?:[^`\\]++|\\[\s\S])*+`?|{_REGEX}",
    definition=r"(?:export )?(?:default )?(?:abstract |async )?(?:(?:function\*?|class|interface|enum) ([\w$]+)"
    r"|(?:(?:const|let|var) |[\w$.]{1,80}\.)([\w$]+) ?= ?(?:async ?)?(?:function\b|(?:\([^()\n]{0,200}\)|\w+) ?=>)"
    r"|(?:(?:public|private|protected|static|async) )*(?!(?:if|for|while|switch|catch|function)\b)"
    r"(\w+) ?\([^()\n\"']{0,200}\)(?:: [^{}\n]{1,80})? ?\{(?!\}\)))",
    test_files=(r"[._-](?:test|spec|cy)\.\w+$|(?:^|/)__tests__/", r"[._-](?:test|spec|cy)\.|(?:^|/)_*(?:test|spec)"),
    case=r'(?:await )?(?:[xf]?it|x?test|specify|t\.test|Deno\.test)(?!\.describe)\b(?:[.(].*?)??\( ?("[^"]*") ?[,)]'
    r"|(?:it|test)\(([\w.]+), ?(?:async|function|\(|\w+ ?=>)",
    group=r'(?:[xf]?describe\w*|x?context|suite|test\.describe)\b(?:[.(].*?)??\( ?("[^"]*"|[\w.]+) ?,',
    hook=r"^(?:before|after)(?:Each|All)?\(",
    assertion=r"\b(?:expect\w*|assert\w*)[.(<]|\.should\b|^(?:await )?(?:should|check|verify)\w*[.(]"
    r"|^(?:t\.)?(?:ok|is|not|true|false|equal|same|throws\w*|\w+Equal)\(",
    failure=r"\bthrow new\b|\b(?:assert\.)?fail\(|\bprocess\.exit\(1",
    skip=r"\.(?:skip|skipIf|runIf|todo|failing|fails|fixme)\b|^x(?:it|test|describe|context)\b|^pending\("
    r"|[{,] ?(?:skip|todo) ?:(?! ?(?:false|\d))|^describe[A-Z]\w*\(",
    focus=r"^(?:it|test|describe|context|suite|specify)(?:\.\w+)*\.only\b|^f(?:it|describe)\(|\bonly ?: ?true",
)
GO = Language(
    suffixes=("go",),
    comment=_SLASHES,
    string=rf"{_DOUBLE}|{_CHAR}|`[^`]*+`?",
    definition=r"(?:func (?:\([^()\n]{0,200}\) )?|type )(\w+)|(\w+) +(?:struct|interface) ?\{",
    test_files=(r"(?:^|/)[^_./][^/]*_test\.go$", r"^(?!.*_(?:windows|plan9|js|wasm|darwin|aix|arm|386)_test\.go)"),
    case=r'func (?:\([^()]*\) )?((?:Test(?!Main\b)|Fuzz|Example)(?![a-z])\w*)\(|t\.Run\( ?("[^"]*") ?,',
    group=_NEVER,
    hook=r"^func (?:TestMain|init)\(",
    assertion=r"\b(?:assert|require)\w*[.(]|^(?:check|verify|[eE]xpect)\w*\(|^s(?:uite)?\.(?:Equal|True|NoError)",
    failure=r"\b(?:[tbf]|tb)\.(?:Error|Fatal|Fail)",
    skip=r"\.Skip(?:f|Now)?\(|\bruntime\.Goexit\(",
)
RUST = Language(
    suffixes=("rs",),
    comment=r"//[^\r\n]*+|/\*(?:[^*/]++|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?|/|\*(?!/))*+(?:\*/)?",  # they nest
    string=rf'r#"(?:[^"]++|"(?!#))*+(?:"#)?|r"(?<!\wr")[^"]*+"?|"(?:[^"\\]++|\\[\s\S])*+"?|{_CHAR}',
    definition=r"(?:pub(?:\([\w ]+\))? )?(?:(?:async|const|unsafe) )*(?:fn|struct|enum|trait|macro_rules!) (\w+)",
    test_files=(r"(?:^|/)(?:src/|tests/[^/]*$|tests/[^/]*/main\.rs$)",),
    case=r"\w{0,20}test\w*+!\( ?(\w+) ?,",
    case_mark=r"#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck)\b",
    group=r"(?:pub )?mod (\w+) ?\{",
    hook=_NEVER,
    assertion=r"\b(?:\w{0,20}assert|eq)\w*+!|^(?:assert|check|verify)\w*\(",
    failure=r"\bpanic!",
    skip=r"#!?\[(?:ignore|should_panic|cfg\((?!test\))|cfg_attr\(.{0,200}\bignore\b)",
    inline_tests=r"#\[(?:cfg\([^\n]{0,80}\btest\b|(?:\w+::)?test\b)",
)
JAVA = Language(
    suffixes=("java",),
    comment=_SLASHES,
    string=f"{_TRIPLE}|{_DOUBLE}|{_CHAR}",
    definition=r"(?:@\w+(?:\([^()\n]{0,200}\))? )*+(?:(?:public|protected|private|static|final|abstract) )*+"
    r"(?:(?:class|interface|enum|record) (\w+)"
    r"|(?!(?:return|new|else|throw|assert)\b)[\w.<][\w.<>\[\],? ]{0,80}? (\w+)\((?![^\n]{0,200};[ \t]*(?:\n|$)))",
    test_files=(r"(?:/Test\w*|Tests?|TestCase)\.java$", r"(?:^|/)src/test/java/"),
    case=_NEVER,
    case_mark=r"@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b",
    group=r"(?:@?\w+ )*class (\w+)",
    hook=r"@(?:Before|After)",
    assertion=r"\b(?:assert\w*|verify\w*|check\w*)\(|^assert\b",
    failure=r"\bfail\(|\bthrow new AssertionError",
    skip=r"@(?:[\w.]+\.)?(?:Disabled|Ignore|Enabled)|\bassum(?:e|ing)[A-Z]\w*\(|\benabled ?= ?false"
    r"|@Test ?\( ?expected|\bAssumptions\.abort",
    unfound=r"(?:@?\w+ )*(?:abstract|private|static void) ",
)
RUBY = Language(
    suffixes=("rb", "rake"),
    comment=r"#[^\r\n]*+|=begin(?<![^\n]=begin)(?:[^\n]++|\n(?!=end))*+(?:\n=end)?|\n__END__\n[\s\S]*+",
    string=f"{_DOUBLE}|{_SINGLE}|{_REGEX}|{_HEREDOC}",
    definition=r"(?:def (?:self\.)?|class |module )([\w:]+[?!]?)",
    test_files=(r"(?:_spec|_test|/test_[^/]*)\.rb$",),
    case=r'def (test_\w*)|[xf]?(?:it|specify|example|scenario|test)\b[ (]*("[^"]*"|\{.*)',
    group=r'class ([\w:]+)|(?:RSpec\.)?[xf]?(?:describe|context|feature)[ (]+("[^"]*"|[\w:]+)',
    hook=r"^(?:config\.)?(?:before|after|around|setup|def setup)\b",
    assertion=r"\b(?:assert|refute)\w*\b|\bexpect ?[({]|^end\.(?:not_)?to\b|\bis_expected\b|\.(?:should|must_|wont_)",
    failure=r"^(?:flunk|raise|fail)\b",
    skip=r"^(?:skip|pending|omit|undef_method|remove_method)\b|^(?:RSpec\.)?x(?:it|specify|example|describe|context)\b"
    r"|, ?(?::skip\b|:pending\b|(?:skip|pending|if|unless): )"
    r"|\.(?:filter_run_excluding|exclu\w+_(?:pattern|filter)|pattern ?=|dry_run|failure_exit_code)",
    focus=r"^(?:RSpec\.)?f(?:it|describe|context)\b|, ?(?::focus\b|focus: true)|^focus$",
    indented=True,
    redefines=True,
)

_BY_SUFFIX = {suffix: each for each in (PYTHON, JAVASCRIPT, GO, RUST, JAVA, RUBY) for suffix in each.suffixes}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(path.rpartition(".")[2])


def name_in(pattern: str, text: str) -> str | None:
    """The name that a `definition`, `case` or `group` pattern finds at the start of `text`."""
    found = re.match(pattern, text)
    return found[found.lastindex or 0] if found else None


def definitions(path: str, lines: Iterable[tuple[int, str]]) -> dict[str, int]:
    """The names that these numbered lines define, each with its line."""
    language = language_of(path)
    match = re.compile(rf"\s*+(?:{language.definition if language else _OTHER_DEFINITION})").match
    return {found[found.lastindex or 0]: number for number, text in lines if (found := match(text, 0, LINE_CHARS))}
