"""How a person's decision on an inbox item takes effect. The kinds of item are in `inbox.items`.

decide       checks a decision, and hands it to the code for the item's kind
replies      sends a decision on a permission or question to its source
answers      checks answers against an agent's questions
grants       allows matching permissions in a person's place, for an hour
edits        whether a grant for edits covers a permission
saved_rules  the rules that Always has saved in a source
"""
