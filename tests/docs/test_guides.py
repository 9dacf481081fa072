"""The guides, the README and the reference pages' examples show what their commands really print."""

import pytest

from tests.walkthrough import ROOT, Step, is_shown_by, replay, steps_of

GUIDES = sorted((ROOT / "docs" / "guides").glob("*.md"))
PAGES_AFTER_THE_DEMO = [
    "README.md",
    "docs/cleaning.md",
    "docs/closed-models.md",
    "docs/compare.md",
    "docs/diff.md",
    "docs/publishing.md",
    "docs/registry.md",
    "docs/reports.md",
    "docs/reviews.md",
    "docs/suites.md",
]


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
def test_a_guide_shows_what_its_commands_print(page, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    replay(page)


@pytest.mark.parametrize("page", PAGES_AFTER_THE_DEMO)
def test_an_example_shows_what_its_commands_print(page, cli):
    cli("demo")
    replay(ROOT / page)


def test_a_page_is_read_as_commands_with_their_exit_codes_and_output():
    text = "```console\n$ false  # exits with 1\n$ echo a\na\n```\n\n```text\n$ not run\n```\n"
    assert steps_of(text) == [Step("false", 1, ""), Step("echo a", 0, "a\n")]


@pytest.mark.parametrize(
    ("shown", "is_true"),
    [
        ("16 of 48 items\nmethod:a1|done", True),
        ("16 of\n  48 items method:...|done", True),
        ("...\nmethod:a1|done", True),
        ("15 of 48 items\n...", False),
        ("... 8 items ...", False),
        ("16 of 48 items", False),
        ("... done ... 48 ...", False),
    ],
)
def test_only_line_breaks_and_marked_gaps_may_differ(shown, is_true):
    assert is_shown_by(shown, "16 of 48 items\nmethod:a1|done\n") is is_true


@pytest.mark.parametrize("block", ["$ echo new\nold", "$ false", "$ true  # exits with 1"])
def test_a_stale_page_fails(block, tmp_path):
    page = tmp_path / "stale.md"
    page.write_text(f"```console\n{block}\n```\n")
    with pytest.raises(AssertionError, match=r"stale\.md"):
        replay(page)
