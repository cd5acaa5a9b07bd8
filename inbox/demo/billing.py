"""Two trees of a second project, of which one asks the other a question."""

from inbox.client.agent import Agent
from inbox.demo import samples
from inbox.demo.acting import begin, edit, keep_replying, run_command, work


def import_prices(agent: Agent) -> None:
    with begin(agent, "Import the price list", "/code/billing", "main", "Import this year's prices.") as session:
        run_command(session, "python import_prices.py prices.csv", ["1,204 prices imported"])
        session.say("I read `prices.csv`.\n\nAll 1,204 prices are imported. Shall I delete the old price table?")
    keep_replying(session, "Whole cents, in an integer column.")


def fix_rounding(agent: Agent) -> None:
    prompt = "Some invoices are a cent off. Find out why, and fix it."
    with begin(agent, "Fix rounding in invoices", "/code/billing", "main", prompt) as session:
        work(session, "grep", "billing/invoice.py:41", 1, pattern="round(")
        answer = session.ask("Import the price list", "Do you store prices as cents, or as decimals?")
        session.say(f"I was told: {answer}" if answer else "I got no answer, so I will assume cents.")
        edit(session, "billing/invoice.py", samples.INVOICE_DIFF)
        run_command(session, "pytest billing -q", [samples.green("38 passed in 1.12s")], seconds=1)
        session.say("Invoices now round once, on the total.")
    keep_replying(session)
