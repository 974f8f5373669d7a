"""What `aivp guard check` and `aivp guard hook` print. Each returns its exit code."""

import json
import sys

from runner.model.errors import AivpError

DENIED = 2


def check(command: str) -> int:
    from runner.api import guard

    try:
        decision = guard.check(command)
    except AivpError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    print(" ".join(decision).strip())
    return 0


def hook(can_ask: bool) -> int:
    try:
        from runner.api import guard  # in here, since the agents go ahead after any other exit code

        decision = guard.hook(sys.stdin.buffer)
    except Exception as error:
        print(f"The AIVP guard failed, so the call is denied: {error}", file=sys.stderr)
        return DENIED
    if decision.tier == "ask" and can_ask:
        answer = {"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": decision.why}
        print(json.dumps({"hookSpecificOutput": answer}))
    elif decision.tier != "allow":
        print(decision.denial, file=sys.stderr)
        return DENIED
    return 0
