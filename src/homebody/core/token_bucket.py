"""A rate limiter for calls to the neural networks."""


class TokenBucket:
    """Holds up to `capacity` tokens and gains one every `refill_interval_s`."""

    def __init__(self, capacity: float, refill_interval_s: float) -> None:
        self._capacity, self._refill_interval_s = capacity, refill_interval_s
        self._token_count = capacity

    @property
    def has_token(self) -> bool:
        return self._token_count >= 1

    def refill_tokens(self, elapsed_s: float) -> None:
        self._token_count = min(self._token_count + elapsed_s / self._refill_interval_s, self._capacity)

    def consume_token(self) -> None:
        """Take one token. An urgent call may do so from an empty bucket, with a debt of at most one."""
        self._token_count = max(self._token_count - 1, -1.0)
