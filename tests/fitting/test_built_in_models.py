"""Each script gives the model that is shipped, and cross-validation finds it as good as it was."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from sentrank.engine.text.unicode import DATA

SCRIPTS = Path(__file__).parents[2] / "scripts"
FLOORS = {
    "blend": {"gum": 0.293, "cnndm": 0.316, "scitldr": 0.3, "orangesum": 0.288, "dialogsum": 0.293}
    | {"aclsum": 0.512, "pcc": 0.252, "scisummnet": 0.461, "squality": 0.407, "qmsum": 0.308}
    | {"pcc with trees": 0.258},
    "group": {"opinosis": 0.326, "multinews": 0.455, "fewsum": 0.302},
    "induction": {"gum, marcu": 0.305, "gum, pagerank": 0.35, "gum, indegree": 0.366},
    "phrase": {"inspec": 0.368, "semeval2010": 0.276, "wikinews_fr": 0.46},
    "question": {"nq_open": 0.84, "xquad_en": 0.925, "xquad_de": 0.885, "xquad_zh": 0.985}
    | {"hotpotqa": 0.73, "musique": 0.26, "retrievalqa": 0.8},
}


def shipped(name):
    return json.loads((DATA / "models" / f"{name}.json").read_bytes())


def numbers(value, place=()):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {at: n for key, own in items for at, n in numbers(own, (*place, key)).items()}
    return {} if isinstance(value, str) else {place: value}


@pytest.mark.slow
@pytest.mark.parametrize("name", FLOORS)
def test_the_script_gives_the_shipped_model(corpora, tmp_path, name):
    script = [sys.executable, SCRIPTS / f"fit_{name}.py", corpora, "-o", tmp_path / "model.json"]
    subprocess.run(script, check=True, capture_output=True)
    fitted = json.loads((tmp_path / "model.json").read_bytes())
    for corpus, least in FLOORS[name].items():
        assert fitted["fit"]["cross_validation"][corpus] >= least, corpus
    found = numbers(fitted)
    for place, value in numbers(shipped(name)).items():
        assert found.get(place, 0) == pytest.approx(value, abs=0.04, rel=0.05), place
