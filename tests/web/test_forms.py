import pytest
from django.http import QueryDict

from inbox.refusals import Refusal
from inbox.web import forms


def read(form, query, **arguments):
    return form.read(QueryDict(query), **arguments)


def test_text_is_kept_as_typed_but_for_what_a_database_refuses():
    data = QueryDict(mutable=True)
    data["text"] = " a\0b\ud800\n"
    assert forms.MessageForm.read(data)["text"] == " a\u2400b\ufffd\n"


@pytest.mark.parametrize("page", ["", "0", "-1", "x", "1.5", "9" * 16, "9" * 5000])
def test_a_page_number_that_makes_no_sense_is_the_first(page):
    assert read(forms.SearchForm, f"page={page}")["page"] == 1


def test_filters_ignore_the_space_around_them_and_the_case_of_keywords():
    filters = read(forms.HistoryFilterForm, "state=+Denied&by=Ann+")
    assert filters == {"project": "", "state": "denied", "kind": "", "by": "Ann"}


def test_each_question_gets_its_options_and_then_its_typed_answer():
    decision = read(forms.DecisionForm, "q0=a&q0=b&own1=+mine+", question_count=2)
    assert decision["action"] == "answer"
    assert decision["answers"] == [["a", "b", ""], ["mine"]]


def test_an_emptied_wording_is_refused_and_a_missing_one_is_not():
    with pytest.raises(Refusal, match="The wording is empty"):
        read(forms.DecisionForm, "action=allow&wording=+", question_count=0)
    assert read(forms.DecisionForm, "action=allow&text=why", question_count=0)["text"] == ""
