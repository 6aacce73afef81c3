import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("number", range(3))
def test_the_python_examples_read_the_sample(number, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(EXAMPLES[number], {})
    assert "PHỞ" in capsys.readouterr().out
