"""Print requirements for a test of the lower bounds: each of those as a pin, and the test tools."""

import re
import tomllib
from pathlib import Path

# These ask for newer libraries than sentrank does.
LEFT_OUT = ("datasets", "datatrove", "sentence-transformers")

if __name__ == "__main__":
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    for extra, requirements in {
        "": project["dependencies"],
        **project["optional-dependencies"],
    }.items():
        for requirement in requirements:
            if requirement.startswith((project["name"], *LEFT_OUT)):
                continue
            if bound := re.fullmatch(r"(.+?)>=([\d.]+)(?:,.*)?", requirement):
                print(f"{bound[1]}=={bound[2]}")
            elif extra == "test":
                print(requirement)
