"""A project that is cut off, damaged or from the future is refused in one line."""

import io
import random
import zipfile

import numpy as np
import pytest

import engine
from engine import InputError
from engine.analysis.assign import assign_rows
from engine.analysis.labelled import labelled_columns
from engine.analysis.narrative import methods_paragraph
from engine.project import archive, load_project, save_project, saving
from engine.support import memory
from tests.engine.methods.contract import assert_plain_line
from tests.engine.mutations import damaged_bytes, damaged_document
from tests.engine.project.projects import assert_same_run, parts_of, small_table, varied_project, write_parts


@pytest.fixture(scope="module")
def project():
    return varied_project()


@pytest.fixture
def path(tmp_path, project):
    save_project(tmp_path / "work.cstudio", project)
    return tmp_path / "work.cstudio"


def refusal(path):
    with pytest.raises(InputError, match=r"^work\.cstudio cannot be opened") as refused:
        load_project(path)
    assert_plain_line(str(refused.value))
    return str(refused.value)


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def with_value(array, place, value):
    array[place] = value
    return array


def test_a_file_from_a_newer_release(path):
    write_parts(path, {"format": "cluster-studio project", "version": 3, "runs": "changed"}, {})
    assert "newer Cluster Studio" in refusal(path)


def test_a_file_that_is_no_project_or_is_gone(path):
    with zipfile.ZipFile(path, "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    assert "not a project" in refusal(path)
    path.unlink()
    assert "No such file" in refusal(path)


def test_a_file_cut_off_anywhere(path):
    whole = path.read_bytes()
    for length in [*range(0, len(whole), 97), len(whole) - 1]:
        path.write_bytes(whole[:length])
        assert "cut off" in refusal(path)


def test_a_file_past_the_limits_or_the_memory(path, monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 10**6)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as large:
        large.writestr("arrays/large.npy", bytes(40 * 10**6))
    assert "needs about 40 MB of memory" in refusal(path)
    monkeypatch.setattr(archive, "LARGEST_UNPACKED", 30 * 10**6)
    assert "may hold 30 MB" in refusal(path)


@pytest.mark.parametrize(("run", "name"), [(0, "m"), (1, "epsilon")])
def test_a_run_that_lacks_a_setting_which_it_found(path, run, name):
    index, parts = parts_of(path)
    del index["runs"][run]["result"]["settings"][name]
    write_parts(path, index, parts)
    assert f'settings.{name}" is missing' in refusal(path)


def test_a_project_too_large_to_open_is_not_saved(path, project, monkeypatch):
    before = path.read_bytes()
    monkeypatch.setattr(saving, "LARGEST_INDEX", 1000)
    with pytest.raises(InputError, match="project was not saved"):
        save_project(path, project)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("run", "key", "damage"),
    [
        (0, "labels", lambda labels: labels[1:]),
        (0, "labels", lambda labels: labels.astype(float)),
        (0, "labels", lambda labels: labels.astype(object)),
        (0, "labels", lambda labels: with_value(labels, 0, -2)),
        (0, "labels", lambda labels: with_value(labels, 0, 2**30)),
        (0, "centers", lambda centres: centres[:2]),
        (0, "centers", lambda centres: with_value(centres, 0, np.nan)),
        (0, "memberships", lambda shares: shares[:, :2].copy()),
        (0, "memberships", lambda shares: shares * 2),
        (1, "core", lambda core: core[:, None]),
        (2, "linkage", lambda tree: tree[1:]),
        (2, "linkage", lambda tree: with_value(tree, (0, 0), 10**6)),
        (2, "linkage", lambda tree: with_value(tree, (0, 0), tree[0, 1])),
        (2, "linkage", lambda tree: with_value(tree, (0, 3), 9)),
        (2, "linkage", lambda tree: with_value(tree, (0, 2), np.nan)),
    ],
)
def test_an_array_that_does_not_fit(path, run, key, damage):
    index, parts = parts_of(path)
    result, name = index["runs"][run]["result"], f"arrays/damaged {key}.npy"
    parts[name] = npy(damage(np.load(io.BytesIO(parts[result[key]]))))
    result[key] = name
    write_parts(path, index, parts)
    assert key in refusal(path)


def test_damage_on_the_disk_never_changes_a_result(path, project):
    whole, dice, refusals = path.read_bytes(), random.Random(0), 0
    for _ in range(150):
        path.write_bytes(damaged_bytes(whole, dice))
        try:
            loaded = load_project(path, lazily=True)
        except InputError as error:
            assert_plain_line(str(error))
            refusals += 1
        else:
            for run, original in zip(loaded.runs, project.runs, strict=True):
                assert_same_run(run, original)
    assert refusals > 100


def edited(path, index, parts, dice):
    """Write the project as a faulty tool might, with right checksums."""
    if dice.random() < 0.7:
        write_parts(path, damaged_document(index, dice), parts)
    else:
        name = dice.choice([name for name in sorted(parts) if name.endswith(".npy")])
        write_parts(path, index, parts | {name: damaged_bytes(parts[name], dice)})


def use(project):
    for run in project.runs:
        assert len(labelled_columns(run)["cluster"]) == run.dataset.table.row_count
        assert methods_paragraph(run)
        assign_rows(run, small_table())
        if run.result.linkage is not None:
            engine.recut(run.result, run.dataset.matrix, 2)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_an_edited_project_is_usable_or_refused(path):
    (index, parts), dice, refusals = parts_of(path), random.Random(0), 0
    for _ in range(60):
        edited(path, index, parts, dice)
        try:
            use(load_project(path))
        except InputError as error:
            assert_plain_line(str(error))
            refusals += 1
    assert 18 < refusals < 60
