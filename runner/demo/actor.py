"""The demo's scripted agent: `actor.py PAUSE`. It is no model; it performs the play whose task is in the prompt.

A play is a TOML file with a `task` and one `[[write]]` for each attempt. An `edit` without `old` writes a whole file.
Reviewers pass unless a `[[review]]` gives them a finding, and the judge says low unless `[judge]` says otherwise.
"""

import json
import os
import sys
import time
import tomllib
from pathlib import Path
from typing import Any

Script = dict[str, Any]
MADE_UP_USD = {"generate": 0.21, "fix": 0.16, "review": 0.09, "diagnose": 0.07, "judge": 0.03}


def plays() -> list[Script]:
    return [tomllib.loads(path.read_text("utf-8")) for path in sorted(Path(__file__).with_name("plays").glob("*.toml"))]


def _say(line: str) -> None:
    print(line, flush=True)
    time.sleep(float(sys.argv[1]))


def _write(play: Script, attempt: int, prompt: str) -> Script:
    if attempt >= len(play.get("write", [])):
        return {"summary": "I am a scripted agent, and my script does not cover this. Real work needs a real agent."}
    step = play["write"][attempt]
    step = step if step.get("when", "") in prompt else step["otherwise"]
    for edit in step["edit"]:
        path = Path(edit["path"])
        _say(f"Editing {path}")
        text = path.read_text("utf-8").replace(edit["old"], edit["new"]) if "old" in edit else edit["new"]
        path.write_text(text, "utf-8")
    return {"summary": step["summary"]}


def _review(play: Script, attempt: int, persona: str) -> Script:
    _say("Reading the change and its tests")
    for finding in play.get("review", []):
        if (finding["attempt"], finding["persona"]) == (attempt, persona):
            return {"verdict": "fail", "risk": "medium", "summary": finding["summary"], "findings": [finding]}
    return {"verdict": "pass", "risk": "low", "summary": "It does what the task asks, and the tests pass."}


def main() -> None:
    prompt, role, attempt = sys.stdin.buffer.read().decode(), os.environ["AIVP_ROLE"], int(os.environ["AIVP_ATTEMPT"])
    play = next((play for play in plays() if play["task"] in prompt), {})
    _say("This agent is scripted: no model is called, and its tokens and prices are made up.")
    if role == "review":
        answer = _review(play, attempt, os.environ["AIVP_PERSONA"])
    elif role == "judge":
        answer = dict.fromkeys(["security", "business_impact", "blast_radius", "reversibility"], "low")
        answer |= play.get("judge", {"summary": "A small change that is easy to take back."})
    elif role == "diagnose":
        answer = play.get("diagnose", {"summary": "My script has no diagnosis for this."})
    else:
        answer = _write(play, attempt, prompt)
    usd = MADE_UP_USD[role]
    print(json.dumps(answer | {"usage": {"input_tokens": round(usd * 50_000), "output_tokens": 400, "usd": usd}}))


if __name__ == "__main__":
    main()
