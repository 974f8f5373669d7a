import json
import random

import pytest

from runner.secrets.formats import TOKENS
from runner.secrets.masking import MASK, Masker
from runner.secrets.stream import MaskedStream
from tests.secrets.fakes import GITHUB, IN_CONTEXT, private_key_lines


def test_given_values_and_found_credentials_are_masked():
    masker = Masker(["open sesame"])
    masker.add(['say "friend"', "first line\nsecond line"])
    text = f"open sesame, {GITHUB}, " + json.dumps('say "friend"') + ", second line"
    assert masker.mask(text) == f'{MASK}, {MASK}, "{MASK}", {MASK}'


def test_overlapping_values_leave_nothing_of_either():
    assert Masker(["alpha-beta", "beta-gamma"]).mask("<alpha-beta-gamma>") == f"<{MASK}>"


def test_plain_settings_do_not_riddle_the_text():
    text = "1 test passed on localhost:8080, true to the shopping list"
    assert Masker(["", "1", "test", "localhost", "8080", "true", "shop"]).mask(text) == text


def test_a_short_value_is_masked_as_a_word():
    assert Masker(["s3cr"]).mask("pw=s3cr \x1b[1ms3cr") == f"pw={MASK} \x1b[1m{MASK}"


def test_a_masked_patch_keeps_its_lines_and_first_column():
    lines = private_key_lines()
    patch = "".join(f"+{line}\r\n" for line in lines)
    assert Masker().mask(f" before\n{patch} after\n") == " before\n" + f"+{MASK}\r\n" * len(lines) + " after\n"


@pytest.mark.parametrize("longest_piece", [1, 7, 50, 400])
def test_wherever_a_stream_is_cut_at_most_an_issuers_prefix_shows(longest_piece):
    masker = Masker(["open sesame"])
    text = "\n".join([*map("".join, IN_CONTEXT), *private_key_lines(), "say open sesame", GITHUB])
    cuts = random.Random(longest_piece)
    stream, shown, at = MaskedStream(masker), "", 0
    while at < len(text):
        size = cuts.randint(1, longest_piece)
        shown += stream.feed(text[at : at + size])
        at += size
    shown += stream.finish()
    prefixes = [prefix for _, prefix, _ in TOKENS] + [private_key_lines()[0]]
    for line, whole in zip(shown.split("\n"), masker.mask(text).split("\n"), strict=True):
        before, _, after = whole.partition(MASK)
        leaked = line.removeprefix(before).removesuffix(MASK + after)
        assert any(prefix.startswith(leaked) for prefix in prefixes), line


@pytest.mark.parametrize("piece", ["tests/test_a.py ....", "\r\x1b[32m 45%|####  | 9it/s", "Compiling"])
def test_a_partial_line_shows_at_once(piece):
    assert MaskedStream(Masker(["open sesame"])).feed(piece) == piece
