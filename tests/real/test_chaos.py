"""The short chaos run. `python -m tests.chaos` is the long one."""

import pytest

from tests.chaos.claude_code import FAULTS, ClaudeRun
from tests.chaos.clocks import with_clock_ahead
from tests.chaos.faults import WEIGHTS
from tests.chaos.run import Run


@pytest.mark.long
def test_after_one_fault_of_each_kind_our_state_equals_the_scripts_outcome(oc, proxy, new_site):
    site = new_site(proxy, program=with_clock_ahead(90 if oc.major == 1 else -90))
    run = Run(oc, proxy, site, seed=1).play(len(WEIGHTS))
    assert not run.problems, run.report()
    assert run.driver.confirmed


@pytest.mark.long
def test_after_one_fault_of_each_kind_claude_codes_requests_messages_and_tokens_are_right(claude, new_site):
    run = ClaudeRun(claude, new_site(claude), seed=1).play(len(FAULTS))
    assert not run.problems, run.report()
    assert run.decisions["here"]
