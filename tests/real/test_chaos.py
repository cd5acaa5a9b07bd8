"""The short chaos run. `python -m tests.chaos` is the long one."""

import pytest

from tests.chaos.faults import WEIGHTS
from tests.chaos.run import Run


@pytest.mark.long
def test_after_one_fault_of_each_kind_our_state_equals_the_scripts_outcome(oc, proxy, new_site):
    run = Run(oc, proxy, new_site(proxy), seed=1).play(len(WEIGHTS))
    assert not run.problems, run.report()
    assert run.driver.confirmed
