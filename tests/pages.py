"""The docs as a reader follows them."""

import re
import shlex
import textwrap
from pathlib import Path
from typing import NamedTuple

from fuzzyweb.cli import main

ROOT = Path(__file__).parents[1]
_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)


class Passage(NamedTuple):
    text: str

    @classmethod
    def of(cls, path):
        return cls((ROOT / path).read_text(encoding="utf-8"))

    @property
    def prose(self):
        return _BLOCK.sub("", self.text)

    @property
    def labels(self):
        """What is in bold."""
        return [" ".join(bold.split()) for bold in re.findall(r"\*\*([^*]+)\*\*", self.prose)]

    @property
    def typed(self):
        """What is in backticks."""
        return re.findall(r"`([^`]+)`", self.prose)

    @property
    def sections(self):
        return [Passage(text) for text in re.split(r"^## .*", self.text, flags=re.MULTILINE)[1:]]

    @property
    def steps(self):
        return [Passage(text) for text in re.split(r"^\d\. ", self.text, flags=re.MULTILINE)[1:]]

    def blocks(self, language=""):
        found = _BLOCK.findall(self.text)
        return [textwrap.dedent(code) for named, code in found if named == language]

    def run_python(self):
        """Runs the blocks in order, and gives the names that they leave."""
        names = {}
        for code in self.blocks("python"):
            exec(code, names)
        return names

    def run_commands(self):
        """Runs the lines that call fuzzyweb, but for the server."""
        for line in "".join(self.blocks("sh")).splitlines():
            words = shlex.split(line, comments=True)
            if words[:1] == ["fuzzyweb"] and words[1] != "serve":
                main(words[1:])
