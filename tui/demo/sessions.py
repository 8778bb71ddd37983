"""What the sample's agents say and do. The tour follows `rename`, and the rest fill a report."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from grepglass.tui.demo.log_writers import ClaudeSampleLog, QwenSampleLog, SampleLog

OLD_NAME, NEW_NAME = "issue_refund", "refund_order"
REFUNDS, ADMIN = "shop/payments/refunds.py", "shop/admin.py"
OLD_HELPER, NEW_HELPER = "allocate", "split_by_price"
_HELPER_CODE = f'''\
def {NEW_HELPER}(amount, prices):
    """Share an amount out in proportion to prices. The first gets any odd cent."""
    shares = [amount * price // sum(prices) for price in prices]
    return [shares[0] + amount - sum(shares), *shares[1:]]


'''


def _rename(log: ClaudeSampleLog) -> None:
    """Its search for the old name is cut, and its search for a helper tries the wrong words."""
    log.user(f"Rename {OLD_NAME} to {NEW_NAME}, and allow partial refunds.")
    log.read("README.md")
    log.delegate("Trace a payment", "How does money move for an order?", _trace_a_payment)
    log.read(REFUNDS, "shop/models/order.py", "shop/models/item.py", "shop/models/base.py")
    log.read(ADMIN, "shop/auth.py", "shop/db.py", "shop/api/items.py", "tests/api/test_orders.py")
    log.compact(f"Refunds are paid in {REFUNDS}. Next: rename {OLD_NAME}, then refund by item.")

    log.agent("I'll find every use of the old name first.")
    log.call("Bash", command=f"git grep -n {OLD_NAME} | head -20")
    for path in (REFUNDS, "shop/api/orders.py", "docs/refunds.md", "tests/test_refunds.py"):
        log.read(path)
        log.edit(path, OLD_NAME, NEW_NAME)
    log.read(ADMIN, offset=420, limit=120)
    log.edit(ADMIN, OLD_NAME, NEW_NAME)

    log.agent("A partial refund needs each item's share of the total. I'll look for a helper.")
    log.call("Bash", command='git grep -nE "def (split|prorate)"')
    old_head, new_head = f"def {NEW_NAME}(order):", f"def {NEW_NAME}(order, returned=None):"
    log.edit(REFUNDS, old_head, _HELPER_CODE + new_head)
    log.edit(
        REFUNDS,
        "    amount = order.total\n",
        f"    shares = {NEW_HELPER}(order.total, [item.price for item in order.items])\n"
        "    amount = sum(shares[n] for n in returned) if returned else order.total\n",
    )
    log.agent(f"Done. I renamed every use of {OLD_NAME}, and {NEW_NAME} can now refund by item.")


def _trace_a_payment(log: ClaudeSampleLog) -> str:
    log.read(*(f"shop/payments/{name}.py" for name in ("charges", "checks", "ledger")))
    log.read("shop/api/carts.py", "shop/api/invoices.py", "shop/models/invoice.py")
    return "charge_order pays through the gateway, and the ledger records every movement."


def _add_a_column(model: str, column: str, like: str, prompt: str, log: ClaudeSampleLog) -> None:
    """An everyday change, whose search meets generated code and whose read is of a huge file."""
    source, anchor = f"shop/models/{model}.py", f"class {model.title()}Admin:\n"
    log.user(prompt)
    log.call("Grep", pattern=like, output_mode="content")
    log.read(source, ADMIN, f"shop/api/{model}s.py", f"tests/api/test_{model}s.py")
    log.edit(source, "\n\n    def validate", f'\n    {column}: str = ""\n\n    def validate')
    columns = log.repository.read(ADMIN).partition(anchor)[2].partition("]")[0]
    log.edit(ADMIN, f"{columns}]", f'{columns}, "{column}"]')
    log.read(page := f"web/pages/{model.title()}s.tsx")
    log.edit(page, "    </Table>", f'      <Column field="{column}" />\n    </Table>')
    log.read(manual := f"docs/api/{model}s.md")
    log.edit(manual, "|---|---|\n", f"|---|---|\n| `{column}` | text |\n")
    log.agent(f"Each {model} now has a {column}, which the back office shows.")
    log.repository.commit(f"Give each {model} a {column}", log.time + 600)


def _stray_quotes(log: ClaudeSampleLog) -> None:
    log.user("Who calls charge_order and cancel_order?")
    for name in ("charge_order", "cancel_order"):
        log.call("Grep", pattern=f'{name}"', output_mode="content")
        log.call("Grep", pattern=name, output_mode="content")
    log.read("shop/payments/charges.py", REFUNDS)
    log.agent("Both are defined in shop/payments, and no other file names them.")


def _guessed_paths(log: ClaudeSampleLog) -> None:
    log.user("Why is the ledger's balance wrong after a cancelled order?")
    for name in ("ledger.py", "refunds.py"):
        log.read(f"src/{name}")
        log.call("Glob", pattern=f"**/{name}")
        log.read(f"shop/payments/{name}")
    log.agent("Cancelling refunds the whole total, even if the order was charged in two parts.")


def _ignored_class(log: SampleLog) -> None:
    log.user("Could a retry pay a refund twice? Check RetryPolicy.")
    log.call("read_file", file_path=log.absolute("shop/payments/charges.py"))
    log.call("grep_search", pattern="class RetryPolicy")
    log.agent("RetryPolicy is not defined anywhere, so nothing makes retries safe.")


def _nothing_wrong(log: SampleLog) -> None:
    log.user("How long does a customer have to ask for a refund?")
    log.call("grep_search", pattern="timedelta")
    log.call("read_file", file_path=log.absolute(REFUNDS))
    log.agent("Thirty days from payment.")


class ScriptedSession(NamedTuple):
    name: str
    days_ago: float
    log_type: type[SampleLog]
    play: Callable[[Any], None]


def _column(days_ago: int, model: str, column: str, like: str, prompt: str) -> ScriptedSession:
    play = partial(_add_a_column, model, column, like, prompt)
    return ScriptedSession(f"{model}-{column}", days_ago, ClaudeSampleLog, play)


SESSIONS = (
    _column(27, "product", "barcode", "price", "The scanners need a barcode on each product."),
    ScriptedSession("window", 24, QwenSampleLog, _nothing_wrong),
    _column(22, "customer", "phone", "email", "Support wants to see a customer's phone number."),
    ScriptedSession("ledger", 19, ClaudeSampleLog, _guessed_paths),
    _column(16, "shipment", "depot", "order_id", "Record which depot a shipment left from."),
    _column(13, "supplier", "currency", "country", "Let suppliers bill us in their own currency."),
    ScriptedSession("retries", 10, QwenSampleLog, _ignored_class),
    _column(8, "review", "title", "product_id", "Add a title to reviews."),
    ScriptedSession("callers", 6, ClaudeSampleLog, _stray_quotes),
    _column(5, "warehouse", "region", "country", "Group the warehouses by region."),
    _column(3, "invoice", "reference", "order_id", "Put the buyer's own reference on invoices."),
    ScriptedSession("rename", 1 / 24, ClaudeSampleLog, _rename),
)
"""Oldest first. The last is the toured one, and its edits are not yet committed."""
