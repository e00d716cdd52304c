"""A paper-trading ledger in US dollars, kept in paper_trades.json in the current folder.

BELLWETHER_READ_ONLY_TOOLS=get_portfolio uv run bellwether chat --tools examples/paper_trading.py
"""

import json
import threading
from decimal import Decimal
from pathlib import Path
from typing import Literal

LEDGER = Path("paper_trades.json")
STARTING_CASH = Decimal(100_000)

_lock = threading.Lock()  # calls can run side by side


def get_portfolio() -> dict[str, object]:
    """Get the paper account's cash and shares."""
    return _summary(_trades())


def place_trade(side: Literal["buy", "sell"], symbol: str, shares: int, price: Decimal) -> dict[str, object]:
    """Record a paper trade and return the account. Look up the price first.

    Args:
        side: Whether to buy or sell.
        symbol: Ticker such as AAPL.
        shares: How many.
        price: US dollars per share.
    """
    if shares <= 0 or price <= 0:
        raise ValueError("Shares and price must be above zero.")
    symbol = symbol.strip().upper()
    with _lock:
        trades = _trades()
        cash, held = _account(trades)
        if side == "buy" and shares * price > cash:
            raise ValueError(f"That costs ${shares * price:,.2f} and the account has ${cash:,.2f}.")
        if side == "sell" and shares > held.get(symbol, 0):
            raise ValueError(f"The account holds only {held.get(symbol, 0)} shares of {symbol}.")
        trades.append((symbol, shares if side == "buy" else -shares, str(price)))
        draft = LEDGER.with_suffix(".tmp")
        draft.write_text(json.dumps(trades))
        draft.replace(LEDGER)
    return {"trade_value_usd": float(shares * price), **_summary(trades)}


def _trades() -> list[tuple[str, int, str]]:
    return json.loads(LEDGER.read_text()) if LEDGER.exists() else []


def _account(trades: list[tuple[str, int, str]]) -> tuple[Decimal, dict[str, int]]:
    cash, held = STARTING_CASH, dict[str, int]()
    for symbol, shares, price in trades:
        cash -= shares * Decimal(price)
        held[symbol] = held.get(symbol, 0) + shares
    return cash, held


def _summary(trades: list[tuple[str, int, str]]) -> dict[str, object]:
    cash, held = _account(trades)
    return {"cash_usd": float(cash), "shares": {symbol: count for symbol, count in held.items() if count}}
