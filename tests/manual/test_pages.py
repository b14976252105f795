"""Every example has a test, every link leads somewhere, and the reference agrees with the headers."""

import re

import pytest
from blocks import ROOT, Block, blocks, pages, read, split
from kinds import COMPILED, ELSEWHERE, NOT_RUN, SHELL, commands_of
from programs import blocks_in_contexts

HEADERS = sorted(path.name for path in (ROOT / "include").glob("*.h"))
C_NAME = r"\b(?:loom|LOOM)_\w+"


def test_blocks_are_found_in_lists_and_within_longer_fences():
    prose, found = split("page", "- a\n  ```c\n  one\n  ```\n````\n```\n````\nb")
    assert (prose, found) == ("- a\nb", [Block("page", 3, "c", "one\n"), Block("page", 6, "", "```\n")])
    with pytest.raises(ValueError, match="page:2"):
        split("page", "a\n```c\none")


def test_every_block_is_of_a_kind_that_is_run():
    assert not [str(block) for block in blocks() if block.language not in (*SHELL, *COMPILED, *ELSEWHERE, *NOT_RUN)]


def test_every_block_of_code_has_a_context():
    placed = blocks_in_contexts()
    assert not [str(block) for block in blocks() if block.language in COMPILED and block not in placed]


def test_whatever_is_excused_is_still_in_the_manual():
    commands = {command for block in blocks() if block.language in SHELL for command in commands_of(block)}
    assert not set(NOT_RUN) - commands - {block.language for block in blocks()}


def anchors(page):
    """As GitHub makes them: a heading that repeats is numbered."""
    headings = re.findall(r"^#+ (.+)$", read(page)[0], re.M)
    names = [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {f"{name}-{names[:i].count(name)}" if name in names[:i] else name for i, name in enumerate(names)}


def test_every_relative_link_leads_to_a_file_and_a_heading():
    links = [(page, link) for page in pages() for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", read(page)[0])]
    broken = []
    for page, link in links:
        path, _, anchor = link.partition("#")
        target = ((ROOT / page).parent / path).resolve() if path else ROOT / page
        if not target.exists() or (anchor and anchor not in anchors(target.relative_to(ROOT))):
            broken.append(f"{page}: {link}")
    assert links
    assert not broken


def code_of(header):
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", (ROOT / "include" / header).read_text(), flags=re.S)


def declared_in(header):
    """Its functions, types and constants."""
    patterns = (
        r"^LOOM_API [^(]*?(loom_\w+)\(",
        r"^typedef [^;{]*?(loom_\w+)",
        r"^#define (LOOM_\w+) ",
        r"(LOOM_\w+) = ",
    )
    return {name for pattern in patterns for name in re.findall(pattern, code_of(header), re.M)} - {"LOOM_API"}


def reference_sections():
    parts = re.split(r"^## (.+)$", read("docs/reference.md")[0], flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


@pytest.mark.parametrize("header", HEADERS)
def test_the_reference_lists_exactly_the_names_of_a_header(header):
    assert set(re.findall(C_NAME, reference_sections()[header])) == declared_in(header)


def test_the_cpp_names_of_the_reference_are_in_the_cpp_headers():
    words = set(re.findall(r"\w+", " ".join(code_of(path) for path in (ROOT / "include").rglob("*.hpp"))))
    cells = re.findall(r"^\|[^|]*\|([^|]*)\|[^|]*\|$", read("docs/reference.md")[0], re.M)
    listed = {word for cell in cells for name in re.findall("`(.*?)`", cell) for word in re.findall(r"\w+", name)}
    assert "wrap_vulkan" in listed
    assert not listed - words


def test_the_limits_that_have_names_have_the_headers_values():
    defined = re.findall(r"^#define (LOOM_\w*MAX_\w+) (\d+)", "\n".join(map(code_of, HEADERS)), re.M)
    stated = re.findall(r"(\d+): `(LOOM_\w+)`", read("docs/limits.md")[0])
    assert defined
    assert {name: value for value, name in stated} == dict(defined)
