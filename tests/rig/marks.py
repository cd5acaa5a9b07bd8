import pytest

# For a browser test whose subject is our own page. Other tests cover what differs between the versions.
on_version_2 = pytest.mark.parametrize("oc", [2], indirect=True, ids=["v2"])
