import pytest

from inbox import answers
from inbox.events import Question
from inbox.refusals import Refusal

CHOICE = {"options": [{"label": "SQLite", "value": "lite"}, {"label": "Other"}], "custom": False}


@pytest.mark.parametrize(
    ("about", "typed", "clean"),
    [
        ({}, [" mine ", ""], ["mine"]),
        (CHOICE, ["sqlite"], ["lite"]),
        (CHOICE | {"type": "multiselect"}, ["lite", "SQLite", "Other"], ["lite", "Other"]),
        ({"type": "boolean"}, ["No"], ["false"]),
        ({"type": "number"}, ["2,50"], ["2.5"]),
        ({"type": "integer"}, ["1 000"], ["1000"]),
        ({"hidden": True, "default": True}, [], ["true"]),
    ],
)
def test_an_answer_is_put_in_its_clean_form(about, typed, clean):
    assert answers.clean([Question(text="Q", **about)], [typed]) == [clean]


@pytest.mark.parametrize(
    ("about", "typed", "cure"),
    [
        ({}, [], "one list of answers for each"),
        ({}, [[" "]], "Choose or type"),
        ({}, [["a", "b"]], "takes one answer"),
        ({"required": True}, [[]], "needs an answer"),
        (CHOICE, [["Redis"]], "one of: SQLite, Other"),
        ({"type": "boolean"}, [["maybe"]], "yes or no"),
        ({"type": "integer"}, [["1.5"]], "whole number"),
        ({"type": "number"}, [["1,000"]], "1000 or 1.000"),
        ({"type": "number"}, [["NaN"]], "not a number"),
    ],
)
def test_a_bad_answer_is_refused_with_its_cure(about, typed, cure):
    with pytest.raises(Refusal, match=cure):
        answers.clean([Question(text="Q", **about)], typed)


def test_a_question_counts_only_while_its_condition_holds():
    when = [{"key": "ship", "op": "eq", "value": True}]
    questions = [Question(text="Ship?", key="ship", type="boolean"), Question(text="Where?", required=True, when=when)]
    assert answers.clean(questions, [["no"], ["Oslo"]]) == [["false"], []]
    assert answers.clean(questions, [["yes"], ["Oslo"]]) == [["true"], ["Oslo"]]
