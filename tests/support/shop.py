"""A small web shop to search, for the app's tests and for the screenshots."""

import os
import time

from support.trees import write_tree

AUTH = '''"""Logins, sessions and passwords."""

import hashlib
import hmac

from shop.routing import public, redirect

SESSION_HOURS = 12


def check_password(user, password):
    """Compare in constant time, so that timing gives nothing away."""
    digest = hashlib.scrypt(password.encode(), salt=user.salt, n=2**14, r=8, p=1)
    return hmac.compare_digest(digest, user.password_hash)


@public
def handle_login(request):
    user = request.users.named(request.form["name"])
    if user is None or not check_password(user, request.form["password"]):
        return redirect("/login", error="Wrong name or password")
    request.session.start(user, hours=SESSION_HOURS)
    return redirect("/account")


def handle_logout(request):
    request.session.end()
    return redirect("/")
'''
BILLING = '''"""Invoices, cards and refunds."""

VAT = 0.2


def handle_checkout(request):
    invoice = request.basket.invoice(vat=VAT)
    return request.cards.charge(invoice)


def handle_refund(request):
    """Send the money back to the card that paid."""
    return request.cards.refund(request.invoice)
'''
_THINGS = ("order", "basket", "coupon", "review", "parcel", "address", "product", "wishlist")
_DEEDS = (
    *("create", "read", "update", "delete", "list", "export", "archive", "share"),
    *("copy", "merge", "lock", "watch", "print", "import", "restore", "audit"),
)
_HANDLER = '''def handle_{thing}_{deed}(request):
    """{Deed} one of the signed-in customer's {thing} records."""
    record = request.store.{thing}(request.params["id"])
{checks}    return request.reply(record.{deed}_now())


'''
_CHECK = '    request.require(record.rule_{}, "against the rules of a shop")\n'
_THREE_DAYS = 3.5 * 86400


def write_shop(root):
    """`def handle_` has 132 matches in scope, 4 in ignored files and 1 in a dotfile.

    shop/views.py holds 128 of them, and is two pages long.
    """
    checks = "".join(map(_CHECK.format, range(5)))
    views = "".join(
        _HANDLER.format(thing=thing, deed=deed, Deed=deed.title(), checks=checks)
        for thing in _THINGS
        for deed in _DEEDS
    )
    files = {
        ".gitignore": "build/\n*_pb2.py\n",
        ".hooks/deploy.py": "def handle_deploy(event):\n    return event.release()\n",
        "README.md": "# Shop\n\nA small web shop. Customers sign in, fill a basket and pay.\n",
        "build/auth.py": AUTH,
        "docs/refunds.md": "# Refunds\n\nA refund goes back to the card within five days.\n",
        "shop/auth.py": AUTH,
        "shop/billing.py": BILLING,
        "shop/payments_pb2.py": BILLING,
        "shop/views.py": views,
    }
    root = write_tree(root, files, git=True)
    for name in files:
        os.utime(root / name, (time.time() - _THREE_DAYS,) * 2)
    return root
