"""What `aivp guard check` and `aivp guard hook` print. Each returns its exit code."""

import json
import sys
from contextlib import suppress

from runner.model.errors import AivpError

DENIED = 2


def check(command: str) -> int:
    from runner.api import guard

    try:
        decision = guard.check(command)
    except (AivpError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    print(" ".join(decision).strip())
    return 0


def hook(can_ask: bool) -> int:
    """The agents go ahead after any exit code but 2, so even the import and the printing are covered."""
    try:
        from runner.api import guard

        decision, is_question = guard.hook(sys.stdin.buffer)
        if decision.tier == "allow":
            return 0
        if is_question and can_ask:
            ask = {"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": decision.why}
            sys.stdout.write(json.dumps({"hookSpecificOutput": ask}))
            sys.stdout.flush()
            return 0
        reason = decision.denial
    except Exception as error:
        reason = f"The AIVP guard failed, so the call is denied: {error}"
    with suppress(OSError):
        print(reason, file=sys.stderr, flush=True)
    return DENIED
