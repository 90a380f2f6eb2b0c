"""The manual's links."""

import re
import unittest

from support import REPOSITORY

README = REPOSITORY / "README.md"
PAGES = sorted((REPOSITORY / "docs").glob("*.md"))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def links(page):
    """Each as the file that it leads to, and the heading there."""
    targets = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"`[^`\n]*`|(?m:^    .*)", "", prose(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


class Links(unittest.TestCase):
    def test_each_leads_to_a_file_and_a_heading(self):
        broken = [f"{page.name}: {target.name}#{anchor}" for page in [README, *PAGES] for target, anchor in links(page)
                  if not target.exists() or (anchor and anchor not in anchors(target))]
        self.assertEqual(broken, [])

    def test_the_readme_leads_to_every_page(self):
        self.assertEqual(set(PAGES) - {target for target, _ in links(README)}, set())
