"""Counts a call's tokens, and prices them."""

from collections.abc import Callable

from runner.config.schema import Price
from runner.model.verdict import Usage


def usd_of(usage: Usage, price: Price | None, *, cache_writes: int = 0, url: str | None = None) -> float | None:
    """What one request cost: by the user's price, else by the list price at `url` or at the model's maker."""
    if price:
        cached = price.input if price.cached is None else price.cached
        fresh = usage.input_tokens - usage.cached_tokens
        return (fresh * price.input + usage.cached_tokens * cached + usage.output_tokens * price.output) / 1e6
    if not usage.model:
        return None
    import genai_prices  # takes 100 ms

    tokens = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=cache_writes,
        output_tokens=usage.output_tokens,
    )
    try:
        return float(genai_prices.calc_price(tokens, usage.model, provider_api_url=url).total_price)
    except (LookupError, ValueError):  # an unknown model; counts that contradict each other
        return None


def is_priced(model: str | None, price: Price | None, url: str | None = None) -> bool:
    return usd_of(Usage(input_tokens=1, model=model), price, url=url) is not None


class Meter:
    """The running total of one call. Requests are priced singly, since a long one may fall into a dearer tier."""

    def __init__(self, price: Price | None, report: Callable[[Usage], None]) -> None:
        self.price = price
        self._report = report
        self._requests: dict[str, tuple[Usage, float | None]] = {}

    def count(self, request_id: str, usage: Usage, cache_writes: int = 0) -> None:
        """A later count for the same request replaces the earlier one."""
        self._requests[request_id] = usage, usd_of(usage, self.price, cache_writes=cache_writes)
        self._report(self.total)

    @property
    def total(self) -> Usage:
        usages = [usage for usage, _ in self._requests.values()]
        known = [usd for _, usd in self._requests.values() if usd is not None]
        return Usage(
            input_tokens=sum(usage.input_tokens for usage in usages),
            cached_tokens=sum(usage.cached_tokens for usage in usages),
            output_tokens=sum(usage.output_tokens for usage in usages),
            usd=sum(known) or None,
            model=usages[0].model if usages else None,
            partial=0 < len(known) < len(usages),
        )
