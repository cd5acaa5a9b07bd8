import pytest

from inbox.decisions import answers
from inbox.events import Option, Question
from inbox.refusals import Refusal

CHOICE = {"options": [{"label": "SQLite", "value": "lite"}, {"label": "Other"}], "custom": False}


@pytest.mark.parametrize(
    ("about", "typed", "clean"),
    [
        ({}, [" mine ", ""], ["mine"]),
        (CHOICE, ["sqlite"], ["lite"]),
        (CHOICE | {"type": "multiselect"}, ["lite", "SQLite", "Other"], ["lite", "Other"]),
        ({"options": [{"label": "US"}]}, ["us"], ["us"]),
        ({"options": [{"label": "US", "value": "1"}]}, ["US"], ["1"]),
        ({"type": "boolean"}, ["No"], ["false"]),
        ({"type": "number"}, ["2,50"], ["2.5"]),
        ({"type": "integer"}, ["1 000"], ["1000"]),
        ({"hidden": True, "default": True}, [], ["true"]),
    ],
)
def test_an_answer_is_put_in_its_clean_form(about, typed, clean):
    assert answers.clean([Question(text="Q", **about)], [typed]) == [clean]


@pytest.mark.parametrize(
    ("about", "typed", "advice"),
    [
        ({}, [], "one list of answers for each"),
        ({}, [[" "]], "Choose or type"),
        ({}, [["a", "b"]], "takes one answer"),
        ({"required": True}, [[]], "needs an answer"),
        (CHOICE, [["Redis"]], "one of: SQLite, Other"),
        ({"type": "boolean"}, [["maybe"]], "yes or no"),
        ({"type": "integer"}, [["1.5"]], "whole number"),
        ({"type": "number"}, [["1,000"]], "1000 or 1.000"),
        ({"type": "integer", "minimum": 1, "maximum": 10}, [["11"]], "from 1 to 10"),
        ({"min_length": 3}, [["ab"]], "at least 3 characters"),
        ({"type": "multiselect", "max_items": 1}, [["a", "b"]], "at most 1 choices"),
        ({"type": "number"}, [["NaN"]], "not a number"),
    ],
)
def test_a_bad_answer_is_refused_with_its_cure(about, typed, advice):
    with pytest.raises(Refusal, match=advice):
        answers.clean([Question(text="Q", **about)], typed)


def test_a_question_counts_only_while_its_condition_holds():
    when = [{"key": "ship", "op": "eq", "value": True}]
    questions = [Question(text="Ship?", key="ship", type="boolean"), Question(text="Where?", required=True, when=when)]
    assert answers.clean(questions, [["no"], ["Oslo"]]) == [["false"], []]
    assert answers.clean(questions, [["yes"], ["Oslo"]]) == [["true"], ["Oslo"]]


def test_each_option_is_read_a_fixed_number_of_times_however_many_are_chosen():
    reads = []

    class Counted(Option):
        def __getattribute__(self, name):
            reads.append(name)
            return super().__getattribute__(name)

    def reads_for_each(count):
        labels = [str(number) for number in range(count)]
        question = Question(text="Q", type="multiselect", options=[Counted(label=label) for label in labels])
        reads.clear()
        assert answers.clean([question], [labels]) == [labels]
        return len(reads) / count

    assert reads_for_each(10) == reads_for_each(100)
