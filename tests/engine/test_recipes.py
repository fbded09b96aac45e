"""Recipes repeat an analysis, and say what is wrong when they are edited by hand."""

import json
import random
from pathlib import Path

import pytest

from engine import InputError
from engine.methods import METHOD_NAMES, get_method
from engine.prepare.settings import ColumnSpec, Preparation
from engine.recipe import LARGEST_RECIPE, load_recipe, recipe_of, save_recipe
from engine.tables.reading import read_pasted, read_table
from engine.tables.table import ReadOptions
from resources import SAMPLES
from tests.engine.cli.command_line import summary_of, write_groups
from tests.engine.methods.contract import assert_plain_line
from tests.engine.mutations import damaged_bytes, damaged_document

HEAD = '"format": "cluster-studio recipe", "version": 1'
CHOSEN = ReadOptions(missing_codes=("-99",))
SPECS = map(
    ColumnSpec,
    ("عرض", "height", "weight", "kind"),
    ("feature", "ignored", "feature", "known"),
    ("number", "number", "number", "category"),
)
PREPARATION = Preparation(tuple(SPECS), "robust", "drop", True, 2)


@pytest.fixture
def table(tmp_path):
    source = write_groups(tmp_path / "in.csv", heading="عرض,height,weight,kind")
    return read_table(source, CHOSEN)


@pytest.fixture
def path(tmp_path, table):
    save_recipe(tmp_path / "r.json", recipe_of(table, PREPARATION, "kmeans", {"k": 3}, CHOSEN))
    return tmp_path / "r.json"


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_a_recipe_comes_back_with_every_default_spelt_out(method, table, path):
    save_recipe(path, recipe_of(table, PREPARATION, method, {}))
    recipe = load_recipe(path)
    assert (recipe.method, recipe.preparation_for(table)) == (method, PREPARATION)
    assert recipe.settings == {
        parameter.name: parameter.default for parameter in get_method(method).parameters
    }
    assert recipe.read_options.missing_codes == ("-99",)
    assert "عرض" in path.read_text(encoding="utf-8")


def test_next_months_file_has_other_columns_in_another_order(path):
    other = read_pasted("extra\tWeight \tعرض\n1.5\t2.5\t3.5\n4.5\t1.5\t0.5")
    assert load_recipe(path).preparation_for(other).roles == ("ignored", "feature", "feature")
    assert load_recipe(path).notes_for(other) == (
        'The recipe names the column "kind", which Pasted cells lacks.',
    )


def test_next_months_file_is_saved_in_another_way(path, table):
    other = path.with_name("other.csv")
    text = table.path.read_text(encoding="utf-8").replace(",", ";").replace(".", ",")
    other.write_text("Monthly figures\n\n" + text, encoding="utf-16")
    assert summary_of(other, "--recipe", path)["scores"] == summary_of(table.path, "--recipe", path)["scores"]


def test_a_way_of_reading_that_the_user_chose_is_kept(path, table):
    summary_of(table.path, "--method", "kmeans", "--decimal", "point", "--save-recipe", path)
    assert load_recipe(path).read_options == ReadOptions(decimal=".")


def test_a_file_that_lacks_a_feature_is_refused(path):
    with pytest.raises(InputError, match=r'no column "weight". Did you mean "weights"'):
        load_recipe(path).preparation_for(read_pasted("weights\tعرض\n2.5\t3.5\n1.5\t0.5"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_short_recipe_typed_in_any_editor(path, table, encoding):
    entries = '"method": "KMeans", "settings": {"k": "2"}, "ignored": "height", '
    entries += '"components": "2", "reading": {"missing_codes": [-99]}'
    path.write_text(f"{{{HEAD},\r\n{entries}}}", encoding=encoding)
    recipe = load_recipe(path)
    assert (recipe.method, recipe.settings, recipe.read_options.missing_codes) == (
        "kmeans",
        {"k": 2},
        ("-99",),
    )
    assert recipe.steps.components == 2
    assert recipe.preparation_for(table).roles[:3] == ("feature", "ignored", "feature")


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ('\n"method": "kmeans"\n"scale": "none"', "line 3, column 1"),
        ('"featurs": ["a"]', 'Did you mean "features"'),
        ('"features": []', "at least one column"),
        ('"features": [["a"]]', '"features" must be a list of texts'),
        ('"scale": "big"', "one of auto, zscore, minmax, robust, none"),
        ('"scale": "none", "scale": "robust"', "twice"),
        ('"log_skewed": "no"', "true or false"),
        ('"components": 1.5', "whole number"),
        ('"components": NaN', "whole number"),
        ('"known_column": ["a", "b"]', "one column"),
        ('"reading": {"header_row": -1}', '"reading.header_row"'),
        ('"method": "kmeans", "settings": {"k": 0}', "from 1 to"),
        ('"method": "kmeans", "settings": {"m": 2}', "no setting 'm'"),
        ('"method": "evidence", "settings": {"members": {}}', '"settings.members"'),
        pytest.param('"settings": ' + "[" * 100_000, "too deep", id="deep"),
        pytest.param('"ignored": "' + "x" * LARGEST_RECIPE + '"', "larger than 20 MB", id="large"),
    ],
)
def test_a_slip_of_the_hand_is_named(path, entries, cause):
    path.write_text(f"{{{HEAD}, {entries}}}")
    with pytest.raises(InputError, match=r"^The recipe r\.json") as refusal:
        load_recipe(path)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": "cluster-studio recipe", "version": 3, "new": 1}', "newer Cluster Studio"),
        ("[1]", "not a recipe"),
    ],
)
def test_another_kind_of_file_is_refused(path, text, cause):
    path.write_text(text)
    with pytest.raises(InputError, match=cause):
        load_recipe(path)


def test_a_recipe_cut_off_anywhere_is_refused(path):
    whole = path.read_bytes().rstrip()
    for length in range(0, len(whole), 3):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match=r"cut off|UTF-8"):
            load_recipe(path)


def test_a_damaged_recipe_is_used_or_refused(path, table):
    whole, dice, refusals = path.read_bytes(), random.Random(0), 0
    for turn in range(400):
        edited = json.dumps(damaged_document(json.loads(whole), dice)).encode()
        path.write_bytes(damaged_bytes(whole, dice) if turn % 3 == 0 else edited)
        try:
            recipe = load_recipe(path)
            options = recipe.read_options
            recipe.preparation_for(table if options == CHOSEN else read_table(table.path, options))
        except InputError as error:
            assert_plain_line(str(error))
            refusals += 1
    assert 200 < refusals < 400


def test_a_version_1_recipe_keeps_its_answer():
    """The figures are those that release 1.0 printed when it saved the recipe."""
    summary = summary_of(
        SAMPLES[0].path, "--recipe", Path(__file__).parent / "data" / "penguins_version1.json"
    )
    assert summary["sizes"] == [123, 111, 108]
    assert summary["statistics"]["inertia"] == pytest.approx(720.2150502397003)


def test_a_short_version_1_recipe_keeps_the_defaults_of_its_time(path):
    path.write_text(f"{{{HEAD}}}")
    answers = "\n".join(
        f"{row % 7}.5\t{'yes' if row % 2 else 'no'}\t{'ab'[row % 3 > 0]}" for row in range(30)
    )
    preparation = load_recipe(path).preparation_for(read_pasted(f"size\tnew\tsort\n{answers}"))
    assert (preparation.scale, preparation.roles) == ("zscore", ("feature", "ignored", "ignored"))
