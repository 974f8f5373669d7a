import os
import shutil
import subprocess

import pytest

from runner.git.paths import inside
from runner.git.repository import Repository
from runner.model.errors import AivpError
from tests.support.repos import commit, git, write


def test_no_repository_and_no_commit_say_what_to_do(tmp_path):
    with pytest.raises(AivpError, match="git init"):
        Repository.find(tmp_path)
    git(tmp_path, "init", "-q")
    with pytest.raises(AivpError, match="no commit yet"):
        Repository.find(tmp_path).resolve()


@pytest.mark.parametrize("ref", ["nope", "--all", "^HEAD", "HEAD:a.py", "", "a\0b"])
def test_what_names_no_commit_is_refused(root, ref):
    with pytest.raises(AivpError, match="names no commit"):
        Repository.find(root).resolve(ref)


def test_a_range_starts_at_the_merge_base(root):
    fork = git(root, "rev-parse", "HEAD")
    commit(root, {"a.py": "main\n"})
    git(root, "checkout", "-qb", "topic", fork)
    commit(root, {"b.py": "1\n"}, "First\n\nWhy")
    head = commit(root, {"b.py": "2\n"}, "二番目")
    repo = Repository.find(root / "src")
    assert repo.resolve_range("main..topic") == repo.resolve_range("main...") == (fork, head)
    assert repo.messages(fork, head) == ["First\n\nWhy", "二番目"]
    assert (repo.root, repo.branch()) == (root, "topic")


def test_a_shallow_clone_gets_its_remedy(root, tmp_path):
    git(root, "branch", "old")
    commit(root, {"a.py": "a = 2\n"})
    git(tmp_path, "clone", "-q", "--depth=1", "--no-single-branch", root.as_uri(), "clone")
    for given in ("origin/old..HEAD", "HEAD~1..HEAD"):
        with pytest.raises(AivpError, match="--unshallow"):
            Repository.find(tmp_path / "clone").resolve_range(given)


def test_uncommitted_work_is_named_and_never_touched(root, start, picture):
    write(root, {"a.py": "edited\n", "new/x.py": "x\n", "b.py": None, "x.log": "", ".env": "TOKEN=1\n"})
    shutil.rmtree(root / "src")
    (root / "src").symlink_to("new")
    before = picture(root), (root / ".git/index").read_bytes()
    left_out, along = start(root), start(root, dirty=True)
    assert left_out.repo.uncommitted() == [".env", "a.py", "b.py", "new/x.py", "src", "src/c.py"]
    assert (left_out.workspace / "a.py").read_text() == "a = 1\n"
    assert (along.workspace / "a.py").read_text() == "edited\n"
    taken = git(root, "ls-tree", "-r", "--name-only", along.vault.base).split()
    assert taken == [".gitignore", "a.py", "new/x.py", "src"]
    assert (picture(root), (root / ".git/index").read_bytes()) == before


def test_work_that_only_the_index_holds_is_taken_along(root):
    wanted = commit(root, {"src/c.py": "c = 2\n", "a b": "new\n", ".env": "STAGED=1\n"})
    git(root, "sparse-checkout", "set", "other")
    git(root, "reset", "--soft", "HEAD^")
    git(root, "config", "core.fileMode", "false")
    git(root, "update-index", "--chmod=+x", "a.py", "b.py")
    write(root, {"b.py": "b = 2\n", ".env": "NOT_STAGED=1\n"})
    work = Repository.find(root).commit_uncommitted()
    changed = [line.split() for line in git(root, "diff-tree", "-r", wanted, work).splitlines()]
    assert [(line[1], line[-1]) for line in changed] == [("100755", "a.py"), ("100755", "b.py")]


def test_a_merge_in_conflict_is_taken_as_the_files_stand(root):
    git(root, "checkout", "-qb", "topic")
    commit(root, {"a.py": "topic\n", "b.py": "topic\n"})
    git(root, "checkout", "-q", "main")
    commit(root, {"a.py": "main\n", "b.py": None})
    with pytest.raises(subprocess.CalledProcessError):
        git(root, "merge", "topic")
    write(root, {"a.py": "both\n", "b.py": None, "new.py": "new\n"})
    git(root, "add", "--intent-to-add", "new.py")
    repo = Repository.find(root)
    work = repo.commit_uncommitted()
    assert [repo.read(work, name) for name in ("a.py", "b.py", "new.py")] == [b"both\n", None, b"new\n"]


def test_a_ban_on_fetching_is_obeyed(root, tmp_path, start, monkeypatch):
    git(root, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", "--sparse", root.as_uri(), "clone")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "https")
    with pytest.raises(AivpError, match="not allowed"):
        start(tmp_path / "clone")


def test_a_linked_file_is_read_through(root):
    (root / "src/link").symlink_to("../a.py")
    (root / "loop").symlink_to("loop")
    head, repo = commit(root, {}), Repository.find(root)
    assert [repo.read(head, path) for path in ("src/link", "loop", "src", "nope")] == [b"a = 1\n", None, None, None]


def test_a_pin_outlives_gc(root):
    write(root, {"a.py": "edited\n"})
    repo = Repository.find(root)
    repo.pin("run", "base", work := repo.commit_uncommitted())
    git(root, "gc", "-q", "--prune=now")
    assert repo.read(work, "a.py") == b"edited\n"
    repo.unpin("run")
    assert git(root, "for-each-ref", "refs/aivp") == ""


def test_typed_paths(root, tmp_path):
    repo = Repository.find(root)
    (tmp_path / "alias").symlink_to(root)
    for given in ("c.py", "./c.py", "src/c.py", "../src/c.py", str(tmp_path / "alias/src/c.py")):
        assert repo.relative(given, root / "src") == "src/c.py"
    with pytest.raises(AivpError, match="outside"):
        repo.relative("../x", root)


def test_paths_named_by_an_agent(root, tmp_path):
    for given in ("src/c.py", "./src//c.py", f"{root}/src/c.py", "project/src/c.py", "x/../src/c.py"):
        assert inside(root, given, "project") == "src/c.py"
    assert inside(root, "src/c.py", "src") == "src/c.py"
    (root / "out").symlink_to(tmp_path)
    (root / "own").symlink_to(".git")
    for given in ("../x", str(tmp_path / "x"), "out/x", ".git/config", "a/.GIT/x", "own/config", "", ".", "a\0"):
        with pytest.raises(AivpError):
            inside(root, given)


def test_each_run_gets_one_commit_on_its_own_branch(root, start):
    first, second = start(root), start(root)
    delivered = first.deliver({"a.py": "a = 2\n"}, "Fix the price!")
    assert delivered[0] == "aivp/fix-the-price"
    assert second.deliver({"a.py": "a = 2\n"}, "Fix the price!")[0] == "aivp/fix-the-price-2"
    assert first.deliver({}, "Fix the price!") == delivered
    assert git(root, "log", "--format=%s", "--name-only", "main..aivp/fix-the-price") == "Do the task\n\na.py"
    assert git(root, "status", "--porcelain") == git(root, "fsck") == ""


@pytest.mark.parametrize(
    ("title", "branch"),
    [
        ("会員割引を、追加する。", "aivp/会員割引を-追加する"),
        ("?!", "aivp/run0"),
        ("../x.lock @{1} \udcff", "aivp/x-lock-1"),
        ("abcdefgh " * 50, "aivp/abcdefgh-abcdefgh-abcdefgh-abcdefgh"),
        ("割" * 500, "aivp/" + "割" * 40),
    ],
    ids=["japanese", "no words", "forbidden", "long", "one long word"],
)
def test_any_title_gives_a_branch(run, title, branch):
    assert run.deliver({"a.py": "a = 2\n"}, title)[0] == branch


def test_a_branch_named_aivp_and_no_identity(root, run, private_home):
    git(root, "branch", "aivp")
    git(root, "config", "user.useConfigOnly", "true")
    (private_home / ".gitconfig").unlink()
    del run.repo.settings
    assert run.deliver({"a.py": "a = 2\n"})[0] == "aivp-task"
    assert git(root, "log", "-1", "--format=%an", "aivp-task") == "AIVP"


def test_inherited_variables_are_distrusted(root, start, tmp_path, monkeypatch):
    with monkeypatch.context() as inherited:
        for name in ("DIR", "WORK_TREE", "INDEX_FILE", "OBJECT_DIRECTORY", "COMMON_DIR", "EXTERNAL_DIFF"):
            inherited.setenv(f"GIT_{name}", str(tmp_path / "elsewhere"))
        inherited.setenv("GIT_LITERAL_PATHSPECS", "1")
        branch, _ = start(root).deliver({"new.py": "new\n"})
    assert git(root, "show", f"{branch}:new.py") == "new"
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder to another user")
@pytest.mark.unconfined
def test_another_users_repository_needs_safe_directory(root, start, private_home):
    os.chown(root, 12345, 12345)
    with pytest.raises(AivpError, match=r"safe\.directory"):
        Repository.find(root)
    git(private_home, "config", "--global", "safe.directory", str(root))
    assert start(root).deliver({"a.py": "a = 2\n"})[0] == "aivp/task"
