import re
from pathlib import Path


def test_the_tutorial_learns_to_balance():
    text = (Path(__file__).parents[3] / "docs/tutorials/learning.md").read_text()
    names = {"__name__": "tutorial"}
    exec("".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), names)
    assert names["is_up"].mean() > 0.5
