"""One realistic session: a subagent, a failing test run, five changed files and a long report."""

import os
import subprocess

from tests.rig.model import call, script, together

REQUEST = "Invoices are sometimes a cent off. Find out why, fix it, and add tests."
FIRST_WORDS = "I will run the tests first, and have a subagent trace where amounts are rounded."
REPORT_TITLE = "VAT is now rounded once"
LAST_WORDS = "Shall I write the script that reissues them?"

VAT = '''"""Value added tax."""

RATES = {"standard": 0.21, "reduced": 0.09}


def vat(lines, rate="standard"):
    return sum(round(line * RATES[rate], 2) for line in lines)
'''
FIXED_VAT = '''"""Value added tax."""

from decimal import Decimal

from billing.money import to_cents

RATES = {"standard": Decimal("0.21"), "reduced": Decimal("0.09")}


def vat(lines, rate="standard"):
    """Rounded once, on the sum of the lines."""
    return to_cents(sum(lines) * RATES[rate])
'''
MONEY = """from decimal import ROUND_HALF_UP, Decimal

CENT = Decimal("0.01")


def to_cents(amount: Decimal) -> Decimal:
    # Half a cent goes up, as on the printed invoice.
    return amount.quantize(CENT, ROUND_HALF_UP)
"""
NEW_TEST = """from decimal import Decimal

from billing.money import to_cents


def test_half_a_cent_goes_up():
    assert to_cents(Decimal("0.125")) == Decimal("0.13")
"""
GREEN, RED, BOLD, RESET = "\x1b[32m", "\x1b[31m", "\x1b[1m", "\x1b[0m"
CASES = ("empty_invoice", "one_line", "reduced_rate", "credit_note", "large_order")
START = f"{BOLD}=========== test session starts ==========={RESET}\ncollecting ...\r\x1b[Kcollected 6 items\n\n"
PASSES = "".join(f"tests/test_vat.py::test_{case} {GREEN}PASSED{RESET}\n" for case in CASES)
FAILING_RUN = f"""{START}{PASSES}tests/test_vat.py::test_many_small_lines {RED}FAILED{RESET}

{RED}{BOLD}__________ test_many_small_lines __________{RESET}

    \x1b[94mdef\x1b[39m \x1b[92mtest_many_small_lines\x1b[39m():
>       \x1b[94massert\x1b[39m vat([0.35] * 3) == 0.22
{BOLD}{RED}E       assert 0.21 == 0.22{RESET}

{BOLD}{RED}tests/test_vat.py{RESET}:31: AssertionError
{RED}======= {BOLD}1 failed{RESET}, {GREEN}5 passed{RESET}{RED} in 0.14s ======={RESET}
"""
PASSING_RUN = f"{START}{PASSES}\n{GREEN}============ {BOLD}7 passed{RESET}{GREEN} in 0.12s ============{RESET}\n"
FILES = {
    "billing/vat.py": VAT,
    "billing/invoice.py": "from billing.vat import vat\n\n\ndef total(lines):\n    return sum(lines) + vat(lines)\n",
    "CHANGELOG.md": "# Changes\n\n## Unreleased\n",
    "ci/failing.txt": FAILING_RUN,
    "ci/passing.txt": PASSING_RUN,
    "ci/test": "if [ -e billing/money.py ]; then cat ci/passing.txt; else cat ci/failing.txt; exit 1; fi\n",
}
REPORT = f"""## {REPORT_TITLE}

The cent went missing because `vat()` rounded **each line** and then added the results. Three lines of €0.35 each lose
a third of a cent, so the invoice showed €0.21 where the ledger had €0.22.

### What changed

1. Amounts are `Decimal` from the moment that they enter `total()`.
2. Rounding happens in one place:
   - half a cent goes up
   - nothing else calls `round()`

```python
{MONEY}```

| Invoice | Lines | Net | VAT before | VAT now | Why it differed |
|---|--:|--:|--:|--:|---|
| 2026-0412 | 3 | €1.05 | €0.21 | €0.22 | Each line was rounded down |
| 2026-0418 | 40 | €18.00 | €3.60 | €3.78 | Forty small roundings added up |
| 2026-0431 | 1 | €99.00 | €20.79 | €20.79 | It did not |

> Invoices that were already sent keep their old totals. Only new ones use this rule.

### Still to do

- [x] Round once, on the total
- [x] Cover half a cent with a test
- [ ] Reissue the two invoices above

{LAST_WORDS}
"""


def steps(oc):
    search = oc.shell("grep -rn 'round(' billing")
    tracing = oc.delegate("Trace the rounding", search, {"say": "Only `vat()` rounds, once for each line."})
    tests = oc.shell("sh ci/test")
    return [
        {"say": FIRST_WORDS} | tracing,
        tests,
        {"think": "The sum of rounded lines is not the rounded sum."} | call("read", path="billing/vat.py"),
        {"say": "The failure matches the report: `vat()` rounds every line. I will round once, in `Decimal`."}
        | together(oc.write("billing/money.py", MONEY), oc.edit("billing/vat.py", VAT, FIXED_VAT)),
        oc.edit("billing/invoice.py", "    return", "    lines = [Decimal(str(line)) for line in lines]\n    return"),
        together(
            oc.write("tests/test_money.py", NEW_TEST),
            oc.edit("CHANGELOG.md", "## Unreleased\n", "## Unreleased\n\n- VAT is rounded once for each invoice.\n"),
        ),
        tests,
        {"say": REPORT},
    ]


def play(oc):
    """Returns the session's id once it has finished."""
    for name, text in FILES.items():
        (oc.directory / name).parent.mkdir(exist_ok=True)
        (oc.directory / name).write_text(text)
    git = ["git", "-C", oc.directory, "-c", "user.name=rig", "-c", "user.email=rig@example.com"]
    for words in (["add", "."], ["commit", "-qm", "Add billing"]):
        subprocess.run(git + words, check=True, env={"HOME": str(oc.home), "PATH": os.environ["PATH"]})
    session = oc.create("Fix VAT rounding")
    oc.model.scripts[REQUEST] = script(*steps(oc))
    oc.api("POST", f"/api/session/{session}/prompt", {"text": REQUEST})
    oc.finish(session, timeout=120)
    return session
