"""Every method's settings do what its declaration says."""

import math

import pytest

import engine
from engine.methods import get_method
from tests.engine.methods.contract import (
    asking_for,
    assert_plain_line,
    every_method,
    result_or_refusal,
    three_groups,
)

DATA, _ = three_groups(size=12)
DATA -= DATA.min()
NEED_THEIR_OWN_DATA = ("haversine", "precomputed", "jaccard")


def setting(name, parameter, value):
    """Settings under which `parameter` has an effect."""
    enabling = {parameter.only_when[0]: parameter.only_when[1][0]} if parameter.only_when else {}
    return {**asking_for(name, 3), **enabling, parameter.name: value}


def other_choices(name):
    return [
        {parameter.name: value} for parameter in get_method(name).parameters for value in parameter.choices
    ]


def refused_values(parameter):
    if parameter.kind in ("choice", "choices", "flag"):
        return ["no such choice", 7]
    if parameter.kind == "partitions":
        return ["text", [[0, 1]], [[0, 1], [0]], [[math.inf]] * len(DATA)]
    values = [parameter.minimum - 1, math.nan, math.inf, "many", True]
    values += [parameter.minimum] if parameter.above_minimum else []
    values += [parameter.maximum + 1] if parameter.maximum < math.inf else []
    return values + ([parameter.minimum + 0.5] if parameter.kind == "int" else [])


def extreme_values(parameter):
    """The largest whole numbers are left out: they are counts of work, and slow."""
    if parameter.kind == "int":
        return [parameter.minimum + parameter.above_minimum]
    if parameter.kind == "float":
        return [parameter.minimum + 1e-9 * parameter.above_minimum, min(parameter.maximum, 1e300)]
    return []


@every_method
def test_the_form_can_be_built_from_the_declaration(name):
    method = get_method(name)
    assert method.name == name and method.label and method.summary.endswith(".")
    assert len({parameter.name for parameter in method.parameters}) == len(method.parameters)
    for parameter in method.parameters:
        assert parameter.label and parameter.help.endswith(".")
        assert parameter.checked(parameter.default) == parameter.default
        assert bool(parameter.choices) == (parameter.kind in ("choice", "choices"))
        if parameter.only_when:
            other, values = parameter.only_when
            assert [method.parameter(other).checked(value) for value in values] == list(values)


@every_method
def test_the_memory_estimate_grows_and_lets_a_million_rows_run(name):
    method = get_method(name)
    settings = method.checked(asking_for(name, 5))
    assert 0 < method.memory(100, 4, settings) < method.memory(1_000_000, 4, settings) < 8e9


@every_method
def test_a_setting_outside_its_limits_is_refused(name):
    for parameter in get_method(name).parameters:
        for value in refused_values(parameter):
            with pytest.raises(engine.InputError) as refusal:
                engine.cluster(DATA, name, **setting(name, parameter, value))
            assert_plain_line(str(refusal.value))


@every_method
def test_a_mistyped_setting_is_refused_by_name(name):
    with pytest.raises(engine.InputError, match="no setting 'clusterz'"):
        engine.cluster(DATA, name, clusterz=3)


@every_method
def test_a_setting_at_its_limit_gives_a_result_or_a_refusal(name):
    results = [
        result_or_refusal(DATA, name, **setting(name, parameter, value))
        for parameter in get_method(name).parameters
        for value in extreme_values(parameter)
    ]
    assert any(results)


@every_method
def test_every_choice_on_the_form_works(name):
    for parameter in get_method(name).parameters:
        for value in (True, False) if parameter.kind == "flag" else parameter.choices:
            if value not in (parameter.default, *NEED_THEIR_OWN_DATA):
                # A choice may rule out another's default, as a distance rules out Ward linkage.
                tries = ({**other, **setting(name, parameter, value)} for other in [{}, *other_choices(name)])
                results = (result_or_refusal(DATA, name, **settings) for settings in tries)
                assert any(result and result.settings[parameter.name] == value for result in results), value
