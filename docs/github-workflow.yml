# Copy to .github/workflows/aivp.yml. docs/ci.md explains the set-up.
name: AIVP

on:
  pull_request:
  pull_request_review:
    types: [submitted, dismissed]

permissions:
  contents: read
  pull-requests: read

concurrency:
  group: aivp-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  verify:
    runs-on: ubuntu-latest
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
      HEAD: ${{ github.event.pull_request.head.sha }}
    steps:
      # A failure, because GitHub counts a skipped job as a passed check.
      - name: Refuse a fork
        if: github.event.pull_request.head.repo.full_name != github.repository
        run: |
          echo "::error::A fork's code is not run beside a secret. Read it, then push it to a branch of this repository."
          exit 1

      - name: Install AIVP, its sandbox and the reviewer
        env:
          AIVP_PACKAGE: ${{ vars.AIVP_PACKAGE }}
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl -q kernel.apparmor_restrict_unprivileged_userns=0
          pipx install "${AIVP_PACKAGE:?Set the repository variable AIVP_PACKAGE to the git URL or wheel of AIVP}"
          npm install --global @anthropic-ai/claude-code

      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false

      - name: Look for a person's approval of this very commit
        id: approval
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          AUTHOR: ${{ github.event.pull_request.user.login }}
        run: |
          gh api --paginate "repos/$GITHUB_REPOSITORY/pulls/$NUMBER/reviews" > "$RUNNER_TEMP/reviews.json"
          approvers=$(jq --slurp --raw-output '
            add | map(select(.user.type == "User" and .user.login != env.AUTHOR and .state != "COMMENTED"))
            | group_by(.user.login) | map(max_by(.id))[]
            | select(.state == "APPROVED" and .commit_id == env.HEAD) | .user.login' "$RUNNER_TEMP/reviews.json")
          for login in $approvers; do
            case $(gh api "repos/$GITHUB_REPOSITORY/collaborators/$login/permission" | jq --raw-output .permission) in
              admin | write) echo "commit=$HEAD" >> "$GITHUB_OUTPUT" ;;
            esac
          done

      - name: Verify
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          SIGNED_OFF: ${{ steps.approval.outputs.commit }}
          TITLE: ${{ github.event.pull_request.title }}
          BODY: ${{ github.event.pull_request.body }}
        run: |
          printf '%s\n\n%s\n' "$TITLE" "$BODY" |
            aivp verify "$BASE..$HEAD" --ci --task-file - --signed-off "$SIGNED_OFF"
