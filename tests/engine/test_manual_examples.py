"""The manual's examples run as printed, and its generated page is current."""

import re
import shlex
import shutil

import pytest

from docs import make_parameters
from engine.recipe import load_recipe
from resources import SAMPLES
from tests.conftest import QT_ADVICE
from tests.engine.cli.command_line import ROOT, call, in_own_process, summary_of


@pytest.fixture(autouse=True)
def among_the_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for sample in SAMPLES:
        shutil.copy(sample.path, tmp_path)


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def examples(name, language):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)
    assert blocks
    return blocks


def commands(drawing):
    lines = "".join(examples("command-line.md", "sh")).splitlines()
    return [shlex.split(line)[1:] for line in lines if ("--figure" in line) == drawing]


def test_the_commands():
    for words in commands(drawing=False):
        status, output, errors = call(*words)
        assert (status, errors) == (0, "") and output, words


@pytest.mark.skipif(bool(QT_ADVICE), reason=QT_ADVICE)
def test_the_command_that_draws_needs_no_display(tmp_path):
    (words,) = commands(drawing=True)
    code = "import os\nos.chdir(sys.argv.pop(1))\nsys.exit(main.main())"
    done = in_own_process(code, tmp_path, *words, PYTHONPATH=str(ROOT), DISPLAY="", QT_QPA_PLATFORM="")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "iris.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "iris.pdf").read_bytes().startswith(b"%PDF")


def test_the_manual_lists_every_option_and_json_key():
    options = set(re.findall(r"--[a-z-]+", call("run", "--help")[1] + call("experiment", "--help")[1])) - {
        "--help"
    }
    assert options <= set(re.findall(r"`(--[a-z-]+)", page("command-line.md")))
    assert all(f"`{key}`" in page("command-line.md") for key in summary_of("iris.csv", "--method", "kmeans"))


def test_the_python_examples(tmp_path):
    exec("\n".join(examples("python.md", "python")), {})
    assert (tmp_path / "labelled.xlsx").exists()


def test_the_recipes(tmp_path):
    for text in examples("projects.md", "json"):
        (tmp_path / "recipe.json").write_text(text, encoding="utf-8")
        summary = summary_of("customers.csv", "--recipe", "recipe.json")
        assert summary["clusters"] == load_recipe("recipe.json").settings["k"]


def test_the_page_of_settings_is_current():
    assert page("parameters.md") == make_parameters.page(), "Run: python -m docs.make_parameters"


def test_every_link_leads_somewhere():
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for source in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for file, anchor in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", source.read_text(encoding="utf-8")
        ):
            target = source.parent / file if file else source
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{source.name}: {file}#{anchor}")
    assert not broken
