"""Takes in what a person typed: a task, a pass line, a note or a ruling."""

from runner.model.errors import AivpError

MOST_CHARS = 200_000


def cleaned(text: str) -> str:
    from runner.secrets.masking import Masker  # the first screen imports this module

    if len(text) > MOST_CHARS:
        raise AivpError(f"The text is over the limit of {MOST_CHARS:,} characters. Put the detail into a spec file.")
    text = text.encode(errors="surrogateescape").decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\0", "")
    return Masker().mask(text.strip())
