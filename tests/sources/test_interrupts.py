from threading import Event
from unittest.mock import Mock

from inbox.sources import Ref, Unreachable
from inbox.sources.opencode.v1.source import OpenCode1
from tests.rig.wait import until


def test_version_1_is_told_again_while_the_first_abort_waits_for_the_children():
    paths, done = [], Event()

    def call(method, path):
        paths.append(path)
        if len(paths) == 1:
            until(lambda: len(paths) > 1)
            done.set()
        else:
            raise Unreachable("Only the first abort's answer counts.")

    OpenCode1(Mock(call=call)).interrupt(Ref("ses_a", "/shop"))

    assert done.is_set()
    assert set(paths) == {"/session/ses_a/abort"}
