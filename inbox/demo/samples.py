"""The diffs, terminal output and Markdown that the simulated agents report."""

CART_DIFF = """--- shop/cart.py
+++ shop/cart.py
@@ -12,3 +12,4 @@
 def total(cart):
     prices = [line.price for line in cart.lines]
-    return sum(prices)
+    amount = sum(prices) - cart.discount
+    return round(amount, 2)
"""

CART_LABEL_DIFF = """--- shop/cart.py
+++ shop/cart.py
@@ -1,3 +1,4 @@
 from django.db import models
+from django.utils.translation import gettext_lazy as _
\x20
-EMPTY = "Your cart is empty"
+EMPTY = _("Your cart is empty")
"""

VIEW_DIFF = """--- /dev/null
+++ shop/views/checkout.py
@@ -0,0 +1,10 @@
+from django.shortcuts import redirect, render
+
+from shop.cart import total
+
+
+def checkout(request):
+    cart = request.cart
+    if not cart.lines:
+        return redirect("cart")
+    return render(request, "checkout.html", {"total": total(cart)})
"""

PAGE_DIFF = """--- templates/checkout.html
+++ templates/checkout.html
@@ -4,3 +4,4 @@
 <form method="post">
-  <button>Pay</button>
+  {% csrf_token %}
+  <button>Pay {{ total }}</button>
 </form>
"""

PAGE_LABEL_DIFF = """--- templates/checkout.html
+++ templates/checkout.html
@@ -1,2 +1,3 @@
 {% extends "base.html" %}
-<h1>Checkout</h1>
+{% load i18n %}
+<h1>{% translate "Checkout" %}</h1>
"""

TEST_DIFF = """--- tests/checkout/test_total.py
+++ tests/checkout/test_total.py
@@ -8,2 +8,7 @@
 def test_an_empty_cart_costs_nothing():
     assert total(Cart()) == 0
+
+
+def test_the_discount_is_taken_off(cart):
+    cart.discount = 5
+    assert total(cart) == 37.5
"""

SEARCH_DIFF = """--- shop/search.py
+++ shop/search.py
@@ -20,2 +20,2 @@
 class ProductIndex(Index):
-    fields = ["name"]
+    fields = ["name", "brand", "description"]
"""

INVOICE_DIFF = """--- billing/invoice.py
+++ billing/invoice.py
@@ -40,2 +40,2 @@
 def amount_due(invoice):
-    return sum(round(line.cents * invoice.vat) for line in invoice.lines)
+    return round(sum(line.cents for line in invoice.lines) * invoice.vat)
"""

PLAN = """The view and its page are in place. I will split the rest four ways:

| Part | Where | Done when |
|---|---|---|
| Tests | `tests/checkout/` | They cover the discount |
| Storage | `shop/settings.py` | Orders have a database |
| The cart | `shop/cart.py` | `total` applies the discount |
| Lint | `shop/` | Ruff passes |

The view relies on this from the cart:

```python
def total(cart: Cart) -> Decimal:
    \"\"\"What the customer pays, after the discount.\"\"\"
```

- [x] An empty cart goes back to the cart page
- [x] The form has a CSRF token
- [ ] The total includes the discount
"""


def green(text: str) -> str:
    return f"\x1b[32m{text}\x1b[0m"


def red(text: str) -> str:
    return f"\x1b[1;31m{text}\x1b[0m"


PASSING_TESTS = [
    f"tests/checkout/test_page.py {green('.......')}",
    f"tests/checkout/test_total.py {green('.....')}",
    green("12 passed in 0.84s"),
]
FAILING_TESTS = [
    f"tests/checkout/test_page.py {green('.......')}",
    f"tests/checkout/test_total.py {green('....')}{red('E')}",
    "",
    red("ERROR at setup of test_the_discount_is_taken_off"),
    f"{red('E')}   FileNotFoundError: tests/fixtures/cart.json",
    f"{green('11 passed')}, {red('1 error')} in 0.91s",
]
