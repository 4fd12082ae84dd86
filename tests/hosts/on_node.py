"""The manual's port in JavaScript has the faults that the manual says, and no others."""

import re
from pathlib import Path

import clipbpe_explained as bpe
from clipbpe_explained.data import CLIP_TABLE

PAGE = Path(__file__).parents[2] / "docs" / "verify.md"


def test_the_port_in_the_manual(tmp_path):
    port = tmp_path / "port.js"
    source = re.search(r"```js\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1]

    def slips(source):
        port.write_text(source, encoding="utf-8")
        result = bpe.verify(["node", str(port), str(CLIP_TABLE)], waive="clean", entries=1000)
        return [failure.slip or failure.text for failure in result.failures]

    zero, special, unnamed = slips(source)
    assert "rank 0" in zero
    assert unnamed == "\u0345"
    assert special == "Its pattern lacks the special tokens."
    assert slips(source.replace("|| Infinity", "?? Infinity")) == [special, unnamed]
