"""`risky_path`: places where even a correct change needs a person."""

import re
from collections.abc import Iterator

from runner.model.change import RuleWarning
from runner.model.risk import Axis, Risk
from runner.policy.rules.context import Context
from runner.policy.rules.lines import Diff
from runner.policy.rules.paths import is_prose, is_test, matcher

# Matched against the path in lower case, with `_` between the words of a camel-case name.
_PLACES = (
    (
        "a CI/CD workflow",
        Axis.BLAST_RADIUS,
        r"(?:^|/)(?:\.(?:github|gitea|forgejo)/(?:workflows|actions)/|\.(?:circleci|buildkite|ci|gitlab/ci|tekton)/"
        r"|\.woodpecker|jenkinsfile|codeowners$|[^/]*\.gitlab-ci\.ya?ml$|(?:\.travis|\.drone|\.?appveyor|\.?goreleaser"
        r"|azure-pipelines[^/]*|bitbucket-pipelines|cloudbuild|buildspec|appspec)\.ya?ml$)",
    ),
    (
        "authorisation or IAM",
        Axis.SECURITY,
        r"(?<![a-z])(?:o?auth[nz2]?|(?:un)?authori[sz](?:e[dr]?|ations?)|authenticat(?:e|or|ion)|permissions?|[ra]bac"
        r"|acls?|access[_-]?control|iam|sudoers|sso|saml|oidc|jwt|security_config(?:uration)?)(?![a-z])"
        r"|(?:^|/)(?:security/|app/policies/)|\.(?:rego|cedar)$",
    ),
    (
        "a database migration",
        Axis.REVERSIBILITY,
        r"(?:^|/)(?:migrations?/|db/(?:migrate|changelog)/|(?:alembic|flyway|liquibase)/|db/schema\.rb$"
        r"|schema\.(?:sql|prisma)$|v\d[\d._]*__[^/]*\.sql$)|\.(?:up|down)\.sql$",
    ),
    (
        "infrastructure code",
        Axis.BLAST_RADIUS,
        r"\.(?:tf|tfvars|tf\.json|bicep|nomad|dockerfile)$|^(?:infra|infrastructure|deploy|deployments?)/"
        r"|(?:^|/)(?:(?:terraform|k8s|kubernetes|helm|ansible|pulumi|cloudformation)/|(?:docker|container)file[^/]*$"
        r"|(?:infra|infrastructure|deploy|charts)/.*\.(?:ya?ml|sh)$|deploy\.sh$|terragrunt\.hcl$|procfile$|cdk\.json$"
        r"|(?:(?:docker-)?compose(?:[.-][^/]*)?|kustomization|serverless|pulumi[^/]*)\.ya?ml$|nginx\.conf$"
        r"|(?:fly|wrangler|netlify)\.toml$|vercel\.json$)",
    ),
)


def risky_path(diffs: list[Diff], context: Context) -> Iterator[RuleWarning]:
    is_listed = matcher(context.high)
    for diff in diffs:
        for name in reversed(diff.change.names):
            place = ("listed in [risk] high", Axis.BUSINESS_IMPACT) if is_listed(name) else _place(name)
            if place:
                moved = "" if name == diff.path else f", moved to {diff.path},"
                message = f"{name}{moved} is {place[0]}."
                yield RuleWarning("risky_path", Risk.HIGH, place[1], diff.path, message, *diff.first_lines())
                break


def _place(path: str) -> tuple[str, Axis] | None:
    if is_prose(path):
        return None
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z])", "_", path).lower()
    # A test of authorisation grants nothing, but a workflow in a folder named `test` still runs.
    places = _PLACES[:1] if is_test(path) else _PLACES
    return next(((what, axis) for what, axis, pattern in places if re.search(pattern, words)), None)
